// Checks of the library's own invariants, which no input can break. They are compiled only with
// WEFT_ASSERTIONS, as in the sanitizer builds.
#ifndef WEFT_ECS_BASE_ASSERT_H
#define WEFT_ECS_BASE_ASSERT_H

#ifdef WEFT_ASSERTIONS
#include <assert.h>
#define WEFT_ASSERT(condition) assert(condition)
#else
#define WEFT_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
