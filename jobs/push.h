// Puts jobs in deques. A job is counted only once there is room for it, so a failure changes
// nothing.
#ifndef WEFT_JOBS_PUSH_H
#define WEFT_JOBS_PUSH_H

#include "jobs/group.h"
#include "jobs/lane.h"
#include "jobs/wake.h"

/// Queues a job that nobody needs to wait for, behind those that this thread posted before.
bool weft__post(struct thread_group *threads, struct job job);

/// The worker's deque must have room.
static ALWAYS_INLINE void push(struct worker *worker, struct job job) {
    if (job.group) group_add(job.group);
    count_up(&worker->counters.submitted, 1);
    deque_push(&worker->deque, job);
    notify_pushed(worker->threads, job.root);
}

/// Pushes on the caller's own deque, which grows if it must. False without memory.
static inline bool grow_and_push(struct worker *worker, struct job job) {
    if (!deque_has_room(&worker->deque) &&
        !weft__deque_grow(&worker->deque, &worker->pool->desc.allocator))
        return false;
    push(worker, job);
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
