// What a thread does next: resume a fiber, run a job, or idle. There is no scheduler fiber: a wait
// makes these choices on its own stack, and leaves it only for a fiber that has something to do.
// Only its own group's jobs run on top of a wait, so an unrelated job never blocks its return.
#include "jobs/worker.h"

#include "jobs/fiber.h"
#include "jobs/lane.h"
#include "jobs/ready.h"
#include "jobs/report.h"
#include "jobs/run.h"
#include "jobs/sleep.h"
#include "jobs/steal.h"
#include "jobs/thread_group.h"
#include "jobs/waiter.h"
#include "jobs/wake.h"

#include <errno.h>

enum { SPARE_FIBERS = 8 };

// Marks woken waits as due until it finds a fiber to resume, or `own`, the caller's wait.
static ALWAYS_INLINE struct fiber *next_fiber(struct worker *worker, const struct waiter *own) {
    if (RELAXED(&worker->inbox)) weft__inbox_drain(worker);
    if (worker->ready && ++worker->resumes % TURNS == 0 && weft__job_available(worker)) return NULL;
    while (worker->ready) {
        struct waiter *waiter = worker->ready;
        worker->ready = waiter->next;
        waiter->due = true;
        if (waiter == own) return NULL;
        if (waiter->suspended && waiter != worker->first_wait) return waiter->fiber;
    }
    // A lane returns to its caller only when it has no other wait left.
    const struct waiter *first = worker->first_wait;
    return first && first == worker->waits && first->due && first->suspended ? first->fiber : NULL;
}

static ALWAYS_INLINE void switch_to(struct worker *worker, struct fiber *fiber, bool in_wait) {
    struct fiber *running = worker->fiber;
    WEFT_ASSERT(fiber != running);
    WEFT_ASSERT(fiber == &worker->root || fiber->worker == worker);
    worker->fiber = fiber;
    worker->floor = fiber->floor;
    weft__context_switch(&running->context, &fiber->context, in_wait);
}

static struct fiber *assign_fiber(struct worker *worker, struct job job) {
    struct fiber *fiber = pop_spare(worker);
    fiber->worker = worker;
    fiber->first_job = job;
    return fiber;
}

static void run(struct worker *worker, struct frame *frame) {
    worker_end_search(worker);
    worker->resumes = 0;
    run_jobs(worker, frame, TURNS);
}

static bool take_in_turn(struct worker *worker, struct job *job) {
    bool others_first = !worker->is_lane && ++worker->takes % TURNS == 0;
    return (others_first && weft__job_steal(worker, NULL, job)) || weft__job_take(worker, job);
}

// Runs jobs from the base of a fiber, and returns the fiber that should run instead.
static struct fiber *run_from_base(struct worker *worker, struct job first_job) {
    struct frame frame = {.job = first_job};
    worker->frame = &worker->pool->no_frame;
    if (first_job.fn) run(worker, &frame);
    for (struct idle_state idle = {0};;) {
        struct fiber *fiber = next_fiber(worker, NULL);
        if (fiber) return fiber;
        if (take_in_turn(worker, &frame.job)) {
            run(worker, &frame);
            idle = (struct idle_state){0};
        } else if (RELAXED(&worker->pool->stopping)) {
            return &worker->root;
        } else {
            weft__worker_idle(worker, NULL, &idle);
        }
    }
}

// Each round may be on another thread, so this function must not touch thread-locals.
static void fiber_main(struct context *context) {
    struct fiber *self = (struct fiber *)context;
    // A new thread has the mode of the thread that started it, and a new ucontext that of its
    // maker.
    float_mode_ensure(&self->worker->env.default_mode);
    for (;;) {
        struct worker *worker = self->worker;
        struct fiber *next = run_from_base(worker, self->first_job);
        worker_end_search(worker);
        push_spare(worker, self);
        switch_to(worker, next, false);
    }
}

void weft__worker_init_fiber(struct context *context, void *stack, size_t size) {
    weft__context_init(context, stack, size, fiber_main);
}

static ALWAYS_INLINE void suspend(struct worker *worker, struct waiter *waiter,
                                  struct fiber *next) {
    worker_end_search(worker);
    waiter_enlist(waiter);
    if (waiter->due) make_ready(worker, waiter);
    count_up(&worker->counters.suspensions, 1);
    const struct frame *frame = worker->frame;
    uint64_t token = worker->profiled ? weft__pool_zone_begin(worker, WEFT_ZONE_WAIT, 0) : 0;
    waiter->suspended = true;
    switch_to(worker, next, true);
    worker->frame = frame;
    if (worker->profiled) weft__pool_zone_end(worker, token);
}

