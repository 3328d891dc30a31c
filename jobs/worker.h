// The loops in which threads run jobs.
#ifndef WEFT_JOBS_WORKER_H
#define WEFT_JOBS_WORKER_H

#include "jobs/state.h"

/// Runs jobs until the pool stops. The worker must have a spare fiber.
void weft__worker_main(struct worker *worker);
/// Prepares a fiber's context to run jobs.
void weft__worker_init_fiber(struct context *context, void *stack, size_t size);
/// Works until the waiter's group or event is done, as this thread's worker or on a lane. The
/// caller sets one of those two and the scope, and zeroes the rest. With `eager` the waiter enlists
/// at once, so that it does not miss an event that is set only briefly.
void weft__pool_await(weft_pool *pool, struct waiter *waiter, bool eager);

#endif
