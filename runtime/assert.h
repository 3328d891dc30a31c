// Assertions of the runtime's own invariants, for builds that define WEFT_ASSERTIONS. A user's
// mistake is never asserted: it gets a status and a message.
#ifndef WEFT_RUNTIME_ASSERT_H
#define WEFT_RUNTIME_ASSERT_H

#ifdef WEFT_ASSERTIONS
#include <stdio.h>
#include <stdlib.h>

#define WEFT_ASSERT(condition)                                                                     \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "weft: %s:%d: assertion failed: %s\n", __FILE__, __LINE__,     \
                            #condition),                                                           \
                    abort()))
#else
// The condition must still compile, but it is not evaluated.
#define WEFT_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
