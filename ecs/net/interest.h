// Which entities each client sees, and which events it hears.
#ifndef WEFT_ECS_NET_INTEREST_H
#define WEFT_ECS_NET_INTEREST_H

#include "ecs/net/sender_state.h"

/// Finds what the sessions share. Returns false if there is no memory.
bool weft__interest_prepare(weft_sender *sender);

/// Brings the session's seen tracks up to the snapshot, and gives it its events.
void weft__interest_update(weft_sender *sender, struct lane *lane, struct session *session);

/// Drops the events, once all sessions have been updated.
void weft__interest_finish(weft_sender *sender);

#endif
