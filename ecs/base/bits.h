// Masks with one bit for each row, in 64-bit words.
#ifndef WEFT_ECS_BASE_BITS_H
#define WEFT_ECS_BASE_BITS_H

#include <stddef.h>

#include "ecs/base/os.h"

/// Visits the index of each set bit, lowest first.
#define EACH_BIT(bit, word)                                                                        \
    for (uint64_t rest_##bit = (word), bit = 0;                                                    \
         rest_##bit && ((bit) = (uint64_t)__builtin_ctzll(rest_##bit), true);                      \
         rest_##bit &= rest_##bit - 1)

static inline uint64_t row_bit(size_t row) {
    return (uint64_t)1 << (row & 63);
}

static inline uint32_t words_for(uint32_t rows) {
    return (rows + 63) / 64;
}

/// The bits of word `word` that stand for rows `begin` up to `end`, which must reach into it.
static inline uint64_t rows_in_word(size_t word, size_t begin, size_t end) {
    const uint64_t from = begin > word * 64 ? ~(row_bit(begin) - 1) : UINT64_MAX;
    return end < word * 64 + 64 ? from & (row_bit(end) - 1) : from;
}

static inline bool bit_at(const uint64_t *mask, size_t row) {
    return LOAD(mask[row / 64]) & row_bit(row);
}

static inline void put_bit(uint64_t *word, size_t row, bool value) {
    *word = (*word & ~row_bit(row)) | (uint64_t)value << (row & 63);
}

/// Sets bits in a word that other systems may be setting bits in.
static inline void share_bits(uint64_t *word, uint64_t bits) {
    if (~LOAD(*word) & bits) __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

/// Raises a flag that other systems may be raising, without taking its cache line each time.
static inline void share_flag(bool *flag) {
    if (!LOAD(*flag)) STORE(*flag, true);
}

/// Without -mpopcnt the builtin is a library call.
static inline uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

#endif
