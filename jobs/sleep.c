// Spinning, sleeping and waking. While a job is queued, some thread is bound to look for it:
//
// - A pusher publishes its job, then looks for sleepers; a thread announces its sleep, then looks
//   for jobs. All of that is sequentially consistent, so at least one sees the other.
// - A pusher that sees a searcher wakes nobody. In return a searcher that stops wakes up to two
//   sleepers for the jobs that remain, which makes waking fan out.
//
// Guests sleep apart, since they may not take just any job. Modelled in test/models/sleep.pml.
#include "jobs/pool.h"

enum {
    FAN_OUT = 2,
    ROUNDS_PER_CLOCK_READ = 16,
    LONG_SLEEP_NS = 2000000,
    // How long every thread must have been blocked before the limit on stacks gives way.
    PASS_LIMIT_AFTER_NS = 10000000,
};

static uint32_t sleepers(const struct thread_group *threads) {
    return atomic_load(&threads->sleep_counts) % OUTSIDE_SLEEPER;
}

// Whoever clears a thread's bit uncounts it, and has counted it as searching.
static bool claim(struct thread_group *threads, uint32_t index) {
    uint64_t bit = UINT64_C(1) << index % 64;
    if (!(atomic_fetch_and(&threads->asleep[index / 64], ~bit) & bit)) return false;
    atomic_fetch_sub(&threads->sleep_counts, OWN_SLEEPER);
    return true;
}

// The lowest, so that a light load keeps to the same few threads and their warm caches.
static bool find_sleeper(const struct thread_group *threads, uint32_t *index) {
    for (uint32_t word = 0; word * 64 < threads->size; word++) {
        uint64_t bits = atomic_load(&threads->asleep[word]);
        if (!bits) continue;
        *index = word * 64 + (uint32_t)__builtin_ctzll(bits);
        return true;
    }
    return false;
}

static void wake_one(struct thread_group *threads) {
    // A pusher may trust the count raised here, so look again after lowering it.
    for (uint32_t index; find_sleeper(threads, &index);) {
        atomic_fetch_add(&threads->searching, 1);
        if (claim(threads, index)) {
            weft__unpark(&threads->workers[index].parker);
            return;
        }
        atomic_fetch_sub(&threads->searching, 1);
    }
}

static _Atomic(struct worker *) *sleeping_lane_slot(struct thread_group *threads,
                                                    const struct job_group *scope) {
    return &threads->sleeping_lanes[((uintptr_t)scope * UINT64_C(0x9E3779B97F4A7C15) >> 32) %
                                    SLEEPING_LANE_SLOTS];
}

static void unpark_all(const struct thread_group *threads) {
    for (struct worker *worker = NULL; (worker = weft__thread_group_next(threads, worker));)
        weft__unpark(&worker->parker);
}

static void wake_outside_sleepers(struct thread_group *threads, const struct job_group *root) {
    _Atomic(struct worker *) *slot = sleeping_lane_slot(threads, root);
    struct worker *lane = root ? atomic_load(slot) : NULL;
    if (lane && atomic_load(&lane->scope) == root) {
        if (atomic_compare_exchange_strong(slot, &lane, NULL)) weft__unpark(&lane->parker);
    }
    // A sleeping outsider may depend on this job. With no thread to run it, they must see to it.
    if (weft__thread_group_start(threads, 1) != 0) {
        unpark_all(threads);
        unpark_all(&threads->pool->background);
    }
}

void weft__wake_for_job(struct thread_group *threads, const struct job_group *root) {
    if (sleepers(threads) && atomic_load(&threads->searching) == 0) wake_one(threads);
    if (atomic_load(&threads->sleep_counts) >= OUTSIDE_SLEEPER)
        wake_outside_sleepers(threads, root);
}

static void stop_searching(struct worker *worker) {
    if (!worker->searching) return;
    struct thread_group *threads = worker->threads;
    worker->searching = false;
    uint64_t others = atomic_fetch_sub(&threads->searching, 1) - 1;
    if (!sleepers(threads)) return;
    uint64_t queued = weft__thread_group_queued(threads, others + FAN_OUT);
    for (uint64_t woken = 0; woken < FAN_OUT && others + woken < queued; woken++) wake_one(threads);
}

static void stop_awaiting_stack(struct worker *worker) {
    if (worker->awaits_stack_since && !worker->is_lane)
        atomic_fetch_sub(&worker->threads->awaiting_stack, 1);
    worker->awaits_stack_since = 0;
}

void weft__worker_end_search(struct worker *worker) {
    stop_searching(worker);
    stop_awaiting_stack(worker);
}

static void park(struct worker *worker, uint32_t ticket) {
    count_up(&worker->counters.sleeps, 1);
    uint64_t token = worker->profiled ? weft__pool_zone_begin(worker, WEFT_ZONE_SLEEP, 0) : 0;
    weft__park(&worker->parker, ticket);
    if (worker->profiled) weft__pool_zone_end(worker, token);
}

// For a thread that may be waiting on foreground jobs which it will not run. A pool of one worker
// has no thread to run them, and starts one. False if that was needed and failed.
static bool park_as_outside_sleeper(struct worker *worker, uint32_t ticket) {
    struct thread_group *threads = &worker->pool->foreground;
    atomic_fetch_add(&threads->sleep_counts, OUTSIDE_SLEEPER);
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
    if (claim(threads, worker->index)) atomic_fetch_add(&threads->searching, 1);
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
    stop_awaiting_stack(worker);
    if (worker->is_lane && idle->rounds == 0 && weft__job_move_runnable_to_bottom(worker)) return;
    if (spin(worker, idle)) return;
    *idle = (struct idle_state){0};
    if (waiter) weft__waiter_enlist(waiter);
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
    stop_searching(worker);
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
