// Ticks in random floating-point modes. Every call adds a probe of its thread's mode to what its
// system saw, so a worker in another mode differs from linear mode.
#include <fenv.h>
#include <float.h>

#include "ecs/base/float_mode.h"
#include "test/stress/trial.h"

#if defined(__x86_64__)
enum { FLUSH_BITS = 0x8040 };
#elif defined(__aarch64__)
enum { FLUSH_BITS = 1 << 24 };
#else
enum { FLUSH_BITS = 0 };
#endif

uint64_t float_mode_probe(void) {
    volatile float one = 1, minus_one = -1, three = 3, least = FLT_MIN;
    const float results[] = {one / three, minus_one / three, least / three};
    uint32_t bits[3];
    memcpy(bits, results, sizeof bits);
    return ((uint64_t)bits[0] << 32 | bits[1]) * 31 + bits[2];
}

uint64_t float_mode_begin(struct trial *trial, uint64_t dice) {
    static const int roundings[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const uint64_t own = get_float_mode();
    const uint64_t usual = float_mode_probe();
    if (fesetround(PICK(&dice, roundings))) fault(trial, "a rounding mode was refused");
    if (one_in(&dice, 2)) set_float_mode(get_float_mode() | FLUSH_BITS);
    trial->float_mode = get_float_mode();
    reach(trial, REACHED_FLOAT_MODES, float_mode_probe() != usual);
    return own;
}

void float_mode_end(struct trial *trial, uint64_t own) {
    if (swap_float_mode(own) != trial->float_mode)
        fault(trial, "a tick changed its thread's floating-point mode");
}
