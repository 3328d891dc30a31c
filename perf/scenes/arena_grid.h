// The spatial grid: this tick's ships, sorted by cell and within a cell by query order.
#ifndef PERF_SCENES_ARENA_GRID_H
#define PERF_SCENES_ARENA_GRID_H

#include "perf/scenes/arena_game.h"

typedef struct blip {
    arena_vec position, velocity;
    weft_entity ship;
    uint32_t cell, faction;
} blip;

/// A transient resource: it points into the tick's scratch memory.
typedef struct Grid {
    uint32_t side;
    const blip *blips;
    const uint32_t *starts; ///< For each cell, row by row, and for the end: an index into `blips`.
} Grid;

/// The system that builds the grid. The readers must be ordered after it, by this name, so that
/// they are skipped if it finds no memory.
#define GRID_SYSTEM "index ships"
bool arena_add_grid(arena_scene *arena, weft_sched *sched);

/// The row or column of a coordinate. Anything off the field, NaN too, goes to an edge.
static inline uint32_t grid_line(uint32_t side, float coordinate) {
    const float line = coordinate * (1 / SENSOR_RANGE), last = (float)(side - 1);
    const float floored = line > 0 ? line : 0;
    return (uint32_t)(int32_t)(floored < last ? floored : last);
}

/// The cells that a square around a point touches. Nothing is seen across the field's edge.
typedef struct grid_area {
    uint32_t left, right, top, bottom;
} grid_area;

static inline grid_area grid_around(const Grid *grid, arena_vec at, float reach) {
    return (grid_area){grid_line(grid->side, at.x - reach), grid_line(grid->side, at.x + reach),
                       grid_line(grid->side, at.y - reach), grid_line(grid->side, at.y + reach)};
}

/// One row of an area is one run of blips.
typedef struct blip_run {
    const blip *begin, *end;
} blip_run;

static inline blip_run grid_run(const Grid *grid, grid_area area, uint32_t row) {
    const uint32_t *const starts = grid->starts + (size_t)row * grid->side;
    return (blip_run){grid->blips + starts[area.left], grid->blips + starts[area.right + 1]};
}

/// The nearest ship within `reach` that is not of the faction `spared` (FACTIONS spares none), or
/// NULL. A tie goes to the earlier blip.
static inline const blip *grid_nearest(const Grid *grid, arena_vec at, float reach,
                                       uint32_t spared) {
    const grid_area area = grid_around(grid, at, reach);
    const blip *nearest = NULL;
    float least = reach * reach;
    for (uint32_t row = area.top; row <= area.bottom; row++) {
        const blip_run run = grid_run(grid, area, row);
        for (const blip *other = run.begin; other < run.end; other++) {
            const float square = vec_square(vec_sub(other->position, at));
            if (square >= least || other->faction == spared) continue;
            least = square;
            nearest = other;
        }
    }
    return nearest;
}

#endif
