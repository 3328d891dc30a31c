// Despawns that take other entities along.
#ifndef WEFT_ECS_CHANGE_CASCADE_H
#define WEFT_ECS_CHANGE_CASCADE_H

#include "ecs/core/registry.h"
#include "ecs/storage/relation.h"

/// Adds the entity and those that die with it to the world's `change.cascade`, in the order of
/// their deaths, but for those that are there already. Returns false if there is no memory. Listed
/// entities seem dead until weft__cascade_end(), which must follow either way.
bool weft__cascade_add(weft_world *world, weft_entity entity);
void weft__cascade_end(weft_world *world);

/// Lists the entity's cascade, and gets all the memory that its despawns can need, so that no
/// source is left behind. Reports a failure, and changes nothing that can be seen.
weft_status weft__cascade_reserve(weft_world *world, weft_entity entity);

/// Whether the entity is the target of a pair whose source dies with it.
static inline bool has_dependents(const weft_world *world, weft_entity entity) {
    for (const struct relation *relation = world->hierarchy.cascading; relation;
         relation = relation->next_cascading) {
        if (first_pair(relation, BY_TARGET, entity)) return true;
    }
    return false;
}

/// Whether despawning the entity reaches other rows, or ends a pair that a watcher may be testing.
static inline bool dies_alone(const weft_world *world, weft_entity entity) {
    for (uint32_t i = 0; i < count_of_kind(world, KIND_RELATION); i++) {
        const struct relation *const relation = relation_at(world, i);
        if (relation->watchers &&
            first_pair(relation, BY_SOURCE, entity) | first_pair(relation, BY_TARGET, entity))
            return true;
    }
    return has_dependents(world, entity);
}

#endif
