// A space's index: its points in order of cell, and a way to find the points of a row of cells.
#ifndef WEFT_ECS_SPACE_INDEX_H
#define WEFT_ECS_SPACE_INDEX_H

#include "ecs/space/grid.h"

/// An axis can be read this far past its last point, and a list written this far past its end.
enum { VECTOR_SLACK = 16 };

/// The cells from `low` to `high`, both included.
struct cell_box {
    uint32_t low[AXES], high[AXES];
};

/// A row of cells that has points. They end where the next row's begin.
struct cell_row {
    uint32_t y, z, begin;
};

/// Cells are counted from `occupied.low` in the members that follow it.
struct index {
    weft_points points;
    char *carried[WEFT_MAX_SPACE_TERMS];
    struct cell_box occupied; // The least box that holds all points.
    uint32_t extents[AXES];   // Its cells along each axis.

    // A dense index has the first point of each cell of the box, and of one more.
    const uint32_t *starts;

    // A sparse one, whose `starts` is NULL, has these.
    const uint32_t *columns;     // Each point's cell along x.
    const struct cell_row *rows; // In order, and one more.
    const uint32_t *row_table;   // Open-addressed: one more than an index into `rows`, or 0.
    size_t row_count, row_mask;
};

static inline size_t row_hash(uint32_t y, uint32_t z) {
    return (size_t)mix64((uint64_t)z << 32 | y);
}

#endif
