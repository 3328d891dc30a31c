// What a worker does when it has nothing to run.
#ifndef WEFT_JOBS_SLEEP_H
#define WEFT_JOBS_SLEEP_H

#include "jobs/state.h"

/// How long a worker has looked for work. Zero it when the worker finds some.
struct idle_state {
    uint32_t rounds;
    uint64_t deadline;
};

/// Spins for a moment, or sleeps if that has gone on long enough. `waiter` may be NULL.
void weft__worker_idle(struct worker *worker, struct waiter *waiter, struct idle_state *idle);
/// Blocks for a moment because there is work but no stack. May end with a spare fiber.
void weft__worker_await_stack(struct worker *worker);

#endif
