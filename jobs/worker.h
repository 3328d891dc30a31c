// The loops in which threads run jobs.
#ifndef WEFT_JOBS_WORKER_H
#define WEFT_JOBS_WORKER_H

#include "jobs/state.h"

/// Runs jobs until the pool stops. The worker must have a spare fiber.
void weft__worker_main(struct worker *worker);
/// The body of every fiber.
void weft__fiber_main(struct context *context);
/// Works until the waiter's group or event is done, as this thread's worker or on a lane. The
/// caller sets one of those two and the scope, and zeroes the rest. With `eager` the waiter enlists
/// at once, so that it does not miss an event that is set only briefly.
void weft__pool_await(weft_pool *pool, struct waiter *waiter, bool eager);

#endif
