// The one assertion of these programs. Criterion has no mingw-w64 package.
#ifndef WEFT_TEST_WINDOWS_REQUIRE_H
#define WEFT_TEST_WINDOWS_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), exit(1)))

#endif
