// Runs jobs on the current stack. Inline, because this is most of the cost of a fork and its join.
#ifndef WEFT_JOBS_RUN_H
#define WEFT_JOBS_RUN_H

#include "jobs/group.h"
#include "jobs/report.h"

// After this many jobs of one group, resumed fibers or local takes in a row, other work goes first.
enum { TURNS = 64 };

/// The stack's current position. The address of a local will not do, since AddressSanitizer may
/// keep locals elsewhere.
#define STACK_HERE() ((uintptr_t)__builtin_frame_address(0))

/// The slow half of finish_jobs, given a guess at the group's state. If the jobs were its last,
/// wakes its waiters and starts its completion.
void weft__finish_in_group(struct worker *worker, struct job_group *group, uint64_t jobs,
                           uint64_t state);

static ALWAYS_INLINE bool stack_has_room(const struct worker *worker) {
    return STACK_HERE() > worker->floor;
}

/// Calls the frame's job, and leaves it counted in its group.
static ALWAYS_INLINE void call_job(struct worker *worker, struct frame *frame) {
    const struct frame *outer = worker->frame;
    WEFT_ASSERT(env_is_default(&worker->env));
    frame->top = STACK_HERE();
    worker->frame = frame;
    count_up(&worker->counters.started, 1);
    if (UNLIKELY(worker->profiled)) {
        uint64_t token = weft__pool_zone_begin(worker, WEFT_ZONE_JOB, 0);
        frame->job.fn(frame->job.arg);
        weft__pool_zone_end(worker, token);
    } else {
        frame->job.fn(frame->job.arg);
    }
    float_mode_ensure(&worker->env.default_mode);
    WEFT_ASSERT(worker->frame == frame);
    worker->frame = outer;
}

/// Uncounts jobs that have run. True only if that left the group done.
static ALWAYS_INLINE bool finish_jobs(struct worker *worker, struct job_group *group,
                                      uint64_t jobs) {
    uint64_t state = jobs * GROUP_JOB;
    if (group && UNLIKELY(!atomic_compare_exchange_strong_explicit(
                     &group->state, &state, 0, memory_order_acq_rel, memory_order_relaxed))) {
        weft__finish_in_group(worker, group, jobs, state);
        return false;
    }
    count_up(&worker->counters.finished, jobs);
    return group != NULL;
}

/// Runs the frame's job and then those of its group at the bottom of the deque, `most` in all. They
/// are uncounted together, which delays nobody: the group needs the last of them anyway.
static ALWAYS_INLINE bool run_jobs(struct worker *worker, struct frame *frame,
                                   struct job_group *group, uint64_t most) {
    uint64_t jobs = 0;
    do call_job(worker, frame);
    while (++jobs < most && group && deque_pop(&worker->deque, group, &frame->job));
    return finish_jobs(worker, group, jobs);
}

#endif
