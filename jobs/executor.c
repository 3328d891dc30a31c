// The pool as a scheduler's executor: a task is a job with no group, and a latch is an event.
#include "jobs/event.h"
#include "jobs/fork.h"
#include "jobs/push.h"
#include "jobs/thread_group.h"
#include "jobs/worker.h"

// Tasks descend from the job or the outside thread that ticks, so that whoever waits for the tick
// can help with the jobs that its systems submit. Quiet on failure: the scheduler then does the
// task's share itself.
static bool submit_task(void *user, void (*task)(void *arg), void *arg) {
    weft_pool *pool = user;
    if (!pool_is_usable(pool)) return false;
    struct worker *worker = worker_in(pool);
    if ((!worker || worker->is_lane) && weft__thread_group_start(&pool->foreground, 1) != 0)
        return false;
    if (worker)
        return grow_and_push(worker,
                             (struct job){task, arg, NULL, root_in_tick(worker->frame->job.root)});
    return weft__post(&pool->foreground,
                      (struct job){task, arg, NULL, root_in_tick(thread_identity(pool))});
}

static void wait_latch(void *user, weft_latch *latch) {
    struct job_event *event = (struct job_event *)latch;
    // This wait cannot fail, so without a usable pool it polls.
    while (!event_is_set(event) && !pool_is_usable(user)) weft__os_nap();
    if (event_is_set(event)) return;
    weft__pool_await(user, &(struct waiter){.event = event, .scope = thread_identity(user)}, false);
}

static void signal_latch(void *user, weft_latch *latch) {
    (void)user;
    weft_job_event_set((weft_job_event *)latch);
}

weft_executor weft_pool_executor(weft_pool *pool) {
    if (!pool) return (weft_executor){0};
    return (weft_executor){.submit = submit_task,
                           .user = pool,
                           .workers = pool->desc.workers,
                           .wait = wait_latch,
                           .signal = signal_latch};
}
