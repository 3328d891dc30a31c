// The rules that a relation sets for its pairs: one target, no cycle, and those for names.
#ifndef WEFT_ECS_STORAGE_PAIR_RULES_H
#define WEFT_ECS_STORAGE_PAIR_RULES_H

#include "ecs/storage/pair_lists.h"

/// Whether weft__check_pair() can refuse anything.
static inline bool has_rules(const weft_world *world, const struct relation *relation) {
    return relation->acyclic || relation == world->hierarchy.name;
}

/// Refuses, with a report, a pair that the relation may not have. There must be room for its slots.
weft_status weft__check_pair(const weft_world *world, struct relation *relation, weft_entity source,
                             weft_entity target, const void *payload);

/// The same, quietly.
bool weft__is_pair_allowed(const weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target, const void *payload);

/// Whether no other child of `parent`, or with 0 no other root, has the name, which may be NULL.
bool weft__is_name_free(const weft_world *world, weft_entity entity, weft_entity parent,
                        const char *name);

/// Refuses, with a report, pairs from elsewhere that break the rules of the world's relation of
/// that name.
weft_status weft__check_pairs(const weft_world *world, struct relation *relation);

#endif
