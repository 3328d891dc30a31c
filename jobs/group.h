// Groups and events: the two things that a job can wait for.
#ifndef WEFT_JOBS_GROUP_H
#define WEFT_JOBS_GROUP_H

#include "jobs/pool.h"

// Group.state is 0 exactly when the group is done.
enum { GROUP_LOCKED = 1, GROUP_WATCHED = 2, GROUP_JOB = 4 };

typedef struct Completion {
    weft_job_fn *fn; ///< NULL if there is none.
    void *arg;
    Group *next;
    bool queued; ///< A job to queue, rather than a function to call.
} Completion;

struct __attribute__((may_alias)) Group {
    _Atomic uint64_t state;
    // Under GROUP_LOCKED, and empty unless GROUP_WATCHED.
    Waiter *waiters;
    Completion completion;
};

struct __attribute__((may_alias)) Event {
    _Atomic(Waiter *) waiters; ///< The event's own address once it is set.
};

_Static_assert(sizeof(Group) <= sizeof(weft_group), "a Group must fit its public shell");
_Static_assert(sizeof(Event) <= sizeof(weft_job_event), "an Event must fit its public shell");
_Static_assert(sizeof(Event) <= sizeof(weft_latch), "a latch is an Event");

/// Both return false, and do nothing, if there is nothing to wait for.
bool weft__group_enlist(Group *group, Waiter *waiter);
bool weft__event_enlist(Event *event, Waiter *waiter);

/// Gives the group a completion: WEFT_ERR_BUSY if it has one, WEFT_ERR_ORDER if it is done.
weft_status weft__group_attach(Group *group, const Completion *completion);

/// Uncounts jobs, given a guess at the state. The last one out wakes and completes.
void weft__group_finish(Worker *worker, Group *group, uint64_t jobs, uint64_t state);

static inline bool group_is_done(const Group *group) {
    // Acquire: pairs with the exchange that uncounted each job.
    return atomic_load_explicit(&group->state, memory_order_acquire) == 0;
}

static inline void group_add(Group *group) {
    // The push that follows publishes the count to whoever runs the job.
    atomic_fetch_add_explicit(&group->state, GROUP_JOB, memory_order_relaxed);
}

static inline bool event_is_set(const Event *event) {
    return (const void *)atomic_load_explicit(&event->waiters, memory_order_acquire) == event;
}

#endif
