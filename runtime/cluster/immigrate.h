// Taking in the entities that other tiles have sent.
#ifndef WEFT_CLUSTER_IMMIGRATE_H
#define WEFT_CLUSTER_IMMIGRATE_H

#include "runtime/cluster/tile.h"

// Both return false after breaking the cluster.

/// Spawns the migrants of one section, in order.
bool weft__immigrate(struct tile *tile, struct reader migrants);

/// Follows the last section: delivers the letters that came with them, and applies what their
/// entries queued.
bool weft__finish_immigration(struct tile *tile);

#endif
