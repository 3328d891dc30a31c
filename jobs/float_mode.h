// A thread's floating-point control bits: rounding, flushing to zero, precision and traps. The
// status flags are not part of the mode.
#ifndef WEFT_JOBS_FLOAT_MODE_H
#define WEFT_JOBS_FLOAT_MODE_H

#include "jobs/compiler.h"

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

enum { MXCSR_FLAGS = 0x3F, X87_TRAP_MASKS = 0x3F };

struct float_mode {
    uint32_t mxcsr;
    uint16_t x87;
};

static ALWAYS_INLINE uint32_t read_mxcsr(void) {
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    return mxcsr;
}

static ALWAYS_INLINE struct float_mode float_mode_get(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (struct float_mode){read_mxcsr() & ~(uint32_t)MXCSR_FLAGS, x87};
}

static ALWAYS_INLINE bool float_mode_equals(struct float_mode a, const struct float_mode *b) {
    return LIKELY(a.mxcsr == b->mxcsr) && LIKELY(a.x87 == b->x87);
}

static COLD void float_mode_set(const struct float_mode *mode) {
    const uint32_t mxcsr = mode->mxcsr | (read_mxcsr() & MXCSR_FLAGS);
    __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
    // The x87 unit would trap on a flag that another job raised while the trap was off.
    if (~mode->x87 & X87_TRAP_MASKS) __asm__ volatile("fnclex");
    __asm__ volatile("fldcw %0" : : "m"(mode->x87) : "memory");
}

#elif defined(__aarch64__)

struct float_mode {
    uint64_t fpcr;
};

static ALWAYS_INLINE struct float_mode float_mode_get(void) {
    uint64_t fpcr;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    return (struct float_mode){fpcr};
}

static ALWAYS_INLINE bool float_mode_equals(struct float_mode a, const struct float_mode *b) {
    return a.fpcr == b->fpcr;
}

static COLD void float_mode_set(const struct float_mode *mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode->fpcr) : "memory");
}

#else

#include <fenv.h>

struct float_mode {
    int rounding;
};

static inline struct float_mode float_mode_get(void) {
    return (struct float_mode){fegetround()};
}

static ALWAYS_INLINE bool float_mode_equals(struct float_mode a, const struct float_mode *b) {
    return a.rounding == b->rounding;
}

static COLD void float_mode_set(const struct float_mode *mode) {
    fesetround(mode->rounding);
}

#endif

static ALWAYS_INLINE bool float_mode_is(const struct float_mode *mode) {
    return float_mode_equals(float_mode_get(), mode);
}

/// Sets the mode only if it differs, because reading it is much cheaper than writing it.
static ALWAYS_INLINE void float_mode_ensure(const struct float_mode *mode) {
    if (UNLIKELY(!float_mode_is(mode))) float_mode_set(mode);
}

#endif
