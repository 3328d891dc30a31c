// Writing one client's packet.
#ifndef WEFT_ECS_NET_STATE_WRITER_H
#define WEFT_ECS_NET_STATE_WRITER_H

#include "ecs/net/sender_state.h"

/// Bytes for a packet that is being written: a record is put before it is known to fit.
static inline size_t packet_room(const weft_sender *sender) {
    return (size_t)2 * sender->protocol.packet_size;
}

/// After a failure, which is left in the lane, the session has no packet.
void weft__state_write(const weft_sender *sender, struct lane *lane, struct session *session);

#endif
