// Runs jobs on the current stack. Inline, because this is most of the cost of a fork and its join.
#ifndef WEFT_JOBS_RUN_H
#define WEFT_JOBS_RUN_H

#include "jobs/group.h"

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

/// Calls a job inside a profiler zone.
void weft__call_profiled(const struct worker *worker, weft_job_fn *fn, void *arg);

/// Makes the frame the worker's current one, and returns the one before.
static ALWAYS_INLINE const struct frame *enter_frame(struct worker *worker, struct frame *frame) {
    const struct frame *outer = worker->frame;
    frame->top = STACK_HERE();
    worker->frame = frame;
    return outer;
}

/// Calls a job in the current frame, of which only the group and the root need be set.
static ALWAYS_INLINE void call_in_frame(struct worker *worker, weft_job_fn *fn, void *arg,
                                        bool profiled) {
    WEFT_ASSERT(env_is_default(&worker->env));
    count_up(&worker->counters.started, 1);
    if (profiled) {
        weft__call_profiled(worker, fn, arg);
    } else {
        fn(arg);
    }
    float_mode_ensure(&worker->env.default_mode);
}

/// Calls the frame's job, and leaves it counted in its group.
static ALWAYS_INLINE void call_job(struct worker *worker, struct frame *frame) {
    const struct frame *outer = enter_frame(worker, frame);
    call_in_frame(worker, frame->job.fn, frame->job.arg, UNLIKELY(worker->profiled));
    WEFT_ASSERT(worker->frame == frame);
    worker->frame = outer;
}

/// Calls up to `most` of the group's jobs from the bottom of the deque, in the current frame, and
/// returns how many. They stay counted in the group.
static ALWAYS_INLINE uint64_t call_siblings(struct worker *worker, struct frame *frame,
                                            const struct job_group *group, uint64_t most,
                                            bool profiled) {
    uint64_t jobs = 0;
    for (const struct deque_slot *slot;
         jobs < most && (slot = deque_pop_slot(&worker->deque, group)); jobs++) {
        frame->job.root = RELAXED(&slot->root);
        call_in_frame(worker, RELAXED(&slot->fn), RELAXED(&slot->arg), profiled);
    }
    return jobs;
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

/// Runs the frame's job and then more of its group, `most` in all. They are uncounted together,
/// which delays nobody: the group needs the last of them anyway.
static ALWAYS_INLINE void run_jobs(struct worker *worker, struct frame *frame, uint64_t most) {
    struct job_group *group = frame->job.group;
    const bool profiled = UNLIKELY(worker->profiled);
    const struct frame *outer = enter_frame(worker, frame);
    call_in_frame(worker, frame->job.fn, frame->job.arg, profiled);
    const uint64_t jobs = 1 + (group ? call_siblings(worker, frame, group, most - 1, profiled) : 0);
    WEFT_ASSERT(worker->frame == frame);
    worker->frame = outer;
    finish_jobs(worker, group, jobs);
}

#endif
