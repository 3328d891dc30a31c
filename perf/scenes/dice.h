// Random numbers for scenes. Only integer arithmetic and exact conversions, so every machine
// agrees.
#ifndef PERF_SCENES_DICE_H
#define PERF_SCENES_DICE_H

#include <stdint.h>

/// SplitMix64: advances the state and returns 64 bits.
static inline uint64_t dice_roll(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

/// The state after so many rolls.
static inline uint64_t dice_after(uint64_t state, uint64_t rolls) {
    return state + rolls * 0x9E3779B97F4A7C15u;
}

/// From 0 up to, but not including, 1.
static inline float dice_fraction(uint64_t *state) {
    return (float)(dice_roll(state) >> 40) * 0x1p-24f;
}

#endif
