// A job group counts unfinished jobs, and holds the waiters and the completion for its end.
#ifndef WEFT_JOBS_GROUP_H
#define WEFT_JOBS_GROUP_H

#include "jobs/state.h"

// job_group.state is 0 exactly when the group is done.
enum { GROUP_LOCKED = 1, GROUP_WATCHED = 2, GROUP_JOB = 4 };

// On x86-64 every atomic read-modify-write is a full fence, so counting a job in its group can be
// the fence of its push. Elsewhere that is not so, and the push's own ordering is cheap.
#ifdef __x86_64__
enum { COUNTING_IS_A_FENCE = true };
#else
enum { COUNTING_IS_A_FENCE = false };
#endif

struct completion {
    weft_job_fn *fn; ///< NULL if there is none.
    void *arg;
    struct job_group *next;
    bool queued; ///< A job to queue, rather than a function to call.
};

struct __attribute__((may_alias)) job_group {
    _Atomic uint64_t state;
    // Under GROUP_LOCKED, and empty unless GROUP_WATCHED.
    struct waiter *waiters;
    struct completion completion;
};

/// What was waiting for a group that is now done.
struct watchers {
    struct waiter *waiters;
    struct completion completion;
};

_Static_assert(sizeof(struct job_group) <= sizeof(weft_group),
               "a job_group must fit in a weft_group");

/// Adds a waiter. Returns false, and does nothing, if the group is done.
bool weft__group_enlist(struct job_group *group, struct waiter *waiter);

/// Gives the group a completion: WEFT_ERR_BUSY if it has one, WEFT_ERR_ORDER if it is done.
weft_status weft__group_attach(struct job_group *group, const struct completion *completion);

/// Uncounts jobs, given a guess at the state. If they were the last and the group was watched,
/// returns true and fills `watchers`, which the caller must then wake and complete.
bool weft__group_finish(struct job_group *group, uint64_t jobs, uint64_t state,
                        struct watchers *watchers);

static inline bool group_is_done(const struct job_group *group) {
    // Acquire: pairs with the exchange that uncounted each job.
    return atomic_load_explicit(&group->state, memory_order_acquire) == 0;
}

static inline void group_add(struct job_group *group) {
    // The push that follows publishes the count to whoever runs the job. Where this is that push's
    // fence, the ordering keeps the compiler from moving the push's accesses across it.
    atomic_fetch_add_explicit(&group->state, GROUP_JOB,
                              COUNTING_IS_A_FENCE ? memory_order_seq_cst : memory_order_relaxed);
}

#endif
