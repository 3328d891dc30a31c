// Makes and destroys pools. Defaults are resolved here and nowhere else, and nothing is freed until
// every job has ended and no thread is inside the pool.
#include "jobs/pool.h"

#include "jobs/cpus.h"
#include "jobs/fiber.h"
#include "jobs/fork.h"
#include "jobs/heap.h"
#include "jobs/report.h"
#include "jobs/run.h"
#include "jobs/stats.h"
#include "jobs/steal.h"
#include "jobs/submit.h"
#include "jobs/thread_group.h"
#include "jobs/worker.h"

#include <string.h>

enum {
    DEFAULT_BACKGROUND_THREADS = 2,
    DEFAULT_STACK_SIZE = 256 << 10,
    // Each stack is two mappings, and Linux allows a process about 65,000.
    DEFAULT_MAX_STACKS = 16384,
    DEFAULT_SPIN_NS = 50000,
    DEFAULT_SHORT_SPIN_NS = 4000,
    // One for what an outside thread waits for and one for what it detaches.
    FIRST_LANES = 2,
};

static weft_status check(const weft_pool_desc *desc) {
    if (desc->workers > WEFT_MAX_WORKERS || desc->background_threads > WEFT_MAX_WORKERS)
        return weft__pool_fail(desc, WEFT_ERR_LIMIT,
                               "a pool's .workers (%u) and .background_threads (%u) may each be at "
                               "most %d; ask for fewer",
                               desc->workers, desc->background_threads, WEFT_MAX_WORKERS);
    if (desc->stack_size < WEFT_MIN_STACK_SIZE || desc->stack_size > WEFT_MAX_STACK_SIZE)
        return weft__pool_fail(desc, WEFT_ERR_LIMIT,
                               "a pool's .stack_size is %zu; give %zu to %zu bytes, or 0",
                               desc->stack_size, WEFT_MIN_STACK_SIZE, WEFT_MAX_STACK_SIZE);
    if (!desc->allocator.allocate != !desc->allocator.release)
        return weft__pool_fail(desc, WEFT_ERR_INVALID,
                               "a pool's .allocator has one function; give both or neither");
    if (!desc->profiler.begin != !desc->profiler.end)
        return weft__pool_fail(desc, WEFT_ERR_INVALID,
                               "a pool's .profiler has one function; give both or neither");
    return WEFT_OK;
}

static weft_pool_desc with_defaults(weft_pool_desc desc, uint32_t cpus) {
    if (!desc.workers) desc.workers = cpus < WEFT_MAX_WORKERS ? cpus : WEFT_MAX_WORKERS;
    if (!desc.background_threads) desc.background_threads = DEFAULT_BACKGROUND_THREADS;
    if (!desc.stack_size) desc.stack_size = DEFAULT_STACK_SIZE;
    if (!desc.max_stacks) desc.max_stacks = DEFAULT_MAX_STACKS;
    if (!desc.allocator.allocate && !desc.allocator.release)
        desc.allocator = (weft_allocator){heap_allocate, heap_release, NULL};
    return desc;
}

