// Walking the cells around a position. Each row of cells is one run of points.
#ifndef WEFT_ECS_SPACE_WALK_H
#define WEFT_ECS_SPACE_WALK_H

#include "ecs/space/index.h"

enum { MAX_RUNS = 16 };

struct cell_walk {
    const struct index *index;
    struct cell_box box; // Counted from the index's `occupied.low`.
    uint32_t y, z;       // The next row of cells.
    uint32_t row;        // The next of a sparse index's rows, if the walk goes through them all.
    uint32_t points;     // In the runs that were last listed.
    bool more;
};

/// Covers every point that is less than `radius` from `at` along each axis. Rounding cannot hide
/// one: a point's cell never falls as its position rises, and the slack covers shifted points.
ALWAYS_INLINE void walk_init(struct cell_walk *walk, const struct grid *grid,
                             const struct index *index, const double at[AXES], double radius) {
    bool more = index->points.count;
    walk->box.low[2] = walk->box.high[2] = 0;
#pragma GCC unroll 3
    for (uint32_t a = 0; a < AXES; a++) {
        if (a == 2 && grid->dimensions == 2) break;
        const struct axis *const axis = &grid->axes[a];
        const uint32_t low = cell_reached(axis, at[a] - (radius + axis->slack)),
                       high = cell_reached(axis, at[a] + (radius + axis->slack));
        const uint32_t first = index->occupied.low[a], last = index->occupied.high[a];
        more &= (low <= last) & (high >= first);
        walk->box.low[a] = (low > first ? low : first) - first;
        walk->box.high[a] = (high < last ? high : last) - first;
    }
    walk->index = index;
    walk->y = walk->box.low[1];
    walk->z = walk->box.low[2];
    walk->row = walk->points = 0;
    walk->more = more;
}

uint32_t weft__walk_sparse(struct cell_walk *walk, weft_point_run runs[MAX_RUNS]);

/// Lists the next runs of a walk that has `more`, none of them empty. It lists none only at the
/// end.
ALWAYS_INLINE uint32_t walk_runs(struct cell_walk *walk, weft_point_run runs[MAX_RUNS]) {
    const struct index *const index = walk->index;
    if (!index->starts) {
        struct cell_walk copy = *walk; // The walk itself can then stay in registers.
        const uint32_t count = weft__walk_sparse(&copy, runs);
        *walk = copy;
        return count;
    }
    const struct cell_box box = walk->box;
    const size_t width = index->extents[0], height = index->extents[1];
    const size_t cells = box.high[0] - box.low[0] + 1;
    uint32_t count = 0;
    walk->points = 0;
    for (uint32_t z = walk->z, y = walk->y; z <= box.high[2]; z++, y = box.low[1]) {
        const uint32_t *starts = index->starts + (z * height + y) * width + box.low[0];
        for (; y <= box.high[1]; y++) {
            if (UNLIKELY(count == MAX_RUNS)) {
                walk->y = y;
                walk->z = z;
                return count;
            }
            const weft_point_run run = {starts[0], starts[cells]};
            runs[count] = run;
            count += run.begin != run.end;
            walk->points += run.end - run.begin;
            starts += width;
        }
    }
    walk->more = false;
    return count;
}

#endif
