// The rarer parts of running a job: its profiler zone, and the end of a group that is watched.
#include "jobs/run.h"

#include "jobs/push.h"
#include "jobs/ready.h"
#include "jobs/report.h"

void weft__call_profiled(const struct worker *worker, weft_job_fn *fn, void *arg) {
    uint64_t token = weft__pool_zone_begin(worker, WEFT_ZONE_JOB, 0);
    fn(arg);
    weft__pool_zone_end(worker, token);
}

static void complete(struct worker *worker, const struct completion *completion) {
    if (!completion->queued) {
        completion->fn(completion->arg);
        float_mode_ensure(&worker->env.default_mode);
        return;
    }
    struct job_group *next = completion->next;
    struct frame frame = {.job = {completion->fn, completion->arg, next, next}};
    // No caller is left to get an error, so without memory the job runs here.
    if (!weft__post(&worker->pool->foreground, frame.job)) call_job(worker, &frame);
    // The completion has counted in `next` since it was attached.
    struct watchers watchers;
    if (!next || !weft__group_finish(next, 1, GROUP_JOB, &watchers)) return;
    weft__waiters_wake(watchers.waiters);
    if (watchers.completion.fn) complete(worker, &watchers.completion);
}

void weft__finish_in_group(struct worker *worker, struct job_group *group, uint64_t jobs,
                           uint64_t state) {
    struct watchers watchers;
    if (!weft__group_finish(group, jobs, state, &watchers)) {
        count_up(&worker->counters.finished, jobs);
    } else if (!watchers.completion.fn) {
        // Counted first, so that a waiter that forks as soon as it wakes finds the pool idle.
        count_up(&worker->counters.finished, jobs);
        weft__waiters_wake(watchers.waiters);
    } else {
        weft__waiters_wake(watchers.waiters);
        complete(worker, &watchers.completion);
        count_up(&worker->counters.finished, jobs);
    }
}
