// Replacing a rank's tiles, all or none: fresh ones are built beside them until every rank agrees.
#ifndef WEFT_CLUSTER_REPLACE_H
#define WEFT_CLUSTER_REPLACE_H

#include "runtime/cluster/tile.h"

// Those that return NULL have noted a failure of the present call.

/// Makes a fresh tile with no entities.
struct tile *weft__fresh_tile(weft_cluster *cluster, uint32_t number, uint64_t seed);

/// Makes a fresh tile from a save, which must have this hash.
struct tile *weft__restored_tile(weft_cluster *cluster, uint32_t number, uint64_t seed,
                                 const weft_load_desc *save, uint64_t hash);

/// Takes an exchange. If no rank has failed, the fresh tiles replace their namesakes, `next_owners`
/// holds, and the result is true. Otherwise the fresh tiles are destroyed.
bool weft__replace_tiles(weft_cluster *cluster);

#endif
