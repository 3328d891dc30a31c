// The structs of relations (relation.c), and of what is derived from their pairs.
#ifndef WEFT_ECS_CORE_RELATION_STATE_H
#define WEFT_ECS_CORE_RELATION_STATE_H

#include "ecs/core/registry_state.h"

enum ring { BY_SOURCE, BY_TARGET, BY_AGE, RING_COUNT };

/// Snapshots share pairs, and their heads, in pages of these sizes.
enum { PAIR_PAGE_BITS = 10, HEAD_PAGE_BITS = 12 };

/// In three circular lists, each oldest first. Free pairs are linked through next[BY_AGE].
struct pair {
    weft_entity source, target;
    uint32_t next[RING_COUNT], previous[RING_COUNT];
};

/// The first pair of an entity's BY_SOURCE and BY_TARGET lists. Pair 0 is unused, and means none.
struct pair_heads {
    uint32_t first[2];
};

/// The order of a pass over the pairs, made on demand (depth_order.c).
struct depth_order {
    bool valid, cyclic;
    bool edited;          // Some of `edits` is set.
    uint64_t version;     // Of `firsts` and `levels`, valid or not; 0 for none.
    VEC(uint32_t) firsts; // The first pair of each entity that is visited.
    VEC(uint32_t) levels; // Where each level of `firsts` ends.
    VEC(uint32_t) spare;
    VEC(uint8_t) edits; // By pair: what has happened to it since. `count` is unused.
};

/// An entity in an exclusive relation (tree_nodes.c).
struct tree_node {
    uint32_t parent; // One more than the slot of its target, or 0.
    uint32_t depth;
};

struct name_entry {
    uint32_t hash;
    uint32_t slot; // One more than it; 0 in an empty entry.
};

struct relation {
    struct type type;
    weft_relation_desc desc; // As weft_relation_describe() gives it.
    bool despawn_sources;    // Before their target or after it.
    bool despawn_sources_first;
    bool exclusive, acyclic;
    bool dirty;                      // Set by each change; only snapshots clear it.
    uint32_t watchers;               // The terms on it in watching queries.
    struct relation *next_cascading; // See `struct hierarchy`.
    uint64_t last_version;           // Of its pages and orders.
    spin_lock lock;                  // Held by a reader that brings derived data up to date.

    // A restore may replace all from here on.
    VEC(struct pair) pairs;
    char *payloads;
    uint32_t payload_capacity;
    uint32_t reserved;            // Pairs that commands in phases are making room for.
    VEC(struct pair_heads) heads; // By entity slot; `count` is unused.
    uint32_t oldest, free_pair, count;
    // Ended pairs whose sources are yet to die, or to be told to their watchers.
    uint32_t pending_despawns, last_pending_despawn;
    // By page; 0 once it has changed. `count` is unused.
    VEC(uint64_t) pair_versions, head_versions;

    struct depth_order orders[2]; // From the roots down, and from the leaves up.
    VEC(struct tree_node) nodes;  // By slot, if it is exclusive; `count` is unused.
    VEC(uint32_t) moved;          // Slots whose descendants' depths may be out of date.
    bool depths_known;            // All others' are right.
    VEC(uint32_t) searched;       // By slot, for the search for a cycle; else all zeros.
    VEC(weft_entity) dying;       // While a cascade is listed (cascade.c).
    uint32_t next_dying;
    VEC(struct name_entry) name_index; // In the relation of names (names.c).
    atomic_bool names_indexed;
};

/// The relations and the marker that Weft treats specially. Each is NULL until it is registered.
struct hierarchy {
    struct relation *parent, *name;
    const struct component *prefab;
    struct relation *cascading; // Those that despawn their sources, in the order of their names.
};

#endif
