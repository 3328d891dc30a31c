// The pairs of a relation.
#ifndef WEFT_ECS_STORAGE_RELATION_H
#define WEFT_ECS_STORAGE_RELATION_H

#include "ecs/core/state.h"

static inline struct relation *relation_at(const weft_world *world, uint32_t index) {
    return (struct relation *)named_at(world, KIND_RELATION, index);
}

static inline char *payload_of(const struct relation *relation, uint32_t pair) {
    return relation->type.size ? relation->payloads + (size_t)pair * relation->type.size : NULL;
}

/// The oldest pair of a living entity's BY_SOURCE or BY_TARGET list, or 0.
static inline uint32_t first_pair(const struct relation *relation, enum ring ring,
                                  weft_entity entity) {
    const uint32_t slot = (uint32_t)entity;
    return slot < relation->heads.capacity ? relation->heads.at[slot].first[ring] : 0;
}

/// The pair after this one in a list that starts at `first`, or 0.
static inline uint32_t next_pair(const struct relation *relation, enum ring ring, uint32_t pair,
                                 uint32_t first) {
    const uint32_t next = relation->pairs.at[pair].next[ring];
    return next == first ? 0 : next;
}

// These take living entities.

uint32_t weft__pair_find(const struct relation *relation, weft_entity source, weft_entity target);

/// Makes room for `pairs` more pairs among the first `slots` entity slots.
bool weft__pairs_reserve(weft_world *world, struct relation *relation, size_t pairs, size_t slots);

/// Makes the pair or replaces its payload (NULL: zeros), and reports a failure.
weft_status weft__pair_put(weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target, const void *payload);
/// Gives a relation with no pairs these, whose `ends` are a source and a target for each, in linear
/// time. Unless they are known to be `distinct`, repeats are merged. False if there is no memory.
bool weft__pairs_fill(weft_world *world, struct relation *relation, const weft_entity *ends,
                      const char *payloads, size_t count, bool distinct);

void weft__pair_erase(struct relation *relation, weft_entity source, weft_entity target);

/// Ends a dying entity's pairs. Sources that must follow it come from weft__next_pending_despawn(),
/// which returns 0 when there are no more; they may have died in the meantime.
void weft__relations_forget(weft_world *world, weft_entity entity);
void weft__relation_forget(weft_world *world, struct relation *relation, weft_entity entity);
weft_entity weft__next_pending_despawn(weft_world *world);

/// Ends all pairs, and frees their memory.
void weft__relation_clear(weft_world *world, struct relation *relation);

#endif
