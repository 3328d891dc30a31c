// A forked child has a copy of the pool but none of its threads. If those threads were idle, the
// child's first call starts new ones. Otherwise their jobs can never end, so the pool refuses
// calls.
#include "jobs/fork.h"

#include "jobs/fiber.h"
#include "jobs/report.h"
#include "jobs/stats.h"
#include "jobs/thread_group.h"

// Written only in a new child, while it has one thread.
static uint32_t fork_count;

static void enter_child(void) {
    fork_count += FORK_STEP;
    weft__current = NULL;
}

bool weft__fork_watch(weft_pool *pool) {
    pool->fork_count = &fork_count;
    atomic_init(&pool->fork_state, fork_count);
    return weft__os_on_fork(enter_child);
}

static bool is_held(os_lock *lock) {
    if (!weft__os_try_lock(lock)) return true;
    weft__os_unlock(lock);
    return false;
}

// An executor's task may still be returning after its tick, and nothing waits for that.
static bool runs_a_task(const struct worker *worker) {
    return !worker->frame->job.group && root_is_in_tick(worker->frame->job.root);
}

// Tells whether no call was in progress at the fork, and every unfinished job was still queued.
static bool lost_nothing(weft_pool *pool) {
    const struct thread_group *both[] = {&pool->foreground, &pool->background};
    uint64_t accounted = 0;
    for (size_t i = 0; i < sizeof both / sizeof *both; i++) {
        for (const struct worker *worker = NULL;
             (worker = weft__thread_group_next(both[i], worker));) {
            if (worker->waits || RELAXED(&worker->leased)) return false;
            accounted += deque_size(&worker->deque) + (!worker->is_lane && runs_a_task(worker));
        }
    }
    return accounted == weft__pool_unfinished(pool) && !is_held(&pool->thread_lock) &&
           !is_held(&pool->fiber_lock);
}

// Keeps the deque and the counters. The thread's stacks stay mapped, because a queued job's
// argument may lie on one of them.
static void forget_thread(struct worker *worker) {
    count_up(&worker->counters.finished, runs_a_task(worker));
    // A pop that found the deque empty may not have put the bottom back.
    if (deque_size(&worker->deque) == 0)
        atomic_store(&worker->deque.bottom, atomic_load(&worker->deque.top));
    atomic_store(&worker->deque.pushing, false);
    worker->frame = &worker->pool->no_frame;
    worker->root = (struct fiber){0};
    worker->spare = NULL;
    worker->spare_count = 0;
    worker->searching = false;
    worker->awaits_stack_since = 0;
}

// Returns how many threads the group had.
static uint32_t forget_threads(struct thread_group *threads) {
    for (struct worker *worker = NULL; (worker = weft__thread_group_next(threads, worker));) {
        atomic_store(&worker->active_wakers, 0);
        if (!worker->is_lane) forget_thread(worker);
    }
    for (size_t i = 0; i < sizeof threads->asleep / sizeof *threads->asleep; i++)
        atomic_store(&threads->asleep[i], 0);
    atomic_store(&threads->sleep_counts, 0);
    atomic_store(&threads->searching, 0);
    atomic_store(&threads->awaiting_stack, 0);
    return atomic_exchange(&threads->started, 0);
}

// One thread is enough to run what is queued.
static bool restart_threads(struct thread_group *threads, uint32_t count) {
    return weft__thread_group_start(threads, count) == 0 || atomic_load(&threads->started);
}

static bool restart(weft_pool *pool) {
    const uint32_t foreground = forget_threads(&pool->foreground);
    const uint32_t background = forget_threads(&pool->background);
    atomic_store(&pool->stack_limit, pool->desc.max_stacks);
    weft__fiber_recount(pool);
    return restart_threads(&pool->foreground, foreground) &&
           restart_threads(&pool->background, background);
}

bool weft__fork_recover(weft_pool *pool) {
    const uint32_t count = *pool->fork_count;
    for (;;) {
        uint32_t state = atomic_load(&pool->fork_state);
        if (state == count + FORK_USABLE) return true;
        if (state == count + FORK_REFUSED) return false;
        if (state == count + FORK_RESTARTING) {
            weft__os_yield();
        } else if (atomic_compare_exchange_strong(&pool->fork_state, &state,
                                                  count + FORK_RESTARTING)) {
            const bool usable =
                state % FORK_STEP == FORK_USABLE && lost_nothing(pool) && restart(pool);
            atomic_store(&pool->fork_state, count + (usable ? FORK_USABLE : FORK_REFUSED));
        }
    }
}

weft_status weft__fork_refuse(const weft_pool *pool) {
    return weft__pool_fail(
        &pool->desc, WEFT_ERR_ORDER,
        "the pool cannot be used after this fork, as it had jobs in progress or its threads cannot "
        "start again; create a new pool in the child, or fork while the pool is idle");
}
