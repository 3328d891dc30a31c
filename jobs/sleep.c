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
    OVERDRAW_AFTER_NS = 10000000,
};

static uint32_t sleepers(const Crew *crew) {
    return atomic_load(&crew->attention) % OUTSIDER;
}

// Whoever clears a thread's bit uncounts it, and has counted it as searching.
static bool claim(Crew *crew, uint32_t index) {
    uint64_t bit = UINT64_C(1) << index % 64;
    if (!(atomic_fetch_and(&crew->asleep[index / 64], ~bit) & bit)) return false;
    atomic_fetch_sub(&crew->attention, SLEEPER);
    return true;
}

// The lowest, so that a light load keeps to the same few threads and their warm caches.
static bool find_sleeper(const Crew *crew, uint32_t *index) {
    for (uint32_t word = 0; word * 64 < crew->size; word++) {
        uint64_t bits = atomic_load(&crew->asleep[word]);
        if (!bits) continue;
        *index = word * 64 + (uint32_t)__builtin_ctzll(bits);
        return true;
    }
    return false;
}

static void wake_one(Crew *crew) {
    // A pusher may trust the count raised here, so look again after lowering it.
    for (uint32_t index; find_sleeper(crew, &index);) {
        atomic_fetch_add(&crew->searching, 1);
        if (claim(crew, index)) {
            weft__unpark(&crew->workers[index].parker);
            return;
        }
        atomic_fetch_sub(&crew->searching, 1);
    }
}

static _Atomic(Worker *) *dozing_slot(Crew *crew, const Group *scope) {
    return &crew->dozing[((uintptr_t)scope * UINT64_C(0x9E3779B97F4A7C15) >> 32) % DOZING_SLOTS];
}

static void unpark_all(const Crew *crew) {
    for (Worker *worker = NULL; (worker = weft__crew_next(crew, worker));)
        weft__unpark(&worker->parker);
}

static void attend_to_outsiders(Crew *crew, const Group *root) {
    _Atomic(Worker *) *slot = dozing_slot(crew, root);
    Worker *guest = root ? atomic_load(slot) : NULL;
    if (guest && atomic_load(&guest->scope) == root) {
        if (atomic_compare_exchange_strong(slot, &guest, NULL)) weft__unpark(&guest->parker);
    }
    // A sleeping outsider may depend on this job. With no thread to run it, they must see to it.
    if (weft__crew_start(crew, 1) != 0) {
        unpark_all(crew);
        unpark_all(&crew->pool->background);
    }
}

void weft__crew_attend(Crew *crew, const Group *root) {
    if (sleepers(crew) && atomic_load(&crew->searching) == 0) wake_one(crew);
    if (atomic_load(&crew->attention) >= OUTSIDER) attend_to_outsiders(crew, root);
}

static void stop_searching(Worker *worker) {
    if (!worker->searching) return;
    Crew *crew = worker->crew;
    worker->searching = false;
    uint64_t others = atomic_fetch_sub(&crew->searching, 1) - 1;
    if (!sleepers(crew)) return;
    uint64_t queued = weft__crew_queued(crew, others + FAN_OUT);
    for (uint64_t woken = 0; woken < FAN_OUT && others + woken < queued; woken++) wake_one(crew);
}

static void stop_starving(Worker *worker) {
    if (worker->starved_since && !worker->is_lane) atomic_fetch_sub(&worker->crew->starved, 1);
    worker->starved_since = 0;
}

void weft__worker_end_search(Worker *worker) {
    stop_searching(worker);
    stop_starving(worker);
}

static void park(Worker *worker, uint32_t ticket) {
    count_up(&worker->counters.sleeps, 1);
    uint64_t token = worker->profiled ? weft__pool_zone_begin(worker, WEFT_ZONE_SLEEP, 0) : 0;
    weft__park(&worker->parker, ticket);
    if (worker->profiled) weft__pool_zone_end(worker, token);
}

