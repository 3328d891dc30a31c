// Applying commands, and what their hooks queue.
#ifndef WEFT_ECS_CHANGE_APPLY_H
#define WEFT_ECS_CHANGE_APPLY_H

#include "ecs/core/state.h"

/// Applies commands in order, as the world's owner. Failures are reported, and kept in the status
/// of the system that recorded them, or else in the world's `pending_error`.
void weft__apply(weft_world *world, struct output_list commands);

/// Lets go of commands' values without applying them. Returns how many commands there were.
size_t weft__discard(weft_world *world, struct output_list commands);

/// Applies queued changes until there are none, unless an iteration or another drain is under way.
void weft__drain(weft_world *world);

weft_status weft__finish_change(weft_world *world, weft_status status);

/// Ends a call that changed the world: applies what its hooks queued, and returns `status`, or else
/// their first failure.
static inline weft_status finish_change(weft_world *world, weft_status status) {
    if (LIKELY(!world->change.queued.first && !world->change.pending_error &&
               !world->block_pool.used))
        return status;
    return weft__finish_change(world, status);
}

/// Calls `run` as the world's owner, then applies its commands. `system` may be NULL.
weft_status weft__run_as_owner(weft_world *world, struct system_state *system, weft_run_fn *run,
                               void *user);

#endif
