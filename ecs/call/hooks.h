// Firing membership hooks, and applying what they queue.
#ifndef WEFT_ECS_CALL_HOOKS_H
#define WEFT_ECS_CALL_HOOKS_H

#include "ecs/core/state.h"

/// Calls the hooks in the world's `firing`, in plan order, and empties it.
void weft__fire(weft_world *world, weft_entity entity);

static inline void fire_due(weft_world *world, weft_entity entity) {
    if (UNLIKELY(world->firing.count)) weft__fire(world, entity);
}

/// Makes the query's members the rows that match, or none, in row order. With `silent`, no hook
/// fires.
void weft__set_members(weft_query *query, bool present, bool silent);

/// Reports the net effect of running systems' direct toggles, in row order.
void weft__settle_toggles(weft_world *world);

/// Applies queued changes until there are none, unless an iteration or another drain is under way.
void weft__drain(weft_world *world);

weft_status weft__finish_change(weft_world *world, weft_status status);

/// Ends a call that changed the world: applies what its hooks queued, and returns `status`, or else
/// their first failure.
static inline weft_status finish_change(weft_world *world, weft_status status) {
    if (LIKELY(!world->queued.first && !world->pending_error && !world->block_pool.used))
        return status;
    return weft__finish_change(world, status);
}

/// Calls `run` as the world's owner, then applies its commands. `system` may be NULL.
weft_status weft__run_as_owner(weft_world *world, struct system_state *system, weft_run_fn *run,
                               void *user);

/// For when a restore has replaced the rows, and the marks of WATCH_CHANGES and WATCH_STAMPS
/// queries: starts every pairing afresh, makes every outside stamp new, and calls each
/// `on_restore`. `outer_before` is outer_stamp() from before the clock was put back.
weft_status weft__after_restore(weft_world *world, uint64_t outer_before);

#endif
