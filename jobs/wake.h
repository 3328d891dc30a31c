// Wakes threads for new jobs. sleep.c describes the protocol that the two files share.
#ifndef WEFT_JOBS_WAKE_H
#define WEFT_JOBS_WAKE_H

#include "jobs/state.h"

/// Marks a sleeping thread as awake. Only one caller gets true, and that one must count the thread
/// as searching.
bool weft__sleeper_claim(struct thread_group *threads, uint32_t index);
/// Wakes a thread, and the outside thread that waits for `root`, as far as they are needed.
void weft__wake_for_job(struct thread_group *threads, const struct job_group *root);
/// Uncounts a searching worker, and wakes others for the jobs that remain.
void weft__worker_stop_searching(struct worker *worker);
void weft__worker_stop_awaiting_stack(struct worker *worker);

static inline uint32_t sleepers(const struct thread_group *threads) {
    return atomic_load(&threads->sleep_counts) % OUTSIDE_SLEEPER;
}

static inline _Atomic(struct worker *) *sleeping_lane_slot(struct thread_group *threads,
                                                           const struct job_group *scope) {
    return &threads->sleeping_lanes[((uintptr_t)scope * UINT64_C(0x9E3779B97F4A7C15) >> 32) %
                                    SLEEPING_LANE_SLOTS];
}

/// Call this after every push, with the job's root.
static inline void notify_pushed(struct thread_group *threads, const struct job_group *root) {
    if (UNLIKELY(atomic_load(&threads->sleep_counts))) weft__wake_for_job(threads, root);
}

/// Call this before a worker does anything other than look for work.
static inline void worker_end_search(struct worker *worker) {
    if (worker->searching) weft__worker_stop_searching(worker);
    if (worker->awaits_stack_since) weft__worker_stop_awaiting_stack(worker);
}

#endif
