// The workers of one scheduler: a queue of ready work, and executor tasks that come to empty it.
//
// The struct is reference-counted by the tasks that hold it. A task that finds nothing ready
// soon returns, and one that starts after the scheduler is gone finds nothing, so nobody ever waits
// for a task that has not started.
#ifndef WEFT_SCHED_CORE_WORKERS_H
#define WEFT_SCHED_CORE_WORKERS_H

#include <weft/executor.h>

#include "ecs/tick.h"
#include "sched/core/offer.h"

/// A thread's state, with the workers that it can share work with.
struct worker {
    _Alignas(CACHE_LINE) struct thread_state thread;
    struct workers *workers;
    uint32_t index;
    _Alignas(CACHE_LINE) offer_word offer;
};

/// A node of the plan, which one worker takes, or an invitation to share a job.
struct work {
    struct work *next, *previous;
    void (*run)(struct work *work, struct worker *worker);
    uint32_t wanted;    // How many more may take it.
    atomic_uint inside; // Of a shared job: who has taken it or has its offer, and has not left.
    bool shared;
    bool pinned;        // For the ticking thread only.
    weft_latch *waiter; // Of a shared job: its owner's, once `inside` says that it sleeps.
    uintptr_t owner_thread;
};

/// Every worker starts with a copy of `thread`. Returns NULL if there is no memory.
struct workers *weft__workers_create(const weft_executor *executor,
                                     const struct thread_state *thread);
void weft__workers_release(struct workers *workers);

/// The ticking thread's.
struct worker *weft__workers_first(struct workers *workers);
uint32_t weft__workers_count(const struct workers *workers);

/// Sets the floating-point mode in which tasks run work. No work may be queued or running.
void weft__workers_set_float_mode(struct workers *workers, uint64_t mode);

/// Gives every worker this profiler, which may be NULL. No work may be queued or running.
void weft__workers_set_profiler(struct workers *workers, const weft_profiler *profiler);

/// For the ticking thread. While more work is expected, a helper that has done its share of a job
/// stays for some microseconds, and can be handed the next with no lock and no new task.
void weft__workers_expect_work(struct workers *workers, bool expected);

/// Queues a list of nodes, linked by `next`.
void weft__workers_post(struct workers *workers, struct work *nodes);

/// For the ticking thread: runs `first`, which may be NULL, then works until no node is queued or
/// running.
void weft__workers_work(struct workers *workers, struct work *first);

/// Runs the work here and on up to `work->wanted` other workers, and returns when all have left it.
void weft__workers_share(struct worker *worker, struct work *work);

#endif
