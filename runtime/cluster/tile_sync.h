// A tile's part in the syncs of one stage: before the exchange, after it, and inside each sync.
#ifndef WEFT_CLUSTER_TILE_SYNC_H
#define WEFT_CLUSTER_TILE_SYNC_H

#include "runtime/cluster/tile.h"

// The calling thread owns the world for these three. A failure stays with the tile.

/// Gives out keys, and fills the tile's parcels and its lists for the directory.
void weft__tile_pack(struct tile *tile, const struct sync_stage *sync_stage);

/// Takes in the migrants, ghosts and letters that have come.
void weft__tile_unpack(struct tile *tile, const struct sync_stage *sync_stage);

/// Follows the stage.
void weft__tile_tidy(struct tile *tile);

/// A tiling's `sync`: builds its spaces, delivers its letters and copies its totals.
void weft__tile_sync(weft_ctx *ctx);

#endif
