// What a space has in a tile: the part of it that the tile sees, and other tiles' points there.
#ifndef WEFT_ECS_SPACE_HALO_H
#define WEFT_ECS_SPACE_HALO_H

#include "ecs/space/grid.h"

/// An end may be infinite.
struct extent {
    double low[AXES], high[AXES];
};

/// Each ghost is a position, the carried values and a key, unaligned and with nothing between.
struct ghost_run {
    const char *bytes;
    size_t count;
};

struct halo {
    struct extent searchable; // Every search lies within it.
    struct extent indexed;    // A little larger, against rounding. Other points are left out.
    const struct ghost_run *runs;
    size_t run_count;
};

ALWAYS_INLINE bool is_along(const struct extent *extent, int axis, double at) {
    return (at >= extent->low[axis]) & (at <= extent->high[axis]);
}

ALWAYS_INLINE bool holds_sphere(const struct extent *extent, const double at[AXES], double radius) {
    bool inside = true;
    for (int a = 0; a < AXES; a++)
        inside &= (at[a] - radius >= extent->low[a]) & (at[a] + radius <= extent->high[a]);
    return inside;
}

#endif
