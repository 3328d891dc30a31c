// What the two sides must agree on: the items, in an order that depends only on what they are.
#ifndef WEFT_ECS_NET_PROTOCOL_H
#define WEFT_ECS_NET_PROTOCOL_H

#include <weft/net.h>

#include "ecs/net/item.h"
#include "ecs/snapshot/schema.h"

enum { NO_ITEM = 0xffff };

struct protocol {
    /// The types lie in its world, which also takes the reports: any thread may use it.
    struct schema *schema;
    const weft_world *types;
    const weft_allocator *memory;
    /// Those of entities and resources, the ones that may be large last; then events; then inputs.
    VEC(struct item) items;
    uint32_t state_count, event_count;
    const struct item *input; // NULL if there is none.
    uint16_t *by_component;   // Item numbers, or NO_ITEM.
    uint32_t component_count;
    uint32_t fingerprint, packet_size;
};

/// Reports a failure, after which the protocol must still be freed.
weft_status weft__protocol_init(struct protocol *protocol, const weft_world *world,
                                const weft_net_desc *desc, const char *call);
void weft__protocol_free(struct protocol *protocol);

static inline uint32_t item_of_component(const struct protocol *protocol, uint32_t component) {
    return component < protocol->component_count ? protocol->by_component[component] : NO_ITEM;
}

#endif
