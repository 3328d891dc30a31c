// Reading a relation's lists of pairs.
#ifndef WEFT_ECS_STORAGE_PAIR_LISTS_H
#define WEFT_ECS_STORAGE_PAIR_LISTS_H

#include "ecs/core/state.h"

static inline struct relation *relation_at(const weft_world *world, uint32_t index) {
    return (struct relation *)named_at(world, KIND_RELATION, index);
}

static inline char *payload_of(const struct relation *relation, uint32_t pair) {
    return relation->type.size ? relation->payloads + (size_t)pair * relation->type.size : NULL;
}

/// The oldest pair of a BY_SOURCE or BY_TARGET list, or 0. It takes a living entity, or a slot.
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

/// The entity whose BY_SOURCE or BY_TARGET list the pair is in.
static inline weft_entity end_of(const struct pair *pair, enum ring ring) {
    return ring == BY_SOURCE ? pair->source : pair->target;
}

/// The target of the entity's oldest pair, or 0. The relation may be NULL.
static inline weft_entity target_of(const struct relation *relation, weft_entity source) {
    const uint32_t pair = relation ? first_pair(relation, BY_SOURCE, source) : 0;
    return pair ? relation->pairs.at[pair].target : 0;
}

#endif
