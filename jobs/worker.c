// What a thread does next: resume a fiber, run a job, or idle. There is no scheduler fiber: a wait
// makes these choices on its own stack, and leaves it only for a fiber that has something to do.
// Only its own group's jobs run on top of a wait, so no job can bury a wait that does not need it.
#include "jobs/run.h"

#include <errno.h>

enum { SPARE_FIBERS = 8 };

_Thread_local Worker *weft__current;
const Frame weft__no_frame = {0};

static void make_ready(Worker *worker, Waiter *waiter) {
    waiter->next = NULL;
    if (worker->ready) {
        worker->ready_last->next = waiter;
    } else {
        worker->ready = waiter;
    }
    worker->ready_last = waiter;
}

static void send(Worker *worker, Waiter *waiter) {
    // Once the waiter is in the inbox its pool may be destroyed, which waits for visitors.
    atomic_fetch_add(&worker->visitors, 1);
    waiter->next = RELAXED(&worker->inbox);
    while (!atomic_compare_exchange_weak(&worker->inbox, &waiter->next, waiter)) continue;
    weft__unpark(&worker->parker);
    atomic_fetch_sub(&worker->visitors, 1);
}

// Lists grow at the front; this puts the oldest first.
static Waiter *reversed(Waiter *list) {
    Waiter *result = NULL;
    for (Waiter *next; list; list = next) {
        next = list->next;
        list->next = result;
        result = list;
    }
    return result;
}

void weft__waiters_wake(Waiter *list) {
    for (Waiter *waiter = reversed(list), *next; waiter; waiter = next) {
        next = waiter->next;
        if (waiter->worker == weft__current) {
            make_ready(waiter->worker, waiter);
        } else {
            send(waiter->worker, waiter);
        }
    }
}

void weft__waiter_enlist(Waiter *waiter) {
    if (waiter->enlisted) return;
    waiter->enlisted = true;
    waiter->due = waiter->group ? !weft__group_enlist(waiter->group, waiter)
                                : !weft__event_enlist(waiter->event, waiter);
}

static void open_inbox(Worker *worker) {
    for (Waiter *waiter = reversed(atomic_exchange(&worker->inbox, NULL)), *next; waiter;
         waiter = next) {
        next = waiter->next;
        make_ready(worker, waiter);
    }
}

// Marks woken waits as due until it finds a fiber to resume, or `own`, the caller's wait.
static ALWAYS_INLINE Fiber *next_fiber(Worker *worker, const Waiter *own) {
    if (RELAXED(&worker->inbox)) open_inbox(worker);
    if (worker->ready && ++worker->resumes % TURNS == 0 && weft__job_in_sight(worker)) return NULL;
    while (worker->ready) {
        Waiter *waiter = worker->ready;
        worker->ready = waiter->next;
        waiter->due = true;
        if (waiter == own) return NULL;
        if (waiter->suspended && waiter != worker->first_wait) return waiter->fiber;
    }
    // A guest goes home only when it has no other wait left.
    const Waiter *first = worker->first_wait;
    return first && first == worker->waits && first->due && first->suspended ? first->fiber : NULL;
}

static ALWAYS_INLINE void switch_to(Worker *worker, Fiber *fiber) {
    Fiber *running = worker->fiber;
    worker->fiber = fiber;
    worker->floor = fiber->floor;
    weft__context_switch(&running->context, &fiber->context);
}

static Fiber *launch(Worker *worker, Job job) {
    Fiber *fiber = pop_spare(worker);
    fiber->worker = worker;
    fiber->first_job = job;
    return fiber;
}

static void run(Worker *worker, Frame *frame) {
    worker_settle(worker);
    worker->resumes = 0;
    run_jobs(worker, frame, frame->job.group, TURNS);
}

static bool take_in_turn(Worker *worker, Job *job) {
    bool others_first = !worker->is_lane && ++worker->takes % TURNS == 0;
    return (others_first && weft__job_steal(worker, NULL, job)) || weft__job_take(worker, job);
}

// Runs jobs from the base of a fiber, and returns the fiber that should run instead.
static Fiber *serve(Worker *worker, Job first_job) {
    Frame frame = {.job = first_job};
    worker->frame = &weft__no_frame;
    if (first_job.fn) run(worker, &frame);
    for (Idle idle = {0};;) {
        Fiber *fiber = next_fiber(worker, NULL);
        if (fiber) return fiber;
        if (take_in_turn(worker, &frame.job)) {
            run(worker, &frame);
            idle = (Idle){0};
        } else if (RELAXED(&worker->pool->stopping)) {
            return &worker->root;
        } else {
            weft__worker_idle(worker, NULL, &idle);
        }
    }
}

