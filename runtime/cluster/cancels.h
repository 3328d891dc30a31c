// Cancelling timed letters by key. Such a letter waits in the tile that set it, so the cancel goes
// to every tile as the tick ends, which is before any timer can fire.
#ifndef WEFT_CLUSTER_CANCELS_H
#define WEFT_CLUSTER_CANCELS_H

#include "runtime/cluster/tile.h"

/// A tiling's `note_timer`.
bool weft__note_keyed_timer(struct tiling *tiling, const struct stream *stream,
                            struct keyed_timer timer);

/// Appends this rank's cancels to the next message to every rank.
void weft__send_cancels(weft_cluster *cluster);

/// Reads the rest of a rank's message.
void weft__apply_cancels(const weft_cluster *cluster, struct reader *from);

void weft__forget_keyed_timers(struct tile *tile);

#endif
