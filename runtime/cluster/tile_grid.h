// The grid of tiles: which tile has a position, and which tiles see it.
#ifndef WEFT_CLUSTER_TILE_GRID_H
#define WEFT_CLUSTER_TILE_GRID_H

#include <weft/cluster.h>

#include "ecs/space/halo.h"

struct tile_axis {
    double low, high;
    double scale; // Tiles in a unit of length.
    uint32_t count;
    bool wraps;
};

struct tile_grid {
    struct tile_axis axes[AXES];
    uint32_t count;
};

/// Tiles along an axis, from `first` on and round the end.
struct tile_run {
    uint32_t first, count;
};

void weft__tile_grid_init(struct tile_grid *tiles, const struct grid *grid,
                          const uint32_t counts[AXES]);

/// Fills in a tile's number, place and box.
void weft__tile_locate(const struct tile_grid *tiles, uint32_t number, weft_tile *tile);

/// The tile's box, wider by a margin, and without end where no other tile lies beyond.
struct extent weft__tile_extent(const struct tile_grid *tiles, const weft_tile *tile,
                                double margin);

/// The positions that only this tile sees, if others see as far as the margin.
struct extent weft__tile_interior(const struct tile_grid *tiles, const weft_tile *tile,
                                  double margin);

/// A space's reach, and so many times more than rounding can add to it.
double weft__halo_width(const struct tile_grid *tiles, const struct grid *grid, int times);

/// Lists the tiles along a Hilbert curve that starts at tile 0. `keys` is scratch for each tile.
void weft__hilbert_order(const struct tile_grid *tiles, uint32_t *order, uint64_t *keys);

/// An all-zero extent has nothing inside.
static inline bool is_inside(const struct extent *extent, const double at[AXES]) {
    bool inside = true;
    for (int a = 0; a < AXES; a++) inside &= (at[a] >= extent->low[a]) & (at[a] < extent->high[a]);
    return inside;
}

static inline double tile_edge(const struct tile_axis *axis, uint32_t index) {
    return index == axis->count ? axis->high
                                : axis->low + (axis->high - axis->low) / axis->count * index;
}

/// Agrees with the edges exactly, as weft_tile_has() does.
static inline uint32_t tile_along(const struct tile_axis *axis, double at) {
    if (axis->count == 1) return 0;
    uint32_t index = clamped_cell((at - axis->low) * axis->scale, axis->count - 1);
    while (index && at < tile_edge(axis, index)) index--;
    while (index + 1 < axis->count && at >= tile_edge(axis, index + 1)) index++;
    return index;
}

static inline uint32_t tile_number(const struct tile_grid *tiles, uint32_t x, uint32_t y,
                                   uint32_t z) {
    return (z * tiles->axes[1].count + y) * tiles->axes[0].count + x;
}

/// A wrapped axis's upper edge is the last tile's, which can then search around it.
static inline uint32_t tile_of(const struct tile_grid *tiles, const double at[AXES]) {
    return tile_number(tiles, tile_along(&tiles->axes[0], at[0]),
                       tile_along(&tiles->axes[1], at[1]), tile_along(&tiles->axes[2], at[2]));
}

/// The tiles within the margin of a position, or of its images. Rounding may add or miss one that
/// is just that far.
static inline struct tile_run tiles_near(const struct tile_axis *axis, double at, double margin) {
    const double length = axis->high - axis->low, last = axis->count - 1;
    const bool below = axis->wraps && at - margin < axis->low,
               above = axis->wraps && at + margin > axis->high;
    const uint32_t first =
        clamped_cell((at - margin + (below ? length : 0) - axis->low) * axis->scale, last);
    const uint32_t end =
        clamped_cell((at + margin - (above ? length : 0) - axis->low) * axis->scale, last) + 1;
    const uint32_t count = end + (below + above) * axis->count - first;
    return (struct tile_run){first, count < axis->count ? count : axis->count};
}

#endif
