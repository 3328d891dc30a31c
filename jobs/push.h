// Puts jobs in deques. A job is counted only once there is room for it, so a failure changes
// nothing.
#ifndef WEFT_JOBS_PUSH_H
#define WEFT_JOBS_PUSH_H

#include "jobs/group.h"
#include "jobs/lane.h"
#include "jobs/wake.h"

/// Queues a job that nobody needs to wait for, behind those that this thread posted before.
bool weft__post(struct thread_group *threads, struct job job);

/// Pushes on the caller's own deque. False if that is full.
static ALWAYS_INLINE bool try_push(struct worker *worker, struct job job) {
    struct deque *deque = &worker->deque;
    const int64_t bottom = RELAXED(&deque->bottom), used = deque_used(deque, bottom);
    // Idle threads poll an empty deque, so a second write to its cache line would delay the job.
    if (COUNTING_IS_A_FENCE && job.group && LIKELY((uint64_t)(used - 1) < (uint64_t)deque->mask)) {
        deque_begin_push(deque);
        group_add(job.group);
        count_up(&worker->counters.submitted, 1);
        deque_end_push(deque, bottom, job);
    } else if (LIKELY(used <= deque->mask)) {
        if (job.group) group_add(job.group);
        count_up(&worker->counters.submitted, 1);
        deque_push(deque, job);
    } else {
        return false;
    }
    notify_pushed(worker->threads, job.root);
    return true;
}

/// Pushes on the caller's own deque, which grows if it must. False without memory.
static inline bool grow_and_push(struct worker *worker, struct job job) {
    while (!try_push(worker, job))
        if (!weft__deque_grow(&worker->deque, &worker->pool->desc.allocator)) return false;
    return true;
}

/// Pushes on a lane, leased for the length of the call. False without memory.
static inline bool push_on_lane(struct thread_group *threads, bool detached, struct job job) {
    struct worker *lane = weft__lane_lease(threads, detached);
    if (!lane) return false;
    bool pushed = grow_and_push(lane, job);
    lane_release(lane);
    return pushed;
}

#endif
