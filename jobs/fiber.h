// Gets and returns the fibers that jobs run on.
#ifndef WEFT_JOBS_FIBER_H
#define WEFT_JOBS_FIBER_H

#include "jobs/state.h"

size_t weft__fiber_mapping_size(size_t stack_size);
/// Makes sure that the worker has a spare fiber; with `past_limit`, even past .max_stacks.
bool weft__fiber_reserve(struct worker *worker, bool past_limit);
/// Gives back all but `keep` of the worker's spare fibers, and all when stacks are scarce.
void weft__fiber_trim(struct worker *worker, uint32_t keep);
void weft__fiber_free_idle(weft_pool *pool);
/// Counts the stacks again, for a pool that has no thread and no wait.
void weft__fiber_recount(weft_pool *pool);

static inline void push_spare(struct worker *worker, struct fiber *fiber) {
    fiber->next = worker->spare;
    worker->spare = fiber;
    worker->spare_count++;
}

static inline struct fiber *pop_spare(struct worker *worker) {
    WEFT_ASSERT(worker->spare && worker->spare_count > 0);
    struct fiber *fiber = worker->spare;
    worker->spare = fiber->next;
    worker->spare_count--;
    return fiber;
}

#endif