static void run_on_wait(struct worker *worker, const struct waiter *waiter, struct frame *frame) {
    run(worker, frame);
    // The job may have left jobs of other groups on top of those that the wait still needs.
    if (!group_is_done(waiter->group)) weft__job_bring_forward(worker, waiter->group);
}

// Returns false if there was nothing to do. A job is taken only with a stack to run it on.
static NOINLINE bool help(struct worker *worker, struct waiter *waiter) {
    const struct job_group *own = stack_has_room(worker) ? waiter->group : NULL;
    struct frame frame;
    if (own && deque_pop(&worker->deque, own, &frame.job)) {
        if (frame.job.root != worker->frame->job.root) weft__job_inherit_root(worker, &frame.job);
        run_on_wait(worker, waiter, &frame);
        return true;
    }
    if (!worker->spare && !weft__job_available(worker)) return false;
    if (weft__fiber_reserve(worker, false)) {
        if (!weft__job_take_for(worker, waiter->group, &frame.job)) return false;
    } else if (!own || !weft__job_take_needed(worker, own, &frame.job)) {
        weft__worker_await_stack(worker);
        return true;
    }
    // With no spare fiber, the job is one that the group needs, so it can run on top of the wait.
    if (!worker->spare || (own && frame.job.group == own)) {
        run_on_wait(worker, waiter, &frame);
    } else {
        suspend(worker, waiter, assign_fiber(worker, frame.job));
    }
    return true;
}

static void begin_wait(struct worker *worker, struct waiter *waiter) {
    WEFT_ASSERT(!waiter->group != !waiter->event);
    waiter->worker = worker;
    waiter->fiber = worker->fiber;
    waiter->older = worker->waits;
    if (waiter->older) waiter->older->newer = waiter;
    worker->waits = waiter;
}

static void end_wait(struct worker *worker, const struct waiter *waiter) {
    WEFT_ASSERT(worker == worker_in(worker->pool) && worker->fiber == waiter->fiber);
    if (waiter->older) waiter->older->newer = waiter->newer;
    *(waiter->newer ? &waiter->newer->older : &worker->waits) = waiter->older;
    worker_end_search(worker);
}

static void await(struct worker *worker, struct waiter *waiter, bool eager) {
    struct job_env env;
    env_save(&worker->env, &env);
    begin_wait(worker, waiter);
    if (eager) waiter_enlist(waiter);
    // A lane's first wait passes over other groups' jobs anyway.
    if (waiter->group && waiter != worker->first_wait)
        weft__job_bring_forward(worker, waiter->group);
    for (struct idle_state idle = {0}; !waiter_is_over(waiter);) {
        struct fiber *fiber = next_fiber(worker, waiter);
        if (fiber) {
            suspend(worker, waiter, fiber);
        } else if (waiter->due || help(worker, waiter)) {
            idle = (struct idle_state){0};
        } else {
            weft__worker_idle(worker, waiter, &idle);
        }
    }
    end_wait(worker, waiter);
    // A lane may lie unused for good, so it keeps just the one fiber that most waits need.
    weft__fiber_trim(worker, waiter == worker->first_wait ? 1 : SPARE_FIBERS);
    env_restore(&worker->env, &env);
}

// Nothing is known of the thread's own stack, so it counts as having no room.
static void bind_to_thread(struct worker *worker, struct worker **current) {
    worker->outer = *current;
    weft__thread_env_bind(&worker->env);
    worker->fiber = &worker->root;
    context_init_for_thread(&worker->root.context);
    worker->floor = worker->root.floor = UINTPTR_MAX;
    *current = worker;
}

void weft__worker_main(struct worker *worker) {
    bind_to_thread(worker, &weft__current);
    switch_to(worker, assign_fiber(worker, (struct job){0}), false);
    weft__current = NULL;
}

static NOINLINE void await_on_lane(weft_pool *pool, struct worker **current, struct waiter *waiter,
                                   bool eager) {
    int saved_errno = errno;
    struct worker *lane = lane_lease_last(&pool->foreground, current);
    while (!lane && !(lane = weft__lane_lease(&pool->foreground, false)) &&
           !waiter_is_over(waiter)) {
        weft__thread_group_start(&pool->foreground, 1);
        weft__os_nap();
    }
    if (lane) {
        bind_to_thread(lane, current);
        lane->first_wait = waiter;
        lane->takes_any_job = false;
        await(lane, waiter, eager);
        *current = lane->outer;
        lane_release(lane);
    }
    errno = saved_errno;
}

void weft__pool_await(weft_pool *pool, struct waiter *waiter, bool eager) {
    struct worker **current = pool->current_slot(), *worker = if_in_pool(*current, pool);
    if (worker) {
        await(worker, waiter, eager);
    } else {
        await_on_lane(pool, current, waiter, eager);
    }
}
