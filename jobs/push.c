// Queues the jobs that need no waiting thread.
#include "jobs/push.h"

bool weft__post(struct thread_group *threads, struct job job) {
    return push_on_lane(threads, true, job);
}
