// Despawns that take other entities along.
#ifndef WEFT_ECS_CHANGE_CASCADE_H
#define WEFT_ECS_CHANGE_CASCADE_H

#include "ecs/core/registry.h"
#include "ecs/storage/relation.h"

/// Gets all the memory that despawning the entity and its sources can need, so that no source is
/// left behind. Reports a failure, and changes nothing that can be seen.
weft_status weft__cascade_reserve(weft_world *world, weft_entity entity);

/// Whether the entity is the target of a pair whose source dies with it.
static inline bool has_dependents(const weft_world *world, weft_entity entity) {
    for (uint32_t i = 0; i < count_of_kind(world, KIND_RELATION); i++) {
        const struct relation *const relation = relation_at(world, i);
        if (relation->despawn_sources && first_pair(relation, BY_TARGET, entity)) return true;
    }
    return false;
}

#endif
