// Deferred hooks, which fire in parallel once a tick's commands have been applied.
#ifndef WEFT_ECS_PHASES_DEFERRED_H
#define WEFT_ECS_PHASES_DEFERRED_H

#include "ecs/core/state.h"

/// Makes a system's query defer its hooks. Returns false if there is no memory.
bool weft__defer_hooks(weft_query *query);
void weft__fire_deferred(weft_world *world, struct thread_state *thread,
                         struct parallel_time *time);

#endif
