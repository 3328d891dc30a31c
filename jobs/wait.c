// The public waits. A wait for a group first runs those of its jobs that are next in the deque.
#include "jobs/event.h"
#include "jobs/fiber.h"
#include "jobs/fork.h"
#include "jobs/report.h"
#include "jobs/run.h"
#include "jobs/steal.h"
#include "jobs/worker.h"

static NOINLINE weft_status wait_slowly(weft_pool *pool, struct job_group *group) {
    if (!pool || !group) return weft__pool_refuse_null(pool, "weft_pool_wait", "pool and group");
    if (group_is_done(group)) return WEFT_OK;
    if (!pool_is_usable(pool)) return weft__fork_refuse(pool);
    const struct worker *worker = worker_in(pool);
    if (worker && worker->frame->job.group == group)
        return weft__pool_fail(&pool->desc, WEFT_ERR_CYCLE,
                               "a job waited on its own group, which cannot end before the job "
                               "does; submit its children to a group of their own");
    weft__pool_await(pool, &(struct waiter){.group = group, .scope = group}, false);
    return WEFT_OK;
}

// Never inlined, since its frame marks where the locals of the jobs that it runs begin.
NOINLINE weft_status weft_pool_wait(weft_pool *pool, weft_group *opaque) {
    struct job_group *group = (struct job_group *)opaque;
    struct worker *worker = worker_in_own(pool);
    struct frame frame;
    if (LIKELY(worker && group && stack_has_room(worker) && env_is_default(&worker->env) &&
               deque_pop(&worker->deque, group, &frame.job))) {
        int saved_errno = *worker->env.errno_address;
        if (UNLIKELY(frame.job.root != worker->frame->job.root))
            weft__job_inherit_root(worker, &frame.job);
        bool done = run_jobs(worker, &frame, group, TURNS);
        *worker->env.errno_address = saved_errno;
        if (LIKELY(done)) return WEFT_OK;
    }
    return wait_slowly(pool, group);
}

weft_status weft_pool_wait_event(weft_pool *pool, weft_job_event *opaque) {
    struct job_event *event = (struct job_event *)opaque;
    if (!pool || !event)
        return weft__pool_refuse_null(pool, "weft_pool_wait_event", "pool and event");
    if (event_is_set(event)) return WEFT_OK;
    if (!pool_is_usable(pool)) return weft__fork_refuse(pool);
    // The job that will set the event may be next in this thread's queue, and needs a stack.
    struct worker *worker = worker_in(pool);
    if (worker && !worker->spare && !weft__fiber_reserve(worker, false))
        return weft__pool_fail(&pool->desc, WEFT_ERR_NO_MEMORY,
                               "a job cannot wait on an event, as no stack is left (%llu are "
                               "mapped); raise .max_stacks from %u, lower .stack_size, or let "
                               "fewer jobs wait at once",
                               (unsigned long long)atomic_load(&pool->stack_count),
                               pool->desc.max_stacks);
    weft__pool_await(pool, &(struct waiter){.event = event}, true);
    return WEFT_OK;
}
