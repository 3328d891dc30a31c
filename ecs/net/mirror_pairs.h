// Giving mirrors their pairs. Those with a target of the world's own are left alone.
#ifndef WEFT_ECS_NET_MIRROR_PAIRS_H
#define WEFT_ECS_NET_MIRROR_PAIRS_H

#include "ecs/net/client_state.h"

// These report a failure.

/// Ends the pairs that the ghost no longer has, or whose targets are about to go.
weft_status weft__mirror_pairs_end(weft_client *client, const struct ghost *ghost, uint32_t number);

/// Makes the rest. A pair that the relation's rules refuse leaves its part dirty, without a report:
/// the records that make it right may still be waiting for room.
weft_status weft__mirror_pairs_make(weft_client *client, struct ghost *ghost, struct part *part);

#endif