// Each round may be on another thread, so this function must not touch thread-locals.
void weft__fiber_main(Context *context) {
    Fiber *self = (Fiber *)context;
    for (;;) {
        Worker *worker = self->worker;
        Fiber *next = serve(worker, self->first_job);
        worker_settle(worker);
        push_spare(worker, self);
        switch_to(worker, next);
    }
}

static ALWAYS_INLINE void suspend(Worker *worker, Waiter *waiter, Fiber *next) {
    worker_settle(worker);
    weft__waiter_enlist(waiter);
    if (waiter->due) make_ready(worker, waiter);
    count_up(&worker->counters.suspensions, 1);
    const Frame *frame = worker->frame;
    uint64_t token = worker->profiled ? weft__pool_zone_begin(worker, WEFT_ZONE_WAIT, 0) : 0;
    waiter->suspended = true;
    switch_to(worker, next);
    worker->frame = frame;
    if (worker->profiled) weft__pool_zone_end(worker, token);
}

// Returns false if there was nothing to do. A job is taken only with a stack to run it on.
static NOINLINE bool help(Worker *worker, Waiter *waiter) {
    const Group *own = stack_has_room(worker) ? waiter->group : NULL;
    Frame frame;
    if (own && deque_pop(&worker->deque, own, &frame.job)) {
        run(worker, &frame);
        return true;
    }
    if (!worker->spare && !weft__job_in_sight(worker)) return false;
    if (weft__fiber_reserve(worker, false)) {
        if (!weft__job_take(worker, &frame.job)) return false;
    } else if (!own || !weft__job_dig(worker, own, &frame.job)) {
        weft__worker_starve(worker);
        return true;
    }
    // Digging finds only what the group needs, which can therefore run on top of its wait.
    if (!worker->spare || (own && frame.job.group == own)) {
        run(worker, &frame);
    } else {
        suspend(worker, waiter, launch(worker, frame.job));
    }
    return true;
}

static bool is_over(const Waiter *waiter) {
    if (waiter->enlisted) return waiter->due;
    return waiter->group ? group_is_done(waiter->group) : event_is_set(waiter->event);
}

static void begin_wait(Worker *worker, Waiter *waiter) {
    waiter->worker = worker;
    waiter->fiber = worker->fiber;
    waiter->older = worker->waits;
    if (waiter->older) waiter->older->newer = waiter;
    worker->waits = waiter;
}

static void end_wait(Worker *worker, const Waiter *waiter) {
    if (waiter->older) waiter->older->newer = waiter->newer;
    *(waiter->newer ? &waiter->newer->older : &worker->waits) = waiter->older;
    worker_settle(worker);
}

static void await(Worker *worker, Waiter *waiter, bool eager) {
    int saved_errno = *worker->errno_address;
    begin_wait(worker, waiter);
    if (eager) weft__waiter_enlist(waiter);
    for (Idle idle = {0}; !is_over(waiter);) {
        Fiber *fiber = next_fiber(worker, waiter);
        if (fiber) {
            suspend(worker, waiter, fiber);
        } else if (waiter->due || help(worker, waiter)) {
            idle = (Idle){0};
        } else {
            weft__worker_idle(worker, waiter, &idle);
        }
    }
    end_wait(worker, waiter);
    // A lane may lie unused for good, so it keeps just the one fiber that most visits need.
    weft__fiber_trim(worker, waiter == worker->first_wait ? 1 : SPARE_FIBERS);
    *worker->errno_address = saved_errno;
}

// Nothing is known of the thread's own stack, so it counts as having no room.
static void become(Worker *worker) {
    worker->outer = weft__current;
    worker->errno_address = &errno;
    worker->fiber = &worker->root;
    worker->floor = worker->root.floor = UINTPTR_MAX;
    weft__current = worker;
}

void weft__worker_main(Worker *worker) {
    become(worker);
    switch_to(worker, launch(worker, (Job){0}));
    weft__current = NULL;
}

static NOINLINE void visit(weft_pool *pool, Waiter *waiter, bool eager) {
    int saved_errno = errno;
    Worker *guest;
    while (!(guest = weft__lane_lease(&pool->foreground, false)) && !is_over(waiter)) {
        weft__crew_start(&pool->foreground, 1);
        weft__os_nap();
    }
    if (guest) {
        become(guest);
        guest->first_wait = waiter;
        guest->takes_any_job = false;
        await(guest, waiter, eager);
        weft__current = guest->outer;
        lane_release(guest);
    }
    errno = saved_errno;
}

void weft__pool_await(weft_pool *pool, Waiter *waiter, bool eager) {
    Worker *worker = worker_in(pool);
    if (worker) {
        await(worker, waiter, eager);
    } else {
        visit(pool, waiter, eager);
    }
}
