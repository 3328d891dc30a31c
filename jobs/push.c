// The pushes that may need memory or a lane.
#include "jobs/push.h"

#include "jobs/lane.h"

bool weft__grow_and_push(struct worker *worker, struct job job) {
    if (!deque_has_room(&worker->deque) &&
        !weft__deque_grow(&worker->deque, &worker->pool->desc.allocator))
        return false;
    push(worker, job);
    return true;
}

bool weft__push_on_lane(struct thread_group *threads, bool detached, struct job job) {
    struct worker *lane = weft__lane_lease(threads, detached);
    if (!lane) return false;
    bool pushed = weft__grow_and_push(lane, job);
    lane_release(lane);
    return pushed;
}

bool weft__post(struct thread_group *threads, struct job job) {
    return weft__push_on_lane(threads, true, job);
}
