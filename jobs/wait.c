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

// Goes on with a wait that has popped a job whose root is not the waiter's.
static NOINLINE weft_status wait_with_new_root(struct worker *worker,
                                               const struct deque_slot *slot) {
    const int saved_errno = *worker->env.errno_address;
    struct frame frame;
    slot_read(slot, &frame.job);
    weft__job_inherit_root(worker, &frame.job);
    run_jobs(worker, &frame, TURNS);
    *worker->env.errno_address = saved_errno;
    return wait_slowly(worker->pool, frame.job.group);
}

// Kept out of line, so that a wait for one job saves fewer registers.
static NOINLINE uint64_t call_other_jobs(struct worker *worker, struct frame *frame,
                                         const struct job_group *group) {
    return call_siblings(worker, frame, group, TURNS - 1, false);
}

// Tells whether a wait can call a job as it would any function.
static ALWAYS_INLINE bool can_call_directly(const struct worker *worker) {
    return LIKELY(stack_has_room(worker)) && LIKELY(!worker->profiled) &&
           env_is_default(&worker->env);
}

// Written for the commonest join, where nobody has stolen the group's jobs. Never inlined, since
// its frame marks where the locals of those jobs begin.
NOINLINE weft_status weft_pool_wait(weft_pool *pool, weft_group *opaque) {
    struct job_group *group = (struct job_group *)opaque;
    struct worker *worker = worker_in_own(pool);
    if (UNLIKELY(!worker || !group || !can_call_directly(worker))) return wait_slowly(pool, group);
    const struct deque_slot *slot = deque_pop_slot(&worker->deque, group);
    if (UNLIKELY(!slot)) return wait_slowly(pool, group);

    const struct job_group *root = RELAXED(&slot->root);
    if (UNLIKELY(root != worker->frame->job.root)) return wait_with_new_root(worker, slot);

    const int saved_errno = *worker->env.errno_address;
    struct frame frame;
    frame.job.group = group;
    frame.job.root = root;
    const struct frame *outer = enter_frame(worker, &frame);
    call_in_frame(worker, RELAXED(&slot->fn), RELAXED(&slot->arg), false);
    uint64_t jobs = 1;
    if (RELAXED(&group->state) != GROUP_JOB) jobs += call_other_jobs(worker, &frame, group);
    WEFT_ASSERT(worker->frame == &frame);
    worker->frame = outer;
    const bool done = finish_jobs(worker, group, jobs);
    *worker->env.errno_address = saved_errno;
    return LIKELY(done) ? WEFT_OK : wait_slowly(worker->pool, group);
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
