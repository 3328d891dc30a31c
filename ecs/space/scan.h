// The test of distance over runs of points, for each instruction set. All give the same list.
#ifndef WEFT_ECS_SPACE_SCAN_H
#define WEFT_ECS_SPACE_SCAN_H

#include "ecs/space/scan_table.h"

#define SQUARE_TO(name, Number)                                                                    \
    ALWAYS_INLINE Number name(const weft_points *points, const double at[AXES], uint32_t j,        \
                              bool has_z) {                                                        \
        const Number x = ((const Number *)points->axes[0])[j] - (Number)at[0],                     \
                     y = ((const Number *)points->axes[1])[j] - (Number)at[1];                     \
        if (!has_z) return x * x + y * y;                                                          \
        const Number z = ((const Number *)points->axes[2])[j] - (Number)at[2];                     \
        return x * x + y * y + z * z;                                                              \
    }

/// The square of the distance to point `j`, as every scan rounds it.
SQUARE_TO(float_square_to, float)
SQUARE_TO(double_square_to, double)

/// A later one is faster.
enum simd { SIMD_NONE, SIMD_NEON, SIMD_AVX2, SIMD_AVX512, SIMD_COUNT };

/// NULL if this processor lacks the instructions.
scan_fn *weft__scan_for(const struct grid *grid, enum simd simd);

scan_fn *weft__fastest_scan(const struct grid *grid);

#endif
