// The confirmed states that a client keeps of an interpolated value.
#ifndef WEFT_ECS_NET_SAMPLES_H
#define WEFT_ECS_NET_SAMPLES_H

#include "ecs/net/client_state.h"

static inline size_t samples_room(const struct item *item, uint32_t history) {
    return align_up(history * (sizeof(uint64_t) + item->stride), 8);
}

/// Keeps the value of the state that is being read. Call it before the part takes that.
void weft__sample_add(const weft_client *client, struct parts *parts, const struct part *part,
                      struct item_value value);

#endif
