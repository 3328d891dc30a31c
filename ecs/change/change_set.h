// A change set: the net changes to some entities, staged anywhere and then applied whole.
// Transactions, deltas and imports are all change sets.
#ifndef WEFT_ECS_CHANGE_CHANGE_SET_H
#define WEFT_ECS_CHANGE_CHANGE_SET_H

#include "ecs/core/state.h"

enum setting { LEAVE_AS_IS, TURN_ON, TURN_OFF };

/// What becomes of one of an entity's components.
struct component_change {
    struct component_change *next;
    uint32_t component;
    enum { KEEP_VALUE, SET_VALUE, REMOVE_VALUE } action;
    enum setting enabled; // Never left as it is when a value is supplied.
    bool attached;        // The value came from a `load` hook.
    char *value;          // NULL until one is first supplied.
};

struct tag_change {
    struct tag_change *next;
    uint32_t tag;
    bool present;
};

/// What becomes of one entity. One that both spawns and despawns never appears.
struct entity_change {
    struct entity_change *next;
    weft_entity key;    // What its stager calls it.
    weft_entity entity; // In the world; a spawn gets it when the change set is prepared.
    uint32_t serial;    // Its place in the change set.
    bool spawns, despawns;
    enum setting active;
    struct component_change *components;
    struct tag_change *tags;
    struct archetype *target; // Once prepared; NULL if the entity dies.
};

/// It must not move once it has begun.
struct change_set {
    const weft_world *types; // The world, or its schema world.
    struct block_pool block_pool;
    struct bump bump;
    struct entity_change *first, *last;
    uint32_t count;
    struct hash_table by_key;
};

void weft__change_set_begin(struct change_set *changes, const weft_world *types);

/// Drops the values that it still holds.
void weft__change_set_end(struct change_set *changes);

struct entity_change *weft__entity_change_find(const struct change_set *changes, weft_entity key);
struct component_change *weft__component_change_find(const struct entity_change *change,
                                                     uint32_t component);
struct tag_change *weft__tag_change_find(const struct entity_change *change, uint32_t tag);

// These return NULL or false, without a report, if there is no memory. A key of 0 cannot be found.

struct entity_change *weft__entity_change_add(struct change_set *changes, weft_entity key);

/// Finds or adds the component's change, with room for a value if asked.
struct component_change *weft__component_change_of(struct change_set *changes,
                                                   struct entity_change *change, uint32_t component,
                                                   bool with_value);
bool weft__entity_change_tag(struct change_set *changes, struct entity_change *change, uint32_t tag,
                             bool present);

/// Lets go of a supplied value, as if the world had taken it and then lost it.
void weft__component_change_drop(const struct change_set *changes, struct component_change *edit);

/// Rewrites the WEFT_ENTITY fields of every supplied value.
void weft__change_set_map(const struct change_set *changes,
                          weft_entity (*map)(weft_entity, const void *), const void *arg);

/// The rows that come to an archetype, and go from it.
struct row_counts {
    struct archetype *archetype;
    size_t in, out;
};

/// A value that is to be logged as removed.
struct removal_entry {
    struct stream *log;
    weft_entity entity;
};

/// A membership hook that has fallen due, and the clock at that moment.
struct held_hook {
    struct firing firing;
    weft_entity entity;
    uint64_t clock;
};

/// Start it with the first three members.
struct commit {
    weft_world *world;
    struct change_set *changes;
    const char *subject; // What messages call the change set.
    uint32_t slots;      // Records in all, after the spawns.
    VEC(struct row_counts) row_counts;
    VEC(weft_entity) deaths; // With those that relations take along.
    struct hash_table dying;
    VEC(struct removal_entry) removals;
    VEC(uint32_t) logged; // By component, the copies past its log's end; `count` is unused.
    VEC(struct held_hook) hooks;
    size_t most_hooks; // How many `hooks` must have room for.
};

bool weft__is_dying(const struct commit *commit, weft_entity entity);

#endif
