// The points of the neighbour searches, which every contender indexes anew in each step and then
// searches around, in spawn order. Coordinates are multiples of 1/128, so near distances are exact.
#ifndef PERF_COMPARE_NEIGHBOURS_H
#define PERF_COMPARE_NEIGHBOURS_H

#include "perf/compare/contender.h"
#include "perf/compare/kernels.h"
#include "perf/scenes/dice.h"

#include <math.h>
#include <stdlib.h>

#define NEIGHBOUR_RADIUS 1.0F
#define NEIGHBOUR_DENSITY 5.0 // About 20 points lie within the radius of a uniform one.

enum { NEIGHBOUR_K = 8, CLUMP_POINTS = 5000 };

static inline float neighbour_side(size_t count) {
    return (float)ceil(cbrt((double)count / NEIGHBOUR_DENSITY));
}

/// With `clumped`, half of the points lie in bell-shaped clumps, whose middles are about 15 times
/// as dense as the uniform points.
static inline vec3 neighbour_point(size_t index, size_t count, bool clumped) {
    uint64_t dice = scramble(index),
             clump = scramble(~(index / 2 % (count / 2 / CLUMP_POINTS + 1)));
    float at[3];
    for (int a = 0; a < 3; a++) {
        float where = dice_fraction(&dice) * neighbour_side(count);
        if (clumped && index % 2) {
            where = dice_fraction(&clump) * neighbour_side(count);
            for (int n = 0; n < 3; n++) where += 3 * (dice_fraction(&dice) - 0.5F);
        }
        at[a] = floorf(where * 128) / 128;
    }
    const vec3 point = {at[0], at[1], at[2]};
    return point;
}

static inline int neighbour_order(const void *left, const void *right) {
    const vec3 *const a = (const vec3 *)left, *const b = (const vec3 *)right;
    if (floorf(a->z) != floorf(b->z)) return a->z < b->z ? -1 : 1;
    if (floorf(a->y) != floorf(b->y)) return a->y < b->y ? -1 : 1;
    return (a->x > b->x) - (a->x < b->x);
}

/// Returns the points, for free(). Unless they are shuffled, they go row by row through space, as
/// those of a lattice or of a simulation that sorts them now and then do.
static inline vec3 *neighbour_points(const compare_setting *setting) {
    vec3 *const points = (vec3 *)compare_allocate(setting->count, sizeof *points);
    for (size_t i = 0; i < setting->count; i++)
        points[i] = neighbour_point(i, setting->count, setting->variant == COMPARE_CLUMPED);
    if (!setting->shuffled) qsort(points, setting->count, sizeof *points, neighbour_order);
    return points;
}

/// What the farthest of a point's nearest adds to the checksum. Ties leave their ids open.
static inline uint64_t neighbour_digest(size_t index, float square) {
    return (index + 1) * (uint64_t)(square * 128 * 128);
}

#endif
