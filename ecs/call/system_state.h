// A system's standing in the world: its query, its declared access and its cursors.
#ifndef WEFT_ECS_CALL_SYSTEM_STATE_H
#define WEFT_ECS_CALL_SYSTEM_STATE_H

#include "ecs/core/state.h"

/// Takes up a list of WEFT_MAX_ACCESS terms, and reports a failure. `*structural` is set if one of
/// them changes the structure. The system's name must be set.
weft_status weft__access_declare(weft_world *world, struct system_state *system,
                                 const weft_term *access, bool *structural);

/// Refuses declared access that a parallel query system may not have. `finishes` says that it has a
/// serial part in which to write resources.
weft_status weft__access_check_parallel(const weft_world *world, const struct system_state *system,
                                        bool finishes);

/// Frees the system's query, grants and locals, but not its name. It may be partly made.
void weft__system_state_free(weft_world *world, struct system_state *system);

/// Brings the system's queues up to date. Sets `*wakes` if one that wakes it has unread entries,
/// and returns false if there was no memory.
bool weft__cursors_poll(weft_world *world, const struct system_state *system, bool *wakes);

/// Moves the system's cursors past what they have not read, which becomes their windows. Returns
/// how many events it lost.
uint64_t weft__cursors_consume(const struct system_state *system);

#endif
