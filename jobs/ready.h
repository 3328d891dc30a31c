// A worker's list of woken waits, and the inbox through which other threads add to it.
#ifndef WEFT_JOBS_READY_H
#define WEFT_JOBS_READY_H

#include "jobs/state.h"

/// Wakes a list of waiters, from any thread.
void weft__waiters_wake(struct waiter *list);
/// Owner only. Moves the inbox's waiters to the ready list.
void weft__inbox_drain(struct worker *worker);

/// Owner only.
static inline void make_ready(struct worker *worker, struct waiter *waiter) {
    WEFT_ASSERT(waiter->worker == worker && waiter->enlisted);
    waiter->next = NULL;
    if (worker->ready) {
        worker->ready_last->next = waiter;
    } else {
        worker->ready = waiter;
    }
    worker->ready_last = waiter;
}

#endif
