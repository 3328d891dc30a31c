// The public calls that queue a job, or attach one to the end of a group.
#include "jobs/submit.h"

#include "jobs/fork.h"
#include "jobs/push.h"
#include "jobs/report.h"
#include "jobs/run.h"
#include "jobs/thread_group.h"

#ifdef WEFT_ASAN
#include <sanitizer/asan_interface.h>
#endif

static weft_status queue_status(const weft_pool *pool, bool queued) {
    if (queued) return WEFT_OK;
    return weft__pool_fail(&pool->desc, WEFT_ERR_NO_MEMORY,
                           "the allocator refused to grow a job queue, and the job was not queued; "
                           "run it directly, or wait for earlier jobs first");
}

static ALWAYS_INLINE bool is_local(const struct frame *frame, const struct job_group *group) {
#ifdef WEFT_ASAN
    // AddressSanitizer may keep locals on a fake stack, but knows where their real frame is.
    void *real = __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)group, 0, 0);
    if (real) return (uintptr_t)real < frame->top;
#endif
    return LIKELY((uintptr_t)group > STACK_HERE()) && LIKELY((uintptr_t)group < frame->top);
}

// A job cannot end before a group among its locals has, nor can its own group before its siblings.
// So whoever waits for the running job's root is waiting for such a group's jobs too. In a tick,
// every group is taken to be one that the tick waits for, so that the ticking thread helps with it.
static ALWAYS_INLINE const struct job_group *root_for(const struct worker *worker,
                                                      const struct job_group *group) {
    const struct frame *frame = worker->frame;
    const struct job_group *root = frame->job.root;
    if (LIKELY(is_local(frame, group))) return root;
    return group == frame->job.group || root_is_in_tick(root) ? root : group;
}

bool weft__pool_try_submit(weft_pool *pool, weft_group *opaque, weft_job_fn *fn, void *arg) {
    struct job_group *group = (struct job_group *)opaque;
    struct worker *worker = worker_in(pool);
    if (worker) return grow_and_push(worker, (struct job){fn, arg, group, root_for(worker, group)});
    return pool_is_usable(pool) &&
           push_on_lane(&pool->foreground, false, (struct job){fn, arg, group, group});
}

static NOINLINE weft_status submit_slowly(weft_pool *pool, weft_group *group, weft_job_fn *fn,
                                          void *arg) {
    if (!pool || !group || !fn)
        return weft__pool_refuse_null(pool, "weft_pool_submit", "pool, group and job");
    if (!pool_is_usable(pool)) return weft__fork_refuse(pool);
    return queue_status(pool, weft__pool_try_submit(pool, group, fn, arg));
}

// Handles an outside thread that has a lane with room, and leaves all else to submit_slowly.
static NOINLINE weft_status submit_from_outside(weft_pool *pool, weft_group *opaque,
                                                weft_job_fn *fn, void *arg) {
    struct job_group *group = (struct job_group *)opaque;
    if (UNLIKELY(!pool || !group || !fn || pool->current_slot != weft__current_slot ||
                 !pool_is_in_its_process(pool)))
        return submit_slowly(pool, opaque, fn, arg);
    struct worker *lane = lane_lease_last(&pool->foreground, &weft__current);
    if (UNLIKELY(!lane)) return submit_slowly(pool, opaque, fn, arg);
    const bool pushed = try_push(lane, (struct job){fn, arg, group, group});
    lane_release(lane);
    return LIKELY(pushed) ? WEFT_OK : submit_slowly(pool, opaque, fn, arg);
}

// Never inlined, since its frame marks where the locals of its caller end.
NOINLINE weft_status weft_pool_submit(weft_pool *pool, weft_group *opaque, weft_job_fn *job,
                                      void *arg) {
    struct job_group *group = (struct job_group *)opaque;
    struct worker *worker = worker_in_own(pool);
    if (!worker) return submit_from_outside(pool, opaque, job, arg);
    if (UNLIKELY(!group || !job)) return submit_slowly(pool, opaque, job, arg);
    if (LIKELY(try_push(worker, (struct job){job, arg, group, root_for(worker, group)})))
        return WEFT_OK;
    return submit_slowly(worker->pool, opaque, job, arg);
}

// Tries to start `wanted` threads, and succeeds if at least one runs.
static weft_status need_thread(struct thread_group *threads, uint32_t wanted) {
    int error = weft__thread_group_start(threads, wanted);
    if (!error || atomic_load(&threads->started)) return WEFT_OK;
    return weft__pool_fail_to_start(&threads->pool->desc, error);
}

static weft_status post_to_threads(struct thread_group *threads, weft_group *opaque,
                                   weft_job_fn *fn, void *arg) {
    struct job_group *group = (struct job_group *)opaque;
    if (!pool_is_usable(threads->pool)) return weft__fork_refuse(threads->pool);
    weft_status status = need_thread(threads, threads->size);
    if (status != WEFT_OK) return status;
    return queue_status(threads->pool, weft__post(threads, (struct job){fn, arg, group, group}));
}

weft_status weft_pool_detach(weft_pool *pool, weft_group *group, weft_job_fn *job, void *arg) {
    if (!pool || !job) return weft__pool_refuse_null(pool, "weft_pool_detach", "pool and job");
    return post_to_threads(&pool->foreground, group, job, arg);
}

weft_status weft_pool_background(weft_pool *pool, weft_group *group, weft_job_fn *job, void *arg) {
    if (!pool || !job) return weft__pool_refuse_null(pool, "weft_pool_background", "pool and job");
    return post_to_threads(&pool->background, group, job, arg);
}

static weft_status on_completion(weft_pool *pool, struct job_group *group,
                                 const struct completion *completion) {
    if (!pool_is_usable(pool)) return weft__fork_refuse(pool);
    weft_status status = need_thread(&pool->foreground, 1);
    if (status != WEFT_OK) return status;
    status = weft__group_attach(group, completion);
    if (status == WEFT_OK) return WEFT_OK;
    if (status == WEFT_ERR_BUSY)
        return weft__pool_fail(&pool->desc, status,
                               "the group already has a completion; let that one start the rest");
    if (!completion->queued) {
        completion->fn(completion->arg);
        return WEFT_OK;
    }
    struct job job = {completion->fn, completion->arg, completion->next, completion->next};
    return queue_status(pool, weft__post(&pool->foreground, job));
}

weft_status weft_pool_then(weft_pool *pool, weft_group *group, weft_group *next, weft_job_fn *job,
                           void *arg) {
    if (!pool || !group || !job)
        return weft__pool_refuse_null(pool, "weft_pool_then", "pool, group and job");
    if (group == next)
        return weft__pool_fail(&pool->desc, WEFT_ERR_CYCLE,
                               "a completion cannot count in the group that it follows; give "
                               "weft_pool_then another group as `next`, or NULL");
    return on_completion(pool, (struct job_group *)group,
                         &(struct completion){job, arg, (struct job_group *)next, true});
}

weft_status weft_pool_notify(weft_pool *pool, weft_group *group, weft_job_fn *callback, void *arg) {
    if (!pool || !group || !callback)
        return weft__pool_refuse_null(pool, "weft_pool_notify", "pool, group and callback");
    return on_completion(pool, (struct job_group *)group,
                         &(struct completion){callback, arg, NULL, false});
}
