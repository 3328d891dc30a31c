// Spinning and sleeping. With wake.c, it ensures that some thread will look for every queued job:
//
// - A pusher publishes its job, then looks for sleepers; a thread announces its sleep, then looks
//   for jobs. All of that is sequentially consistent, so at least one sees the other.
// - A push with no fence of its own sets `pushing` in place of publishing its job, which may appear
//   only after the look for sleepers. The look for jobs counts that flag as a job.
// - A pusher that sees a searcher wakes nobody. In return a searcher that stops wakes up to two
//   sleepers for the jobs that remain, which makes waking fan out.
//
// Lanes are counted separately, since they may take only certain jobs. The protocol is modelled in
// test/models/sleep.pml.
#include "jobs/sleep.h"

#include "jobs/fiber.h"
#include "jobs/report.h"
#include "jobs/steal.h"
#include "jobs/thread_group.h"
#include "jobs/waiter.h"
#include "jobs/wake.h"

enum {
    ROUNDS_PER_CLOCK_READ = 16,
    LONG_SLEEP_NS = 2000000,
    // How long every thread must have been blocked before the pool passes its limit on stacks.
    PASS_LIMIT_AFTER_NS = 10000000,
};

static void park(struct worker *worker, uint32_t ticket) {
    count_up(&worker->counters.sleeps, 1);
    uint64_t token = worker->profiled ? weft__pool_zone_begin(worker, WEFT_ZONE_SLEEP, 0) : 0;
    weft__park(&worker->parker, ticket);
    if (worker->profiled) weft__pool_zone_end(worker, token);
}

// Parks a thread that may depend on foreground jobs which it will not run. A pool of one worker has
// no thread to run them, so this starts one. Returns false if that was needed and failed.
static bool park_as_outside_sleeper(struct worker *worker, uint32_t ticket) {
    struct thread_group *threads = &worker->pool->foreground;
    atomic_fetch_add(&threads->sleep_counts, OUTSIDE_SLEEPER);
    // A push in progress does not show whether a lane may take its job.
    if (worker->is_lane) weft__thread_group_await_pushes(threads);
    bool has_work = worker->is_lane && weft__job_available(worker);
    bool served = has_work || atomic_load(&threads->started) ||
                  !weft__thread_group_queued(threads, 1) ||
                  weft__thread_group_start(threads, 1) == 0;
    if (served && !has_work) park(worker, ticket);
    atomic_fetch_sub(&threads->sleep_counts, OUTSIDE_SLEEPER);
    return served;
}

static void sleep_on_lane(struct worker *lane, uint32_t ticket) {
    struct thread_group *threads = lane->threads;
    const struct job_group *scope = lane->first_wait->scope;
    if (!scope && atomic_load(&threads->started)) {
        park(lane, ticket);
        return;
    }
    _Atomic(struct worker *) *slot = sleeping_lane_slot(threads, scope);
    atomic_store(&lane->scope, scope);
    if (scope) atomic_store(slot, lane);
    if (!park_as_outside_sleeper(lane, ticket)) lane->takes_any_job = true;
    atomic_compare_exchange_strong(slot, &lane, NULL);
}

static void sleep_as_thread(struct worker *worker, uint32_t ticket) {
    struct thread_group *threads = worker->threads;
    const struct thread_group *foreground = &worker->pool->foreground;
    atomic_fetch_add(&threads->sleep_counts, OWN_SLEEPER);
    atomic_fetch_or(&threads->asleep[worker->index / 64], UINT64_C(1) << worker->index % 64);
    if (worker->searching) atomic_fetch_sub(&threads->searching, 1);

    if (!weft__thread_group_queued(threads, 1) && !atomic_load(&worker->pool->stopping)) {
        if (threads == foreground || !worker->waits || atomic_load(&foreground->started)) {
            uint64_t parked_at = weft__os_now();
            park(worker, ticket);
            worker->slept_long = weft__os_now() - parked_at > LONG_SLEEP_NS;
        } else if (!park_as_outside_sleeper(worker, ticket)) {
            weft__os_nap();
        }
    }
    if (weft__sleeper_claim(threads, worker->index)) atomic_fetch_add(&threads->searching, 1);
    worker->searching = true;
}

static bool spin(struct worker *worker, struct idle_state *idle) {
    struct thread_group *threads = worker->threads;
    if (threads->spin_ns == 0) return false;
    // The count only spares sleepers a wake-up, so a pool with none does not pay for it.
    if (!worker->searching && !worker->is_lane && sleepers(threads)) {
        worker->searching = true;
        atomic_fetch_add(&threads->searching, 1);
    }
    cpu_relax();
    if (++idle->rounds % ROUNDS_PER_CLOCK_READ) return true;
    if (worker->pool->oversubscribed) weft__os_yield();
    uint64_t now = weft__os_now();
    if (!idle->deadline)
        idle->deadline = now + (worker->slept_long ? threads->short_spin_ns : threads->spin_ns);
    return now < idle->deadline;
}

void weft__worker_idle(struct worker *worker, struct waiter *waiter, struct idle_state *idle) {
    weft__worker_stop_awaiting_stack(worker);
    if (worker->is_lane && idle->rounds == 0 && weft__job_move_runnable_to_bottom(worker)) return;
    if (spin(worker, idle)) return;
    *idle = (struct idle_state){0};
    if (waiter) waiter_enlist(waiter);
    uint32_t ticket = weft__park_ticket(&worker->parker);
    if ((waiter && waiter->due) || worker->ready || atomic_load(&worker->inbox)) return;
    if (worker->is_lane) {
        sleep_on_lane(worker, ticket);
    } else {
        sleep_as_thread(worker, ticket);
    }
}

static void reserve_past_limit(struct worker *worker) {
    weft_pool *pool = worker->pool;
    bool mapped = weft__fiber_reserve(worker, true);
    if (!mapped) weft__os_nap();
    if (atomic_exchange(&pool->shortage_reported, true)) return;
    if (mapped) {
        weft__pool_fail(&pool->desc, WEFT_ERR_LIMIT,
                        "every thread was blocked for lack of a stack, so the pool went past "
                        ".max_stacks; raise it from %u",
                        pool->desc.max_stacks);
    } else {
        weft__pool_fail(&pool->desc, WEFT_ERR_NO_MEMORY,
                        "every thread is blocked until the system grants another stack; lower "
                        ".stack_size, or raise the process's limits on memory and mappings");
    }
}

void weft__worker_await_stack(struct worker *worker) {
    struct thread_group *threads = worker->threads;
    weft__worker_stop_searching(worker);
    uint64_t now = weft__os_now();
    if (!worker->awaits_stack_since) {
        worker->awaits_stack_since = now;
        if (!worker->is_lane) atomic_fetch_add(&threads->awaiting_stack, 1);
    }
    if (atomic_load(&threads->awaiting_stack) < atomic_load(&threads->started))
        worker->awaits_stack_since = now;
    if (now - worker->awaits_stack_since < PASS_LIMIT_AFTER_NS) {
        weft__os_nap();
    } else {
        reserve_past_limit(worker);
    }
}