static void pin(const struct worker *worker, bool foreground) {
    const struct placement *placement = &worker->pool->placement;
    const struct cpu_mask *allowed = &worker->pool->allowed_cpus;
    // A background thread would otherwise inherit the one CPU of a worker that started it.
    if (!foreground) {
        weft__pin_this_thread(placement->cpus, placement->workers, allowed);
    } else if (!weft__pin_this_thread(&placement->cpus[worker->index], 1, allowed)) {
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
    if (worker->pool->desc.pin) {
        pin(worker, foreground);
    } else if (worker->inherits_pin) {
        weft__os_set_affinity(&worker->pool->allowed_cpus);
    }
    weft__worker_main(worker);
    return NULL;
}

static void free_pool(weft_pool *pool) {
    weft_allocator allocator = pool->desc.allocator;
    atomic_store(&pool->stopping, true);
    // In this order, because a background thread can start a foreground one.
    weft__thread_group_stop(&pool->background);
    weft__thread_group_stop(&pool->foreground);
    weft__thread_group_free(&pool->background);
    weft__thread_group_free(&pool->foreground);
    weft__fiber_free_idle(pool);
    WEFT_ASSERT(atomic_load(&pool->stack_count) == 0);
    weft__placement_free(&pool->placement, &allocator);
    weft__os_lock_free(&pool->thread_lock);
    weft__os_lock_free(&pool->fiber_lock);
    allocator.release(allocator.user, pool, sizeof *pool);
}

static weft_status no_memory(const weft_pool_desc *desc) {
    return weft__pool_fail(desc, WEFT_ERR_NO_MEMORY,
                           "there is no memory for a pool of %u workers; free some, or lower "
                           ".workers or .stack_size",
                           desc->workers);
}

static weft_status start_pool(weft_pool *pool) {
    const weft_pool_desc *desc = &pool->desc;
    uint64_t spin_ns = desc->spin_us > 0 ? (uint64_t)desc->spin_us * 1000 : 0;
    pool->foreground.spin_ns = desc->spin_us ? spin_ns : DEFAULT_SPIN_NS;
    pool->foreground.short_spin_ns = desc->spin_us ? spin_ns : DEFAULT_SHORT_SPIN_NS;
    if (!weft__fork_watch(pool) ||
        !weft__thread_group_init(&pool->foreground, pool, desc->workers, FIRST_LANES) ||
        !weft__thread_group_init(&pool->background, pool, desc->background_threads, 0) ||
        (desc->pin && !weft__placement_init(&pool->placement, desc->workers, &pool->allowed_cpus,
                                            &desc->allocator)))
        return no_memory(desc);
    int error = weft__thread_group_start(&pool->foreground, desc->workers - 1);
    if (error) return weft__pool_fail_to_start(desc, error);
    // With one stack in hand, an outside thread's wait can run jobs whatever fails later.
    struct worker *lane = atomic_load(&pool->foreground.lanes);
    if (!weft__fiber_reserve(lane, false)) return no_memory(desc);
    weft__fiber_trim(lane, 0);
    return WEFT_OK;
}

weft_pool *weft__pool_create(const weft_pool_desc *given, const struct os_calls *os_calls) {
    struct cpu_mask allowed;
    os_calls->allowed_cpus(&allowed);
    uint32_t cpus = weft__usable_cpu_count(&allowed);
    weft_pool_desc desc = with_defaults(*given, cpus);
    if (check(&desc) != WEFT_OK) return NULL;
    weft_pool *pool =
        desc.allocator.allocate(desc.allocator.user, sizeof *pool, _Alignof(weft_pool));
    if (!pool) {
        no_memory(&desc);
        return NULL;
    }
    *pool = (weft_pool){.desc = desc,
                        .os_calls = *os_calls,
                        .float_mode = float_mode_get(),
                        .thread_main = thread_main,
                        .init_fiber = weft__worker_init_fiber,
                        .current_slot = weft__current_slot,
                        .oversubscribed = desc.workers > cpus,
                        .mapping_size = weft__fiber_mapping_size(desc.stack_size),
                        .thread_lock = OS_LOCK_INIT,
                        .fiber_lock = OS_LOCK_INIT,
                        .stack_limit = desc.max_stacks,
                        .allowed_cpus = allowed};
    if (start_pool(pool) == WEFT_OK) return pool;
    free_pool(pool);
    return NULL;
}

weft_pool *weft_pool_create_sized(const weft_pool_desc *desc, size_t desc_size) {
    weft_pool_desc known = {0};
    if (desc) memcpy(&known, desc, desc_size < sizeof known ? desc_size : sizeof known);
    for (size_t i = sizeof known; desc && i < desc_size; i++) {
        if (!((const char *)desc)[i]) continue;
        weft__pool_fail(&known, WEFT_ERR_VERSION,
                        "the pool's descriptor sets a field that this Weft lacks; link the "
                        "version whose headers the program was built with");
        return NULL;
    }
    return weft__pool_create(
        &known, &(struct os_calls){weft__os_map_stack, weft__os_start_thread, weft__allowed_cpus});
}

static bool runs_in(const weft_pool *pool) {
    for (const struct worker *worker = *pool->current_slot(); worker; worker = worker->outer)
        if (worker->pool == pool) return true;
    return false;
}

static void run_one_job(void *pool) {
    struct worker *worker = worker_in(pool);
    struct frame frame;
    if (weft__job_steal(worker, NULL, &frame.job)) run_jobs(worker, &frame, 1);
}

// With no thread to do it, the caller runs what is queued from inside a job of its own.
static bool help_drain(weft_pool *pool) {
    struct thread_group *threads = &pool->foreground;
    if (atomic_load(&threads->started) || !weft__thread_group_queued(threads, 1)) return false;
    weft_group group = {0};
    if (!weft__pool_try_submit(pool, &group, run_one_job, pool))
        return weft__thread_group_start(threads, 1) == 0;
    weft_pool_wait(pool, &group);
    return true;
}

void weft_pool_destroy(weft_pool *pool) {
    if (!pool) return;
    if (runs_in(pool)) {
        weft__pool_fail(&pool->desc, WEFT_ERR_BUSY,
                        "a job tried to destroy its own pool; destroy it from an outside thread");
        return;
    }
    if (!pool_is_usable(pool)) {
        weft__fork_refuse(pool);
        return;
    }
    while (weft__pool_unfinished(pool))
        if (!help_drain(pool)) weft__os_nap();
    // A call whose job has already run may not have released its lane yet.
    weft__thread_group_await_lanes(&pool->background);
    weft__thread_group_await_lanes(&pool->foreground);
    free_pool(pool);
}

uint32_t weft_pool_workers(const weft_pool *pool) {
    return pool ? pool->desc.workers : 0;
}
