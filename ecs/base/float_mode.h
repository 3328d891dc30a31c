// A thread's floating-point control bits: rounding, flushing of denormals, and traps. The flags
// that record exceptions are left alone.
#ifndef WEFT_ECS_BASE_FLOAT_MODE_H
#define WEFT_ECS_BASE_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)

enum { MXCSR_FLAGS = 0x3f };

/// MXCSR, and above it the x87 control word.
static inline uint64_t get_float_mode(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & ~(uint32_t)MXCSR_FLAGS);
}

static inline void set_float_mode(uint64_t mode) {
    const uint16_t x87 = (uint16_t)(mode >> 32);
    __builtin_ia32_ldmxcsr((uint32_t)mode | (__builtin_ia32_stmxcsr() & MXCSR_FLAGS));
    __asm__ volatile("fldcw %0" : : "m"(x87) : "memory");
}

#elif defined(__aarch64__)

static inline uint64_t get_float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void set_float_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else

#include <fenv.h>

static inline uint64_t get_float_mode(void) {
    return (uint64_t)fegetround();
}

static inline void set_float_mode(uint64_t mode) {
    (void)fesetround((int)mode);
}

#endif

/// Gives the thread a mode, and returns the one that it had.
static inline uint64_t swap_float_mode(uint64_t mode) {
    const uint64_t own = get_float_mode();
    if (own != mode) set_float_mode(mode);
    return own;
}

#endif
