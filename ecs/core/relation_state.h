// The structs of relations (relation.c).
#ifndef WEFT_ECS_CORE_RELATION_STATE_H
#define WEFT_ECS_CORE_RELATION_STATE_H

#include "ecs/base/bump.h"
#include "ecs/core/registry_state.h"

enum ring { BY_SOURCE, BY_TARGET, BY_AGE, RING_COUNT };

/// In three circular lists, each oldest first. Free pairs are linked through next[BY_AGE].
struct pair {
    weft_entity source, target;
    uint32_t next[RING_COUNT], previous[RING_COUNT];
};

/// The first pair of an entity's BY_SOURCE and BY_TARGET lists. Pair 0 is unused, and means none.
struct pair_heads {
    uint32_t first[2];
};

struct relation {
    struct type type;
    bool despawn_sources;
    bool dirty; // Set by each change; only snapshots clear it.
    VEC(struct pair) pairs;
    char *payloads;
    uint32_t payload_capacity;
    uint32_t reserved;            // Pairs that commands in phases are making room for.
    VEC(struct pair_heads) heads; // By entity slot; `count` is unused.
    uint32_t oldest, free_pair, count;
    uint32_t pending_despawns, last_pending_despawn; // Ended pairs whose sources are yet to die.
    // The order of a pass by depth, made on demand (depth.c).
    spin_lock lock;
    bool ordered, cyclic;
    VEC(uint32_t) depth_order; // Each source's first pair.
    VEC(uint32_t) levels;      // Where each level of `depth_order` ends.
};

struct hierarchy {
    struct relation *parent; // NULL until its first use.
};

#endif
