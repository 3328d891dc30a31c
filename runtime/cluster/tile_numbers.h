// Giving every rank one number for each tile, such as its hash or its cost.
#ifndef WEFT_CLUSTER_TILE_NUMBERS_H
#define WEFT_CLUSTER_TILE_NUMBERS_H

#include "runtime/cluster/state.h"

/// Collective. Fills `numbers` from the entries that each rank has set for its own tiles. Returns
/// false after a failure.
bool weft__share_numbers(weft_cluster *cluster);

#endif
