// Hints to the compiler, for the paths that run once for each job.
#ifndef WEFT_JOBS_COMPILER_H
#define WEFT_JOBS_COMPILER_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))

#endif
