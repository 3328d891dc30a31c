// A running hash that doubles as the source of choices, so that every later choice depends on all
// that was stirred in, and on its order.
#ifndef WEFT_STRESS_DICE_H
#define WEFT_STRESS_DICE_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t stir(uint64_t *dice, uint64_t value) {
    const uint64_t product = ((*dice ^ value) + 0x9e3779b97f4a7c15U) * 0xd6e8feb86659fd93U;
    return *dice = product ^ product >> 29;
}

/// A number below `bound`.
static inline uint32_t roll(uint64_t *dice, uint32_t bound) {
    return (uint32_t)((stir(dice, bound) >> 32) * bound >> 32);
}

static inline bool one_in(uint64_t *dice, uint32_t odds) {
    return roll(dice, odds) == 0;
}

#define PICK(dice, array) (array)[roll(dice, sizeof(array) / sizeof *(array))]

#endif
