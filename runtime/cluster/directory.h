// The directory says which tile has each key. A rank keeps the keys that hash to it.
#ifndef WEFT_CLUSTER_DIRECTORY_H
#define WEFT_CLUSTER_DIRECTORY_H

#include "runtime/cluster/state.h"

static inline uint32_t keeper_of(const weft_cluster *cluster, weft_key key) {
    return (uint32_t)((mix64(~key) >> 32) * rank_count(cluster) >> 32);
}

/// Reads a `struct key_change`, and applies it.
void weft__directory_change(weft_cluster *cluster, struct reader *from);

/// Follows a sync's changes. Notes the first key that two entities have, for the sync at `place`.
void weft__directory_check(weft_cluster *cluster, uint32_t place);

/// The first tile that has the key, or NO_TILE.
uint32_t weft__directory_tile(const weft_cluster *cluster, weft_key key);

#endif
