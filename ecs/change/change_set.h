// A batch: the net changes to some entities, staged anywhere and then applied whole. Transactions,
// deltas and imports are all batches.
#ifndef WEFT_ECS_CHANGE_CHANGE_SET_H
#define WEFT_ECS_CHANGE_CHANGE_SET_H

#include "ecs/snapshot/image.h"

enum setting { LEAVE_AS_IS, TURN_ON, TURN_OFF };

/// What becomes of one of an entity's components.
struct part {
    struct part *next;
    uint32_t component;
    enum { KEEP_VALUE, SUPPLY_VALUE, REMOVE_VALUE } change;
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
struct draft {
    struct draft *next;
    weft_entity key;    // What its stager calls it.
    weft_entity entity; // In the world; a spawn gets it when the batch is prepared.
    uint32_t serial;    // Its place in the batch.
    bool spawns, despawns;
    enum setting active;
    struct part *parts;
    struct tag_change *tags;
    struct archetype *target; // Once prepared; NULL if the entity dies.
};

/// It must not move once it has begun.
struct batch {
    const weft_world *types; // The world, or its twin.
    struct spool spool;
    struct tape tape;
    struct draft *first, *last;
    uint32_t count;
    struct table by_key;
};

void weft__batch_begin(struct batch *batch, const weft_world *types);

/// Drops the values that it still holds.
void weft__batch_end(struct batch *batch);

struct draft *weft__draft_find(const struct batch *batch, weft_entity key);
struct part *weft__part_find(const struct draft *draft, uint32_t component);
struct tag_change *weft__tag_change_find(const struct draft *draft, uint32_t tag);

// These return NULL or false, without a report, if there is no memory. A key of 0 cannot be found.

struct draft *weft__draft_add(struct batch *batch, weft_entity key);

/// Finds or adds the part, with room for a value if asked.
struct part *weft__part_of(struct batch *batch, struct draft *draft, uint32_t component,
                           bool with_value);
bool weft__draft_tag(struct batch *batch, struct draft *draft, uint32_t tag, bool present);

/// Lets go of a supplied value, as if the world had taken it and then lost it.
void weft__part_drop(const struct batch *batch, struct part *part);

/// Rewrites the WEFT_ENTITY fields of every supplied value.
void weft__batch_map(const struct batch *batch, weft_entity (*map)(weft_entity, const void *),
                     const void *arg);

// Applying (prepare.c, install.c).

/// The rows that come to an archetype, and go from it.
struct traffic {
    struct archetype *archetype;
    size_t in, out;
};

/// A value that is to be logged as removed.
struct farewell {
    struct stream *log;
    weft_entity entity;
};

/// Start it with the first three members.
struct commit {
    weft_world *world;
    struct batch *batch;
    const char *subject; // What messages call the batch.
    uint32_t slots;      // Records in all, after the spawns.
    VEC(struct traffic) traffic;
    VEC(weft_entity) deaths; // With those that relations take along.
    struct table dying;
    VEC(struct farewell) farewells;
    VEC(uint32_t) logged; // By component, the copies past its log's end; `count` is unused.
};

/// Checks the batch, gives its spawns their ids, and gets all that installing needs. It reports a
/// failure, and changes nothing that can be seen.
weft_status weft__commit_prepare(struct commit *commit);

/// Cannot fail. It fires hooks, but leaves what they queue to conclude().
void weft__commit_install(struct commit *commit);

/// Follows weft__commit_prepare(), whatever came of it.
void weft__commit_end(struct commit *commit);

/// locate(), for an entity that is known to be alive.
static inline struct place place_of(const weft_world *world, weft_entity entity) {
    const uint32_t place = world->records.at[(uint32_t)entity].place;
    return (struct place){&world->chunks.at[place >> ROW_BITS], place % WEFT_MAX_CHUNK_ROWS};
}

bool weft__is_dying(const struct commit *commit, weft_entity entity);

/// Part of preparing, once the rows are reserved (tag_room.c).
bool weft__commit_reserve_tags(const struct commit *commit);

#endif
