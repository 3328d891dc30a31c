// What the scans of every instruction set have in common.
#ifndef WEFT_ECS_SPACE_SCAN_TABLE_H
#define WEFT_ECS_SPACE_SCAN_TABLE_H

#include "ecs/space/index.h"

/// Each number is exactly one of the space's type.
struct sphere {
    double at[AXES], radius;
};

/// Lists the runs' points that are in the sphere, and returns the list's end. There must be room
/// for all of the runs' points, and VECTOR_SLACK more.
typedef uint32_t *scan_fn(const weft_points *points, const struct sphere *sphere,
                          const weft_point_run *runs, uint32_t run_count, uint32_t *found);

/// By whether the type is double, and then by whether there is a third axis.
typedef scan_fn *const scan_table[2][2];

#define SCAN_FUNCTION(attributes, name, inlined, has_z)                                            \
    attributes static uint32_t *name(const weft_points *points, const struct sphere *sphere,       \
                                     const weft_point_run *runs, uint32_t count,                   \
                                     uint32_t *found) {                                            \
        return inlined(points, sphere, runs, runs + count, found, has_z);                          \
    }

/// Defines the table `name` from the inline functions `name_floats` and `name_doubles`.
#define SCAN_TABLE(attributes, name)                                                               \
    SCAN_FUNCTION(attributes, name##_floats_2d, name##_floats, false)                              \
    SCAN_FUNCTION(attributes, name##_floats_3d, name##_floats, true)                               \
    SCAN_FUNCTION(attributes, name##_doubles_2d, name##_doubles, false)                            \
    SCAN_FUNCTION(attributes, name##_doubles_3d, name##_doubles, true)                             \
    static scan_table name = {{name##_floats_2d, name##_floats_3d},                                \
                              {name##_doubles_2d, name##_doubles_3d}}

/// Defines an inline scan that takes `lanes` points at a time, in the compiler's vectors.
/// `keep(squares, limits, first, left, found)` lists the lanes, among the first `left`, whose
/// square is below the limit, as points from `first` on, and returns the list's end.
#define VECTOR_SCAN(attributes, name, Number, Vector, keep)                                        \
    attributes ALWAYS_INLINE uint32_t *name(                                                       \
        const weft_points *points, const struct sphere *sphere, const weft_point_run *run,         \
        const weft_point_run *last, uint32_t *found, bool has_z) {                                 \
        const Number *const xs = points->axes[0], *const ys = points->axes[1],                     \
                            *const zs = points->axes[2];                                           \
        const Number at[AXES] = {(Number)sphere->at[0], (Number)sphere->at[1],                     \
                                 (Number)sphere->at[2]};                                           \
        const Vector limits = (Number)sphere->radius * (Number)sphere->radius - (Vector){0};       \
        for (; run < last; run++) {                                                                \
            const size_t end = run->end;                                                           \
            size_t j = run->begin;                                                                 \
            do {                                                                                   \
                Vector x, y, z;                                                                    \
                memcpy(&x, xs + j, sizeof x);                                                      \
                memcpy(&y, ys + j, sizeof y);                                                      \
                x = at[0] - x, y = at[1] - y;                                                      \
                Vector squares = x * x + y * y;                                                    \
                if (has_z) {                                                                       \
                    memcpy(&z, zs + j, sizeof z);                                                  \
                    z = at[2] - z;                                                                 \
                    squares += z * z;                                                              \
                }                                                                                  \
                found = keep(squares, limits, (uint32_t)j, (uint32_t)(end - j), found);            \
                j += sizeof(Vector) / sizeof(Number);                                              \
            } while (j < end);                                                                     \
        }                                                                                          \
        return found;                                                                              \
    }

/// For each mask of four lanes, those that are set.
static const _Alignas(16) uint32_t set_lanes[16][4] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};

/// Lists the points of a mask of four lanes, writing four entries whatever their number.
ALWAYS_INLINE uint32_t *keep_four(uint32_t mask, uint32_t first, uint32_t *found) {
    typedef uint32_t four __attribute__((vector_size(16)));
    four kept;
    memcpy(&kept, set_lanes[mask], sizeof kept);
    kept += first;
    memcpy(found, &kept, sizeof kept);
    return found + __builtin_popcount(mask);
}

/// A mask of the first `left` of so many lanes.
ALWAYS_INLINE uint32_t first_lanes(uint32_t left, uint32_t lanes) {
    return (1U << (left < lanes ? left : lanes)) - 1;
}

#endif
