// Sharing one job among workers.
#ifndef WEFT_SCHED_CORE_SPREAD_H
#define WEFT_SCHED_CORE_SPREAD_H

#include "ecs/tick.h"

/// A thread's `spread`.
void weft__workers_spread(struct thread_state *thread, struct job *job, uint64_t cost_ns);

#endif
