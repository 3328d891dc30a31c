// A crew's threads and lanes. Neither goes away before the pool does, so any thread may walk them
// at any time.
#include "jobs/pool.h"

#include <errno.h>
#include <string.h>

static void init_worker(struct worker *worker, struct thread_group *threads, uint32_t index) {
    memset(worker, 0, offsetof(struct worker, first_slots));
    weft__deque_init(&worker->deque, worker->first_slots);
    worker->index = index;
    worker->pool = threads->pool;
    worker->threads = threads;
    worker->frame = &weft__no_frame;
    worker->profiled = threads->pool->desc.profiler.begin != NULL;
    worker->is_lane = index == threads->size;
    worker->takes_any_job = true;
}

static struct worker *allocate_workers(const struct thread_group *threads, uint32_t count) {
    const weft_allocator *allocator = &threads->pool->desc.allocator;
    return allocator->allocate(allocator->user, count * sizeof(struct worker),
                               _Alignof(struct worker));
}

// Returns the new lane leased.
static struct worker *add_lane(struct thread_group *threads) {
    struct worker *lane = allocate_workers(threads, 1);
    if (!lane) return NULL;
    init_worker(lane, threads, threads->size);
    atomic_init(&lane->leased, true);
    struct worker *head = atomic_load(&threads->lanes);
    do lane->next_lane = head;
    while (!atomic_compare_exchange_weak(&threads->lanes, &head, lane));
    return lane;
}

bool weft__thread_group_init(struct thread_group *threads, weft_pool *pool, uint32_t size,
                             uint32_t lanes) {
    threads->pool = pool;
    threads->workers = allocate_workers(threads, size);
    if (!threads->workers) return false;
    threads->size = size;
    for (uint32_t i = 0; i < size; i++) init_worker(&threads->workers[i], threads, i);
    for (uint32_t i = 0; i < lanes; i++) {
        struct worker *lane = add_lane(threads);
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

static struct worker *lease_empty(const struct thread_group *threads) {
    for (struct worker *lane = atomic_load(&threads->lanes); lane; lane = lane->next_lane) {
        if (deque_size(&lane->deque) || !lane_try_lease(lane)) continue;
        if (deque_size(&lane->deque) == 0) return lane;
        lane_release(lane);
    }
    return NULL;
}

// Another thread may hold it for a moment, in search of an empty lane or a stack. Detached jobs
// must queue behind the earlier ones, so they wait that out.
static bool lease_again(struct worker *lane, uintptr_t last_user) {
    while (RELAXED(&lane->last_user) == last_user) {
        if (lane_try_lease(lane)) {
            if (RELAXED(&lane->last_user) == last_user) return true;
            lane_release(lane); // It has changed hands, and its new tenant may be waiting for it.
        } else if (last_user & HOLDS_DETACHED) {
            weft__os_yield();
        } else {
            break;
        }
    }
    return false;
}

// A thread gets its last lane back, so that it finds the jobs that it left there. An empty lane is
// anybody's, so threads that have ended leave nothing behind.
struct worker *weft__lane_lease(struct thread_group *threads, bool detached) {
    uintptr_t last_user = (uintptr_t)thread_identity() | (detached ? HOLDS_DETACHED : 0);
    struct worker *head = atomic_load(&threads->lanes), *lane;
    for (lane = head; lane; lane = lane->next_lane)
        if (lease_again(lane, last_user)) return lane;
    lane = lease_empty(threads);
    if (!lane) lane = add_lane(threads);
    for (struct worker *other = head; !lane && other; other = other->next_lane)
        if (lane_try_lease(other)) lane = other;
    if (lane) atomic_store_explicit(&lane->last_user, last_user, memory_order_relaxed);
    return lane;
}

static void pin(const struct worker *worker, bool foreground) {
    const struct placement *placement = &worker->pool->placement;
    // A background thread would otherwise inherit the one CPU of a worker that started it.
    if (!foreground) {
        weft__os_pin_this_thread(placement->cpus, placement->workers);
    } else if (!weft__os_pin_this_thread(&placement->cpus[worker->index], 1)) {
        weft__pool_fail(&worker->pool->desc, WEFT_ERR_OS,
                        "worker %u cannot be pinned to CPU %u and runs unpinned; allow the "
                        "process that CPU, or unset .pin",
                        worker->index, placement->cpus[worker->index]);
    }
}

static void *thread_main(void *arg) {
    struct worker *worker = arg;
    bool foreground = worker->threads == &worker->pool->foreground;
    weft__os_name_this_thread(foreground ? "weft-worker" : "weft-background");
    if (worker->pool->desc.pin) pin(worker, foreground);
    weft__worker_main(worker);
    return NULL;
}

// Each thread brings one stack of its own, so the limit never keeps a thread from starting.
static int start_thread(struct worker *worker) {
    weft_pool *pool = worker->pool;
    atomic_fetch_add(&pool->stack_limit, 1);
    int error = weft__fiber_reserve(worker, true)
                    ? pool->os_calls.start_thread(&worker->thread, thread_main, worker)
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
    pthread_mutex_lock(&threads->pool->thread_lock);
    for (uint32_t i = atomic_load(&threads->started); i < count && !error; i++) {
        error = start_thread(&threads->workers[i]);
        if (!error) atomic_store(&threads->started, i + 1);
    }
    pthread_mutex_unlock(&threads->pool->thread_lock);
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
        weft__fiber_trim(worker, 0);
        weft__deque_free(&worker->deque, allocator);
        if (worker->is_lane) allocator->release(allocator->user, worker, sizeof *worker);
    }
    allocator->release(allocator->user, threads->workers, threads->size * sizeof(struct worker));
}
