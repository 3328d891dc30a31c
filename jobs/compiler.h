// Hints to the compiler, and which sanitizer it builds for.
#ifndef WEFT_JOBS_COMPILER_H
#define WEFT_JOBS_COMPILER_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
/// For a function in a header that is seldom called, and should stay out of its callers.
#define COLD __attribute__((noinline, cold, unused))

// To mingw-w64's gcc, plain `printf` means Microsoft's old formats.
#if defined(_WIN32) && !defined(__clang__)
#define PRINTF_STYLE gnu_printf
#else
#define PRINTF_STYLE printf
#endif

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
#define WEFT_ASAN
#endif
#if defined(__SANITIZE_THREAD__) || HAS_FEATURE(thread_sanitizer)
#define WEFT_TSAN
#endif

#endif
