// A group's count, waiters and completion. The exchange that makes the state 0 is the pool's last
// touch of the group, so the last job takes the waiters and the completion out before it.
#include "jobs/run.h"

// Acquires the lock, and with it the ends of the jobs that were uncounted before.
static bool try_lock(struct job_group *group, uint64_t *state) {
    if (*state & GROUP_LOCKED) {
        weft__os_yield();
        *state = atomic_load(&group->state);
        return false;
    }
    return atomic_compare_exchange_weak(&group->state, state,
                                        *state | GROUP_LOCKED | GROUP_WATCHED);
}

// Fails if the group is done. While it is locked, it cannot become so.
static bool lock_unfinished(struct job_group *group) {
    for (uint64_t state = atomic_load(&group->state); state;)
        if (try_lock(group, &state)) return true;
    return false;
}

static void unlock(struct job_group *group) {
    atomic_fetch_sub(&group->state, GROUP_LOCKED);
}

bool weft__group_enlist(struct job_group *group, struct waiter *waiter) {
    if (!lock_unfinished(group)) return false;
    waiter->next = group->waiters;
    group->waiters = waiter;
    unlock(group);
    return true;
}

weft_status weft__group_attach(struct job_group *group, const struct completion *completion) {
    if (!lock_unfinished(group)) return WEFT_ERR_ORDER;
    bool taken = group->completion.fn != NULL;
    if (!taken) {
        group->completion = *completion;
        if (completion->next) group_add(completion->next);
    }
    unlock(group);
    return taken ? WEFT_ERR_BUSY : WEFT_OK;
}

static void complete(struct worker *worker, const struct completion *completion) {
    if (!completion->queued) {
        completion->fn(completion->arg);
        return;
    }
    struct job_group *next = completion->next;
    struct frame frame = {.job = {completion->fn, completion->arg, next, next}};
    // Nobody is left to hear of a failure, so without memory the job runs here.
    if (!weft__post(&worker->pool->foreground, frame.job)) call_job(worker, &frame);
    if (next) weft__group_finish(worker, next, 1, GROUP_JOB);
}

// Called with the lock and the last jobs. Fails, unlocking, if more have been submitted since.
static bool try_close(struct worker *worker, struct job_group *group, uint64_t state) {
    struct waiter *waiters = group->waiters;
    struct completion completion = group->completion;
    group->waiters = NULL;
    group->completion.fn = NULL;
    if (!atomic_compare_exchange_strong(&group->state, &state, 0)) {
        group->waiters = waiters;
        group->completion.fn = completion.fn;
        unlock(group);
        return false;
    }
    weft__waiters_wake(waiters);
    if (completion.fn) complete(worker, &completion);
    return true;
}

void weft__group_finish(struct worker *worker, struct job_group *group, uint64_t jobs,
                        uint64_t state) {
    for (;;) {
        if (state / GROUP_JOB != jobs || !(state & GROUP_WATCHED)) {
            if (atomic_compare_exchange_weak(&group->state, &state, state - jobs * GROUP_JOB))
                return;
        } else if (try_lock(group, &state)) {
            if (try_close(worker, group, state | GROUP_LOCKED)) return;
        }
    }
}

bool weft_group_done(const weft_group *group) {
    return !group || group_is_done((const struct job_group *)group);
}

static NOINLINE weft_status wait_slowly(weft_pool *pool, struct job_group *group) {
    if (!pool || !group) return weft__pool_refuse_null(pool, "weft_pool_wait", "pool and group");
    if (group_is_done(group)) return WEFT_OK;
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
    struct worker *worker = worker_in(pool);
    struct frame frame;
    if (LIKELY(worker && group && stack_has_room(worker) &&
               deque_pop(&worker->deque, group, &frame.job))) {
        int saved_errno = *worker->errno_address;
        if (UNLIKELY(frame.job.root != worker->frame->job.root))
            weft__job_inherit_root(worker, &frame.job);
        bool done = run_jobs(worker, &frame, group, TURNS);
        *worker->errno_address = saved_errno;
        if (LIKELY(done)) return WEFT_OK;
    }
    return wait_slowly(pool, group);
}
