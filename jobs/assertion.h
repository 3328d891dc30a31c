// Checks of the pool's invariants, which are compiled only when WEFT_ASSERTIONS is defined.
#ifndef WEFT_JOBS_ASSERTION_H
#define WEFT_JOBS_ASSERTION_H

#ifdef WEFT_ASSERTIONS

#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void assertion_failed(const char *file, int line, const char *condition) {
    fprintf(stderr, "weft: %s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}

#define WEFT_ASSERT(condition)                                                                     \
    ((condition) ? (void)0 : assertion_failed(__FILE__, __LINE__, #condition))

#else

#define WEFT_ASSERT(condition) ((void)sizeof(!(condition)))

#endif

#endif
