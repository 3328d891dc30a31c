// A crew's threads and lanes. Neither goes away before the pool does, so any thread may walk them
// at any time.
#include "jobs/pool.h"

#include <errno.h>
#include <string.h>

static void init_worker(Worker *worker, Crew *crew, uint32_t index) {
    memset(worker, 0, offsetof(Worker, first_slots));
    weft__deque_init(&worker->deque, worker->first_slots);
    worker->index = index;
    worker->pool = crew->pool;
    worker->crew = crew;
    worker->frame = &weft__no_frame;
    worker->profiled = crew->pool->desc.profiler.begin != NULL;
    worker->is_lane = index == crew->size;
    worker->takes_any_job = true;
}

static Worker *allocate_workers(const Crew *crew, uint32_t count) {
    const weft_allocator *allocator = &crew->pool->desc.allocator;
    return allocator->allocate(allocator->user, count * sizeof(Worker), _Alignof(Worker));
}

// Returns the new lane leased.
static Worker *add_lane(Crew *crew) {
    Worker *lane = allocate_workers(crew, 1);
    if (!lane) return NULL;
    init_worker(lane, crew, crew->size);
    atomic_init(&lane->leased, true);
    Worker *head = atomic_load(&crew->lanes);
    do lane->next_lane = head;
    while (!atomic_compare_exchange_weak(&crew->lanes, &head, lane));
    return lane;
}

bool weft__crew_init(Crew *crew, weft_pool *pool, uint32_t size, uint32_t lanes) {
    crew->pool = pool;
    crew->workers = allocate_workers(crew, size);
    if (!crew->workers) return false;
    crew->size = size;
    for (uint32_t i = 0; i < size; i++) init_worker(&crew->workers[i], crew, i);
    for (uint32_t i = 0; i < lanes; i++) {
        Worker *lane = add_lane(crew);
        if (!lane) return false;
        lane_release(lane);
    }
    return true;
}

Worker *weft__crew_next(const Crew *crew, const Worker *worker) {
    if (!worker) return crew->workers;
    if (worker->index == crew->size) return worker->next_lane;
    if (worker->index + 1 < crew->size) return &crew->workers[worker->index + 1];
    return atomic_load(&crew->lanes);
}

static Worker *lease_empty(const Crew *crew) {
    for (Worker *lane = atomic_load(&crew->lanes); lane; lane = lane->next_lane) {
        if (deque_size(&lane->deque) || !lane_try_lease(lane)) continue;
        if (deque_size(&lane->deque) == 0) return lane;
        lane_release(lane);
    }
    return NULL;
}

// Another thread may hold it for a moment, in search of an empty lane or a stack. Detached jobs
// must queue behind the earlier ones, so they wait that out.
static bool lease_again(Worker *lane, uintptr_t tenant) {
    while (RELAXED(&lane->tenant) == tenant) {
        if (lane_try_lease(lane)) {
            if (RELAXED(&lane->tenant) == tenant) return true;
            lane_release(lane); // It has changed hands, and its new tenant may be waiting for it.
        } else if (tenant & DETACHED_TENANT) {
            weft__os_yield();
        } else {
            break;
        }
    }
    return false;
}

// A thread gets its last lane back, so that it finds the jobs that it left there. An empty lane is
// anybody's, so threads that have ended leave nothing behind.
Worker *weft__lane_lease(Crew *crew, bool detached) {
    uintptr_t tenant = (uintptr_t)thread_identity() | (detached ? DETACHED_TENANT : 0);
    Worker *head = atomic_load(&crew->lanes), *lane;
    for (lane = head; lane; lane = lane->next_lane)
        if (lease_again(lane, tenant)) return lane;
    lane = lease_empty(crew);
    if (!lane) lane = add_lane(crew);
    for (Worker *other = head; !lane && other; other = other->next_lane)
        if (lane_try_lease(other)) lane = other;
    if (lane) atomic_store_explicit(&lane->tenant, tenant, memory_order_relaxed);
    return lane;
}

static void pin(const Worker *worker, bool foreground) {
    const Placement *placement = &worker->pool->placement;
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
    Worker *worker = arg;
    bool foreground = worker->crew == &worker->pool->foreground;
    weft__os_name_this_thread(foreground ? "weft-worker" : "weft-background");
    if (worker->pool->desc.pin) pin(worker, foreground);
    weft__worker_main(worker);
    return NULL;
}

// Each thread brings one stack of its own, so the limit never keeps a thread from starting.
static int start_thread(Worker *worker) {
    weft_pool *pool = worker->pool;
    atomic_fetch_add(&pool->stack_limit, 1);
    int error = weft__fiber_reserve(worker, true)
                    ? pool->resources.start_thread(&worker->thread, thread_main, worker)
                    : ENOMEM;
    if (error) {
        atomic_fetch_sub(&pool->stack_limit, 1);
        weft__fiber_trim(worker, 0);
    }
    return error;
}

int weft__crew_start(Crew *crew, uint32_t count) {
    if (atomic_load(&crew->started) >= count) return 0;
    int error = 0;
    pthread_mutex_lock(&crew->pool->thread_lock);
    for (uint32_t i = atomic_load(&crew->started); i < count && !error; i++) {
        error = start_thread(&crew->workers[i]);
        if (!error) atomic_store(&crew->started, i + 1);
    }
    pthread_mutex_unlock(&crew->pool->thread_lock);
    return error;
}

void weft__crew_await_lanes(const Crew *crew) {
    for (const Worker *lane = atomic_load(&crew->lanes); lane; lane = lane->next_lane)
        while (atomic_load(&lane->leased)) weft__os_nap();
}

void weft__crew_stop(Crew *crew) {
    uint32_t started = atomic_load(&crew->started);
    for (uint32_t i = 0; i < started; i++) weft__unpark(&crew->workers[i].parker);
    for (uint32_t i = 0; i < started; i++) weft__os_join_thread(crew->workers[i].thread);
}

void weft__crew_free(Crew *crew) {
    if (!crew->workers) return;
    const weft_allocator *allocator = &crew->pool->desc.allocator;
    for (Worker *worker = crew->workers, *next; worker; worker = next) {
        next = weft__crew_next(crew, worker);
        while (atomic_load(&worker->visitors)) weft__os_yield();
        weft__fiber_trim(worker, 0);
        weft__deque_free(&worker->deque, allocator);
        if (worker->is_lane) allocator->release(allocator->user, worker, sizeof *worker);
    }
    allocator->release(allocator->user, crew->workers, crew->size * sizeof(Worker));
}
