// Appending many pending events to their queues with the workers' help. What these leave pending,
// such as a few events or timers, is for weft__merge_events(), and the result is the same.
#ifndef WEFT_ECS_PASS_MERGE_H
#define WEFT_ECS_PASS_MERGE_H

#include "ecs/core/state.h"

/// For the world's owner, at a segment's end.
void weft__merge_ahead(weft_world *world, struct thread_state *thread);

/// Before a system's turn: for the queues that it alone reads, which no other thread is merging.
void weft__merge_ahead_for(weft_world *world, const struct system_state *system,
                           struct thread_state *thread);

#endif
