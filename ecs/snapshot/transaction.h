// A transaction: a change set over a snapshot.
#ifndef WEFT_ECS_SNAPSHOT_TRANSACTION_H
#define WEFT_ECS_SNAPSHOT_TRANSACTION_H

#include "ecs/change/change_set.h"
#include "ecs/snapshot/image.h"

struct expectation {
    weft_entity entity;
    uint32_t component;
};

struct weft_transaction {
    const weft_snapshot *snapshot;
    struct change_set changes; // Keyed by real and pending ids.
    VEC(struct expectation) expectations;
    uint32_t pending_generation; // Even, so that its pending ids are dead anywhere else.
    weft_status first_refusal;   // Of the first change that was refused.
    bool committed;
    uint32_t scans; // Calls under way that are running its user's code.
};

/// An entity as the transaction leaves it. Both are null if it is dead.
struct staged_entity {
    struct entity_change *change;
    struct place place;
};

static inline struct staged_entity staged_entity(const weft_transaction *transaction,
                                                 weft_entity entity) {
    struct entity_change *const change = weft__entity_change_find(&transaction->changes, entity);
    if (change && change->despawns) return (struct staged_entity){0};
    return (struct staged_entity){change, locate_in_snapshot(transaction->snapshot, entity)};
}

static inline bool is_staged_alive(struct staged_entity staged) {
    return staged.change || staged.place.chunk;
}

/// Also gives the raw value, or NULL.
weft_presence weft__staged_presence(struct staged_entity staged, uint32_t component,
                                    const void **value);

/// The transaction must be there, and not committed.
weft_status weft__check_open(const weft_transaction *transaction, const char *call);

#endif
