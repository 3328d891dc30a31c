// Bringing the tracks up to the snapshot, once for all clients. A failure is left in a lane.
#ifndef WEFT_ECS_NET_TRACKS_H
#define WEFT_ECS_NET_TRACKS_H

#include "ecs/net/sender_state.h"

/// The serial part, once the sessions have their seen tracks: ends the tracks that nobody sees,
/// lists the new ones, and reads resources and pairs.
void weft__tracks_prepare(weft_sender *sender);

/// One lane's share of the new tracks, and then, when all have done that, of the chunks. `typical`
/// is a frame that many clients have.
void weft__tracks_start(weft_sender *sender, uint32_t lane);
void weft__tracks_update(weft_sender *sender, uint32_t lane, uint32_t typical);

void weft__track_end(weft_sender *sender, uint32_t track);

/// The number of the client that owns the row, or 0.
uint32_t weft__owner_at(const weft_sender *sender, struct place place);

#endif
