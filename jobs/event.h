// An event is a flag that jobs and threads can wait for.
#ifndef WEFT_JOBS_EVENT_H
#define WEFT_JOBS_EVENT_H

#include "jobs/state.h"

struct __attribute__((may_alias)) job_event {
    _Atomic(struct waiter *) waiters; ///< The event's own address once it is set.
};

_Static_assert(sizeof(struct job_event) <= sizeof(weft_job_event),
               "a job_event must fit in a weft_job_event");
_Static_assert(sizeof(struct job_event) <= sizeof(weft_latch),
               "a job_event must fit in a weft_latch");

/// Adds a waiter. Returns false, and does nothing, if the event is set.
bool weft__event_enlist(struct job_event *event, struct waiter *waiter);

static inline bool event_is_set(const struct job_event *event) {
    return (const void *)atomic_load_explicit(&event->waiters, memory_order_acquire) == event;
}

#endif
