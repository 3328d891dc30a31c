// Sending away the entities that have left a tile.
#ifndef WEFT_CLUSTER_EMIGRATE_H
#define WEFT_CLUSTER_EMIGRATE_H

#include "runtime/cluster/tile.h"

/// The tile where an entity belongs. One whose position is missing or cannot be indexed stays.
uint32_t weft__home_of(const struct tile *tile, weft_entity entity);

/// Follows the scan of keys. Returns false after breaking the cluster.
bool weft__emigrate(struct tile *tile, struct outbox *outbox);

#endif
