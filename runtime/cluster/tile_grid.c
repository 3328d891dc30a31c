// The tiles' boxes, and their order along a curve.
#include "runtime/cluster/tile_grid.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

void weft__tile_grid_init(struct tile_grid *tiles, const struct grid *grid,
                          const uint32_t counts[AXES]) {
    tiles->count = 1;
    for (int a = 0; a < AXES; a++) {
        const struct axis *const axis = &grid->axes[a];
        const bool cut = counts[a] > 1;
        tiles->axes[a] = (struct tile_axis){axis->low, axis->high,
                                            cut ? counts[a] / (axis->high - axis->low) : 0,
                                            counts[a], cut && axis->halo};
        tiles->count *= counts[a];
    }
}

void weft__tile_locate(const struct tile_grid *tiles, uint32_t number, weft_tile *tile) {
    tile->number = number;
    for (int a = 0; a < AXES; a++) {
        const struct tile_axis *const axis = &tiles->axes[a];
        tile->counts[a] = axis->count;
        tile->index[a] = number % axis->count;
        tile->low[a] = tile_edge(axis, tile->index[a]);
        tile->high[a] = tile_edge(axis, tile->index[a] + 1);
        number /= axis->count;
    }
}

struct extent weft__tile_extent(const struct tile_grid *tiles, const weft_tile *tile,
                                double margin) {
    struct extent extent;
    for (int a = 0; a < AXES; a++) {
        const bool wraps = tiles->axes[a].wraps;
        extent.low[a] = wraps || tile->index[a] ? tile->low[a] - margin : -INFINITY;
        extent.high[a] =
            wraps || tile->index[a] + 1 < tile->counts[a] ? tile->high[a] + margin : INFINITY;
    }
    return extent;
}

struct extent weft__tile_interior(const struct tile_grid *tiles, const weft_tile *tile,
                                  double margin) {
    return weft__tile_extent(tiles, tile, -margin);
}

double weft__halo_width(const struct tile_grid *tiles, const struct grid *grid, int times) {
    const double epsilon = grid->is_double ? 16 * DBL_EPSILON : 4 * FLT_EPSILON;
    double rounding = 0;
    for (int a = 0; a < AXES; a++) {
        const struct tile_axis *const axis = &tiles->axes[a];
        if (axis->count > 1)
            rounding = fmax(rounding, fabs(axis->low) * epsilon + fabs(axis->high) * epsilon);
    }
    return grid->reach + times * (rounding + grid->reach * epsilon);
}

/// The distance along the curve of a point in a cube of side 2^bits. From the coarsest bit down, it
/// turns and mirrors the finer bits into the frame of their subcube; the bits, taken across the
/// axes, are then the Gray code of the distance.
static uint64_t hilbert_distance(uint32_t at[AXES], uint32_t axes, uint32_t bits) {
    for (uint32_t bit = bits; bit-- > 1;) {
        const uint32_t finer = (1U << bit) - 1;
        for (uint32_t a = 0; a < axes; a++) {
            const bool mirrors = at[a] >> bit & 1;
            const uint32_t flips = mirrors ? finer : (at[0] ^ at[a]) & finer;
            at[0] ^= flips;
            if (!mirrors) at[a] ^= flips;
        }
    }
    uint64_t distance = 0;
    for (uint32_t bit = bits; bit--;) {
        for (uint32_t a = 0; a < axes; a++)
            distance = distance << 1 | ((distance ^ at[a] >> bit) & 1);
    }
    return distance;
}

static int by_number(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void weft__hilbert_order(const struct tile_grid *tiles, uint32_t *order, uint64_t *keys) {
    uint32_t bits = 0;
    for (int a = 0; a < AXES; a++) {
        while (1U << bits < tiles->axes[a].count) bits++;
    }
    for (uint32_t number = 0; number < tiles->count; number++) {
        weft_tile tile;
        weft__tile_locate(tiles, number, &tile);
        uint32_t at[AXES] = {0}, axes = 0;
        for (int a = 0; a < AXES; a++) {
            if (tile.counts[a] > 1) at[axes++] = tile.index[a];
        }
        keys[number] = hilbert_distance(at, axes, bits) << 16 | number;
    }
    qsort(keys, tiles->count, sizeof *keys, by_number);
    for (uint32_t i = 0; i < tiles->count; i++) order[i] = (uint16_t)keys[i];
}
