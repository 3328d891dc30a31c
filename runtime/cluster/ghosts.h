// Sending a space's points to the other tiles that can see them.
#ifndef WEFT_CLUSTER_GHOSTS_H
#define WEFT_CLUSTER_GHOSTS_H

#include "runtime/cluster/tile.h"

// All return false after breaking the cluster.

/// Comes before migration, so it sends the leavers' ghosts too: maybe to this tile itself.
bool weft__send_ghosts(struct tile *tile, struct outbox *outbox, const struct space *space);

/// Adds a section to the space's halo. The bytes must last until the space has been built.
bool weft__receive_ghosts(struct tile *tile, uint32_t space, struct reader ghosts);

/// Follows migration, for a space that keeps an earlier sync's index: the points of leavers become
/// ghosts, and those of arrivals get their entities.
bool weft__follow_migrants(struct tile *tile, const struct space *space);

#endif
