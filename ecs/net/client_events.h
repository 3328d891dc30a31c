// The events that a client has been sent.
#ifndef WEFT_ECS_NET_CLIENT_EVENTS_H
#define WEFT_ECS_NET_CLIENT_EVENTS_H

#include "ecs/net/client_state.h"

/// Reads a message into the client's scratch. Returns NULL if it is malformed, which fails the
/// reader, or if there is no memory.
const struct item *weft__event_get(weft_client *client, struct bit_reader *reader);

/// Emits those that have come, with this world's ids, and reports a failure.
weft_status weft__events_emit(weft_client *client);

#endif
