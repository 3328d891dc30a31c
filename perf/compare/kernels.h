// The data and the arithmetic of every workload. All contenders inline these, so they differ only
// in how they reach a row or run a job.
#ifndef PERF_COMPARE_KERNELS_H
#define PERF_COMPARE_KERNELS_H

#include "perf/scenes/dice.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    MIXED_COLUMNS = 8,
    MIXED_SOURCES = 4,    // Each later column also reads the one this many before it.
    FRAGMENT_MARKERS = 8, // An entity has those of its index's low bits.
    SPARSE_WRITES = 1000,
    VEL_LIMIT = 8,
    POS_LIMIT = 12,
};

typedef struct vec3 {
    float x, y, z;
} vec3;

typedef struct hit {
    uint32_t target, damage;
} hit;

static inline uint64_t scramble(uint64_t bits) {
    return dice_roll(&bits);
}

/// Returns coordinates in [-16, 16), so that both clamps take effect.
static inline vec3 scattered(uint64_t key) {
    const uint64_t bits = scramble(key);
    const vec3 value = {(float)(bits & 0xffff) / 2048 - 16,
                        (float)(bits >> 16 & 0xffff) / 2048 - 16,
                        (float)(bits >> 32 & 0xffff) / 2048 - 16};
    return value;
}

static inline vec3 first_pos(size_t index) {
    return scattered(2 * index);
}

static inline vec3 first_vel(size_t index) {
    return scattered(2 * index + 1);
}

static inline uint32_t first_word(size_t index, size_t column) {
    return (uint32_t)scramble(index * MIXED_COLUMNS + column);
}

static inline bool starts_disabled(size_t index) {
    return scramble(index) >> 63;
}

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t digest(uint64_t sum, uint64_t value) {
    return scramble(sum + value);
}

static inline uint64_t digest_vec3(uint64_t sum, vec3 value) {
    return digest(digest(sum, (uint64_t)bits_of(value.x) << 32 | bits_of(value.y)),
                  bits_of(value.z));
}

static inline void negate(vec3 *to, const vec3 *from) {
    to->x = -from->x;
    to->y = -from->y;
    to->z = -from->z;
}

static inline void damp(vec3 *to, const vec3 *from) {
    to->x -= from->x / 64;
    to->y -= from->y / 64;
    to->z -= from->z / 64;
}

static inline void advance(vec3 *to, const vec3 *from) {
    to->x += from->x / 64;
    to->y += from->y / 64;
    to->z += from->z / 64;
}

static inline float clamped(float value, float limit) {
    const float raised = value > -limit ? value : -limit;
    return raised < limit ? raised : limit;
}

static inline void clamp_to(vec3 *value, float limit) {
    value->x = clamped(value->x, limit);
    value->y = clamped(value->y, limit);
    value->z = clamped(value->z, limit);
}

static inline void clamp_vel(vec3 *vel) {
    clamp_to(vel, VEL_LIMIT);
}

static inline void clamp_pos(vec3 *pos) {
    clamp_to(pos, POS_LIMIT);
}

static inline uint32_t hash_rounds(uint32_t word) {
    // Keeps the loops around this scalar, as the code of most real systems is.
    __asm__("" : "+r"(word));
    for (int round = 0; round < 8; round++) word = (word ^ word >> 15) * 0x2c1b3c6du;
    return word;
}

/// Returns where in a shuffled order a tick's SPARSE_WRITES distinct writes begin.
static inline size_t sparse_window(uint32_t tick, size_t count) {
    return tick % (count / SPARSE_WRITES) * SPARSE_WRITES;
}

static inline hit nth_hit(size_t index) {
    const hit event = {(uint32_t)index, (uint32_t)index & 63};
    return event;
}

static inline uint64_t sum_hits(const hit *hits, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += hits[i].target ^ hits[i].damage;
    return sum;
}

/// Does nothing while it is timed. For the checksum it gets a counter.
static inline void compare_empty_job(void *calls) {
    if (calls) __atomic_fetch_add((uint64_t *)calls, 1, __ATOMIC_RELAXED);
}

#endif
