// Keeping a client far enough ahead that its inputs reach the server in time, and no further.
#ifndef WEFT_ECS_NET_CLOCK_H
#define WEFT_ECS_NET_CLOCK_H

#include "ecs/net/client_state.h"

/// The server says that the packet of this update was in time for that tick.
void weft__clock_hear(weft_client *client, uint32_t update, uint64_t tick);

/// Starts an update, and returns how many ticks it should run. If it moves `predicted_tick`, it
/// sets `must_redo`.
uint32_t weft__clock_advance(weft_client *client);

#endif