// For a thread that may be waiting on foreground jobs which it will not run. A pool of one worker
// has no thread to run them, and starts one. False if that was needed and failed.
static bool park_as_outsider(Worker *worker, uint32_t ticket) {
    Crew *crew = &worker->pool->foreground;
    atomic_fetch_add(&crew->attention, OUTSIDER);
    bool stays_up = worker->is_lane && weft__job_in_sight(worker);
    bool served = stays_up || atomic_load(&crew->started) || !weft__crew_queued(crew, 1) ||
                  weft__crew_start(crew, 1) == 0;
    if (served && !stays_up) park(worker, ticket);
    atomic_fetch_sub(&crew->attention, OUTSIDER);
    return served;
}

static void sleep_as_guest(Worker *guest, uint32_t ticket) {
    Crew *crew = guest->crew;
    const Group *scope = guest->first_wait->scope;
    if (!scope && atomic_load(&crew->started)) {
        park(guest, ticket);
        return;
    }
    _Atomic(Worker *) *slot = dozing_slot(crew, scope);
    atomic_store(&guest->scope, scope);
    if (scope) atomic_store(slot, guest);
    if (!park_as_outsider(guest, ticket)) guest->takes_any_job = true;
    atomic_compare_exchange_strong(slot, &guest, NULL);
}

static void sleep_as_thread(Worker *worker, uint32_t ticket) {
    Crew *crew = worker->crew;
    const Crew *foreground = &worker->pool->foreground;
    atomic_fetch_add(&crew->attention, SLEEPER);
    atomic_fetch_or(&crew->asleep[worker->index / 64], UINT64_C(1) << worker->index % 64);
    if (worker->searching) atomic_fetch_sub(&crew->searching, 1);

    if (!weft__crew_queued(crew, 1) && !atomic_load(&worker->pool->stopping)) {
        if (crew == foreground || !worker->waits || atomic_load(&foreground->started)) {
            uint64_t bedtime = weft__os_now();
            park(worker, ticket);
            worker->drowsy = weft__os_now() - bedtime > LONG_SLEEP_NS;
        } else if (!park_as_outsider(worker, ticket)) {
            weft__os_nap();
        }
    }
    if (claim(crew, worker->index)) atomic_fetch_add(&crew->searching, 1);
    worker->searching = true;
}

static bool spin(Worker *worker, Idle *idle) {
    Crew *crew = worker->crew;
    if (crew->spin_ns == 0) return false;
    // The count only spares sleepers a wake-up, so a pool with none does not pay for it.
    if (!worker->searching && !worker->is_lane && sleepers(crew)) {
        worker->searching = true;
        atomic_fetch_add(&crew->searching, 1);
    }
    cpu_relax();
    if (++idle->rounds % ROUNDS_PER_CLOCK_READ) return true;
    if (worker->pool->crowded) weft__os_yield();
    uint64_t now = weft__os_now();
    if (!idle->deadline)
        idle->deadline = now + (worker->drowsy ? crew->drowsy_spin_ns : crew->spin_ns);
    return now < idle->deadline;
}

void weft__worker_idle(Worker *worker, Waiter *waiter, Idle *idle) {
    stop_starving(worker);
    if (worker->is_lane && idle->rounds == 0 && weft__job_surface(worker)) return;
    if (spin(worker, idle)) return;
    *idle = (Idle){0};
    if (waiter) weft__waiter_enlist(waiter);
    uint32_t ticket = weft__park_ticket(&worker->parker);
    if ((waiter && waiter->due) || worker->ready || atomic_load(&worker->inbox)) return;
    if (worker->is_lane) {
        sleep_as_guest(worker, ticket);
    } else {
        sleep_as_thread(worker, ticket);
    }
}

static void overdraw(Worker *worker) {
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

void weft__worker_starve(Worker *worker) {
    Crew *crew = worker->crew;
    stop_searching(worker);
    uint64_t now = weft__os_now();
    if (!worker->starved_since) {
        worker->starved_since = now;
        if (!worker->is_lane) atomic_fetch_add(&crew->starved, 1);
    }
    if (atomic_load(&crew->starved) < atomic_load(&crew->started)) worker->starved_since = now;
    if (now - worker->starved_since < OVERDRAW_AFTER_NS) {
        weft__os_nap();
    } else {
        overdraw(worker);
    }
}
