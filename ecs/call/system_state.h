// A system's standing in the world: its query, its declared access and its cursors.
#ifndef WEFT_ECS_CALL_SYSTEM_STATE_H
#define WEFT_ECS_CALL_SYSTEM_STATE_H

#include "ecs/core/state.h"

/// Takes up a list of WEFT_MAX_ACCESS terms, and reports a failure. `*structural` is set if one of
/// them changes the structure. The actor's name must be set.
weft_status weft__actor_declare(weft_world *world, struct actor *actor, const weft_term *access,
                                bool *structural);

/// Refuses declared access that a parallel query system may not have. `finishes` says that it has a
/// serial part in which to write resources.
weft_status weft__actor_check_parallel(const weft_world *world, const struct actor *actor,
                                       bool finishes);

/// Frees the actor's query, grants and locals, but not its name. It may be partly made.
void weft__actor_release(weft_world *world, struct actor *actor);

/// Brings the actor's queues up to date. Sets `*wakes` if one that wakes it has unread entries, and
/// returns false if there was no memory.
bool weft__actor_poll(weft_world *world, const struct actor *actor, bool *wakes);

/// Moves the actor's cursors past what they have not read, which becomes their windows. Returns how
/// many events it lost.
uint64_t weft__actor_consume(const struct actor *actor);

#endif
