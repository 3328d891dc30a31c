// A space's cells. A wrapped axis has a halo of further cells at each end, for the shifted copies
// of the points near the other end. Cells are numbered from the start of the halo.
#ifndef WEFT_ECS_SPACE_GRID_H
#define WEFT_ECS_SPACE_GRID_H

#include <weft/space.h>

#include "ecs/base/memory.h"

enum { AXES = 3, MAX_AXIS_CELLS = 1 << 30 };

/// In two dimensions, the third has one cell, and all positions are 0 on it.
struct axis {
    double low, high;   // Rounded to the space's type.
    double least, most; // Of the positions that may be indexed or searched.
    double scale;       // Cells in a unit of length.
    double slack;       // Exceeds all that rounding can move a shifted point or its cell by.
    double halo_offset, last_cell; // `halo`, and the last cell of the upper halo.
    uint32_t cells, halo;          // Neither halo counts among the cells.
};

struct grid {
    struct axis axes[AXES];
    uint32_t dimensions;
    bool is_double;
    bool reaches_round; // A search may find two points of one entity.
    double reach;       // As it was declared.
    double side;        // The longest of a cell's sides.
};

/// Fills in the grid, and returns NULL; or returns what is wrong with the descriptor.
const char *weft__grid_init(struct grid *grid, const weft_space_desc *desc);

static inline size_t number_size(const struct grid *grid) {
    return grid->is_double ? sizeof(double) : sizeof(float);
}

/// Volatile, since gcc 12 drops a narrowing and widening that it does for two numbers at once.
static inline double rounded(const struct grid *grid, double number) {
    if (grid->is_double) return number;
    const volatile float narrow = (float)number;
    return narrow;
}

/// Widens a position of the space's type, which need not be aligned.
ALWAYS_INLINE void read_position(const struct grid *grid, const void *from, double at[AXES]) {
    at[2] = 0;
    if (grid->is_double) {
        memcpy(at, from, 2 * sizeof *at);
        if (grid->dimensions == 3) memcpy(at + 2, (const char *)from + 2 * sizeof *at, sizeof *at);
        return;
    }
    float x, y, z = 0;
    memcpy(&x, from, sizeof x);
    memcpy(&y, (const char *)from + sizeof x, sizeof y);
    if (grid->dimensions == 3) memcpy(&z, (const char *)from + 2 * sizeof x, sizeof z);
    at[0] = x, at[1] = y, at[2] = z;
}

/// Whether the position is finite, and within each wrapped axis.
ALWAYS_INLINE bool is_in_grid(const struct grid *grid, const double at[AXES]) {
    bool inside = true;
    for (int a = 0; a < AXES; a++)
        inside &= (at[a] >= grid->axes[a].least) & (at[a] <= grid->axes[a].most);
    return inside;
}

ALWAYS_INLINE uint32_t clamped_cell(double cell, double last) {
    cell = cell > 0 ? cell : 0;
    return (uint32_t)(int64_t)(cell < last ? cell : last);
}

/// The cell of a point. It never falls as the position rises.
ALWAYS_INLINE uint32_t cell_of(const struct axis *axis, double at) {
    return clamped_cell((at - axis->low) * axis->scale, axis->cells - 1) + axis->halo;
}

/// The cell of one end of a search, which may lie in a halo. With no halo, it is cell_of().
ALWAYS_INLINE uint32_t cell_reached(const struct axis *axis, double at) {
    return clamped_cell((at - axis->low) * axis->scale + axis->halo_offset, axis->last_cell);
}

#endif
