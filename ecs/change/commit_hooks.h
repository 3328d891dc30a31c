// Holding back a commit's membership hooks, so that they see as much of it as can be.
#ifndef WEFT_ECS_CHANGE_COMMIT_HOOKS_H
#define WEFT_ECS_CHANGE_COMMIT_HOOKS_H

#include "ecs/change/change_set.h"

/// Makes room for the hooks of an entity that goes from one archetype (NULL for a spawn) to
/// another, or stays.
bool weft__commit_reserve_hooks(struct commit *commit, const struct archetype *from,
                                const struct archetype *to);

/// Takes over the hooks that are due for the entity.
void weft__commit_hold_hooks(struct commit *commit, weft_entity entity);

/// Fires the held hooks, in the order that they fell due.
void weft__commit_fire_hooks(struct commit *commit);

/// Fires them if removing the component may fire a hook itself, which cannot wait because it reads
/// the removed value.
void weft__commit_fire_before_removal(struct commit *commit, uint32_t component);

#endif
