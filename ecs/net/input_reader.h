// Reading a client's packet: what it has confirmed, and its inputs.
#ifndef WEFT_ECS_NET_INPUT_READER_H
#define WEFT_ECS_NET_INPUT_READER_H

#include "ecs/net/sender_state.h"

/// Reports a failure. It never allocates, and its work follows the packet's size.
weft_status weft__input_read(const weft_sender *sender, struct session *session, const void *bytes,
                             size_t size);

/// Moves the session's due inputs to `to`, and returns how many.
uint32_t weft__inputs_take(const weft_sender *sender, struct session *session, uint64_t tick,
                           char *to);

/// Bytes for a session's ring of inputs, with one more for those that it already has.
static inline size_t input_room(const weft_sender *sender) {
    return sender->protocol.input
               ? (WEFT_NET_MAX_INPUTS + (size_t)1) * sender->protocol.input->stride + 1
               : 0;
}

#endif
