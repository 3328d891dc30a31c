// Sending a space's points to the other tiles that can see them.
#ifndef WEFT_CLUSTER_GHOSTS_H
#define WEFT_CLUSTER_GHOSTS_H

#include "runtime/cluster/tile.h"

// Both return false after breaking the cluster.

/// Comes before migration, so it sends the leavers' ghosts too: maybe to this tile itself.
bool weft__send_ghosts(struct tile *tile, struct outbox *outbox, const struct space *space);

/// Adds a section to the space's halo. The bytes must last until the space has been built.
bool weft__receive_ghosts(struct tile *tile, uint32_t space, struct reader ghosts);

#endif
