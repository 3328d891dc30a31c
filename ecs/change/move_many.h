// Adding one component to many entities, or removing it, a column at a time.
#ifndef WEFT_ECS_CHANGE_MOVE_MANY_H
#define WEFT_ECS_CHANGE_MOVE_MANY_H

#include "ecs/core/state.h"

/// Moves the first few entities along an edge from `source`, with the result of single moves in
/// order, and returns how many. It stops, maybe at once, before an entity that is not alive in
/// `source`, or whose move could fail or be heard of. `data` has an added value for each entity, or
/// is NULL for zeros.
size_t weft__move_many(weft_world *world, const weft_entity *entities, size_t count,
                       const struct archetype *source, const struct archetype_edge *edge,
                       const void *data);

#endif
