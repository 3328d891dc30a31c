// Firing membership hooks.
#ifndef WEFT_ECS_CALL_HOOKS_H
#define WEFT_ECS_CALL_HOOKS_H

#include "ecs/core/state.h"

/// Keeps the first failure of a hook or a queued command, for the call that is under way to return.
static inline void note_error(weft_world *world, weft_status status) {
    if (!world->change.pending_error) world->change.pending_error = status;
}

/// Calls the hooks in the world's `firing`, in plan order, and empties it.
void weft__fire(weft_world *world, weft_entity entity);

static inline void fire_due(weft_world *world, weft_entity entity) {
    if (UNLIKELY(world->change.firing.count)) weft__fire(world, entity);
}

/// Makes the query's members the rows that match, or none, in row order. With `silent`, no hook
/// fires.
void weft__set_members(weft_query *query, bool present, bool silent);

/// Reports the net effect of running systems' direct toggles, in row order.
void weft__settle_toggles(weft_world *world);

#endif
