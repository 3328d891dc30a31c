// Starts, stops and walks a group's threads and lanes. Neither goes away before the pool does, so
// any thread may walk them at any time.
#include "jobs/thread_group.h"

#include "jobs/cpus.h"
#include "jobs/fiber.h"
#include "jobs/lane.h"

#include <errno.h>

bool weft__thread_group_init(struct thread_group *threads, weft_pool *pool, uint32_t size,
                             uint32_t lanes) {
    threads->pool = pool;
    threads->workers = weft__workers_allocate(threads, size);
    if (!threads->workers) return false;
    threads->size = size;
    for (uint32_t i = 0; i < size; i++) weft__worker_init(&threads->workers[i], threads, i);
    for (uint32_t i = 0; i < lanes; i++) {
        struct worker *lane = weft__lane_add(threads);
        if (!lane) return false;
        lane_release(lane);
    }
    return true;
}

struct worker *weft__thread_group_next(const struct thread_group *threads,
                                       const struct worker *worker) {
    if (!worker) return threads->workers;
    if (worker->index == threads->size) return worker->next_lane;
    if (worker->index + 1 < threads->size) return &threads->workers[worker->index + 1];
    return atomic_load(&threads->lanes);
}

// Each thread brings one stack of its own, so the limit never keeps a thread from starting.
static int start_thread(struct worker *worker) {
    weft_pool *pool = worker->pool;
    worker->inherits_pin = weft__this_thread_is_pinned();
    atomic_fetch_add(&pool->stack_limit, 1);
    int error = weft__fiber_reserve(worker, true)
                    ? pool->os_calls.start_thread(&worker->thread, pool->thread_main, worker)
                    : ENOMEM;
    if (error) {
        atomic_fetch_sub(&pool->stack_limit, 1);
        weft__fiber_trim(worker, 0);
    }
    return error;
}

int weft__thread_group_start(struct thread_group *threads, uint32_t count) {
    if (atomic_load(&threads->started) >= count) return 0;
    int error = 0;
    weft__os_lock(&threads->pool->thread_lock);
    for (uint32_t i = atomic_load(&threads->started); i < count && !error; i++) {
        error = start_thread(&threads->workers[i]);
        if (!error) atomic_store(&threads->started, i + 1);
    }
    weft__os_unlock(&threads->pool->thread_lock);
    return error;
}

void weft__thread_group_await_lanes(const struct thread_group *threads) {
    for (const struct worker *lane = atomic_load(&threads->lanes); lane; lane = lane->next_lane)
        while (atomic_load(&lane->leased)) weft__os_nap();
}

void weft__thread_group_stop(struct thread_group *threads) {
    uint32_t started = atomic_load(&threads->started);
    for (uint32_t i = 0; i < started; i++) weft__unpark(&threads->workers[i].parker);
    for (uint32_t i = 0; i < started; i++) weft__os_join_thread(threads->workers[i].thread);
}

void weft__thread_group_free(struct thread_group *threads) {
    if (!threads->workers) return;
    const weft_allocator *allocator = &threads->pool->desc.allocator;
    for (struct worker *worker = threads->workers, *next; worker; worker = next) {
        next = weft__thread_group_next(threads, worker);
        while (atomic_load(&worker->active_wakers)) weft__os_yield();
        WEFT_ASSERT(!worker->waits && !worker->ready);
        weft__fiber_trim(worker, 0);
        weft__deque_free(&worker->deque, allocator);
        if (worker->is_lane) allocator->release(allocator->user, worker, sizeof *worker);
    }
    allocator->release(allocator->user, threads->workers, threads->size * sizeof(struct worker));
}

uint64_t weft__thread_group_queued(const struct thread_group *threads, uint64_t enough) {
    uint64_t queued = 0;
    for (const struct worker *worker = NULL;
         queued < enough && (worker = weft__thread_group_next(threads, worker));) {
        // The flag first, since it is cleared after its job appears.
        queued += atomic_load(&worker->deque.pushing);
        queued += deque_size(&worker->deque);
    }
    return queued;
}

void weft__thread_group_await_pushes(const struct thread_group *threads) {
    for (const struct worker *worker = NULL; (worker = weft__thread_group_next(threads, worker));)
        while (atomic_load(&worker->deque.pushing)) weft__os_yield();
}
