// The workers' queue. Its lock is taken once for a system or for a worker's whole share of one,
// never for a chunk, and it is what orders all work on one worker after the work that made it
// ready.
#include "sched/core/workers.h"

#include <stdlib.h>

#include "ecs/base/float_mode.h"

enum { FAN_OUT = 2 }; // The most tasks that one worker submits at a time; each submits more.

struct workers {
    spin_lock lock;
    atomic_bool ticker_needed; // The ticking thread has something to do, or is done.
    bool released;             // The scheduler is gone.
    struct work queue;         // The head of a circular list.
    struct work pinned;
    uint32_t demand;      // Workers wanted by `queue`.
    uint32_t nodes;       // Queued or running.
    uint32_t outstanding; // Tasks that were submitted and have not returned.
    uint32_t unstarted;   // Those of them that have not begun.
    bool ticker_idle;
    weft_latch *ticker_latch;
    weft_executor executor;
    uint64_t float_mode; // The tick's. Only a task that holds work reads it.
    struct worker at[];
};

/// What must be done once the lock is released.
struct wakeups {
    uint32_t tasks;
    weft_latch *ticker, *owner;
};

static size_t size_of_workers(const weft_executor *executor) {
    return sizeof(struct workers) + executor->workers * sizeof(struct worker);
}

struct workers *weft__workers_create(const weft_executor *executor,
                                     const struct thread_state *thread) {
    // Not from the world's allocator, which may be gone when the last task frees this.
    const size_t size = size_of_workers(executor);
    const weft_allocator memory = weft__allocator_or_default((weft_allocator){0});
    struct workers *const workers = weft__allocate(&memory, size, CACHE_LINE);
    if (!workers) return NULL;
    memset(workers, 0, size);
    workers->queue.next = workers->queue.previous = &workers->queue;
    workers->pinned.next = workers->pinned.previous = &workers->pinned;
    workers->executor = *executor;
    for (uint32_t i = 0; i < executor->workers; i++) {
        workers->at[i] = (struct worker){.thread = *thread, .workers = workers, .index = i};
    }
    return workers;
}

static void unlock_or_free(struct workers *workers) {
    const bool last = workers->released && !workers->outstanding;
    spin_release(&workers->lock);
    if (!last) return;
    const weft_allocator memory = weft__allocator_or_default((weft_allocator){0});
    weft__release(&memory, workers, size_of_workers(&workers->executor));
}

void weft__workers_release(struct workers *workers) {
    spin_acquire(&workers->lock);
    workers->released = true;
    unlock_or_free(workers);
}

struct worker *weft__workers_first(struct workers *workers) {
    return &workers->at[0];
}

uint32_t weft__workers_count(const struct workers *workers) {
    return workers->executor.workers;
}

void weft__workers_set_float_mode(struct workers *workers, uint64_t mode) {
    if (workers->float_mode != mode) workers->float_mode = mode;
}

void weft__workers_set_profiler(struct workers *workers, const weft_profiler *profiler) {
    for (uint32_t i = 0; i < workers->executor.workers; i++)
        workers->at[i].thread.profiler = profiler;
}

static void enqueue(struct workers *workers, struct work *work) {
    struct work *const head = work->pinned ? &workers->pinned : &workers->queue;
    work->next = head;
    work->previous = head->previous;
    head->previous = work->previous->next = work;
    if (!work->pinned) workers->demand += work->wanted;
}

static void want_fewer(struct workers *workers, struct work *work, uint32_t wanted) {
    if (!wanted) return;
    WEFT_ASSERT(wanted <= work->wanted && (work->pinned || wanted <= workers->demand));
    if (!work->pinned) workers->demand -= wanted;
    work->wanted -= wanted;
    if (work->wanted) return;
    work->previous->next = work->next;
    work->next->previous = work->previous;
}

static struct work *take(struct workers *workers, struct work *head) {
    struct work *const work = head->next;
    if (work == head) return NULL;
    want_fewer(workers, work, 1);
    if (work->shared) atomic_fetch_add_explicit(&work->inside, 1, memory_order_relaxed);
    return work;
}

/// Decides whom to call for the work that is queued, or for the end of it.
static void choose_wakeups(struct workers *workers, struct wakeups *wakeups) {
    uint32_t coming = workers->unstarted;
    if (workers->ticker_idle &&
        (workers->demand || workers->pinned.next != &workers->pinned || !workers->nodes)) {
        coming += workers->pinned.next == &workers->pinned;
        workers->ticker_idle = false;
        wakeups->ticker = workers->ticker_latch;
        workers->ticker_latch = NULL;
        atomic_store_explicit(&workers->ticker_needed, true, memory_order_relaxed);
    }
    if (workers->demand <= coming) return;
    wakeups->tasks = (uint32_t)min_size(min_size(workers->demand - coming, FAN_OUT),
                                        workers->executor.workers - 1 - workers->outstanding);
    workers->outstanding += wakeups->tasks;
    workers->unstarted += wakeups->tasks;
}

static void help(void *arg);

static void signal_latches(const weft_executor *executor, struct wakeups wakeups) {
    if (wakeups.ticker) executor->signal(executor->user, wakeups.ticker);
    if (wakeups.owner) executor->signal(executor->user, wakeups.owner);
}

/// The caller holds work, or is the ticking thread, so the scheduler and its executor are there.
static void unlock_and_wake(struct workers *workers, struct wakeups wakeups) {
    choose_wakeups(workers, &wakeups);
    spin_release(&workers->lock);
    signal_latches(&workers->executor, wakeups);
    for (; wakeups.tasks; wakeups.tasks--) {
        if (workers->executor.submit(workers->executor.user, help, workers)) continue;
        spin_acquire(&workers->lock);
        workers->outstanding--;
        workers->unstarted--;
        spin_release(&workers->lock);
    }
}

/// Under the lock, after the work has run.
static struct wakeups leave(struct workers *workers, struct work *work) {
    if (!work->shared) {
        workers->nodes--;
        return (struct wakeups){0};
    }
    want_fewer(workers, work, work->wanted); // Whoever leaves has found nothing more to take.
    weft_latch *const waiter = work->waiter;
    // Release: the owner that sees 0 sees all that was done, and may then end the work's life.
    const bool last = atomic_fetch_sub_explicit(&work->inside, 1, memory_order_release) == 1;
    return (struct wakeups){.owner = last ? waiter : NULL};
}

static struct worker *take_worker(struct workers *workers) {
    const uintptr_t thread_id = weft__thread_id();
    struct worker *best = NULL;
    for (struct worker *worker = workers->at + 1; worker < workers->at + workers->executor.workers;
         worker++) {
        if (worker->taken) continue;
        if (!best || worker->thread_id == thread_id || (best->thread_id && !worker->thread_id))
            best = worker;
        if (worker->thread_id == thread_id) break;
    }
    if (best) best->thread_id = thread_id; // There always is one: one for each outstanding task.
    if (best) best->taken = true;
    return best;
}

static void help(void *arg) {
    struct workers *const workers = arg;
    struct wakeups wakeups = {0};
    spin_acquire(&workers->lock);
    workers->unstarted--;
    struct worker *const worker = workers->demand ? take_worker(workers) : NULL;
    for (struct work *work; worker && (work = take(workers, &workers->queue));) {
        unlock_and_wake(workers, wakeups);
        const uint64_t own_mode = swap_float_mode(workers->float_mode);
        work->run(work, worker);
        swap_float_mode(own_mode);
        spin_acquire(&workers->lock);
        wakeups = leave(workers, work);
    }
    if (worker) worker->taken = false;
    choose_wakeups(workers, &wakeups); // Nothing is queued, so this submits nothing.
    const weft_executor executor = workers->executor;
    workers->outstanding--;
    unlock_or_free(workers);
    signal_latches(&executor, wakeups); // Whoever waits on one keeps the executor alive.
}

void weft__workers_post(struct workers *workers, struct work *nodes) {
    spin_acquire(&workers->lock);
    for (struct work *next; nodes; nodes = next) {
        next = nodes->next;
        nodes->wanted = 1;
        enqueue(workers, nodes);
        workers->nodes++;
    }
    unlock_and_wake(workers, (struct wakeups){0});
}

/// Takes and returns with the lock.
static void await_work(struct workers *workers) {
    workers->ticker_idle = true;
    atomic_store_explicit(&workers->ticker_needed, false, memory_order_relaxed);
    spin_release(&workers->lock);
    for (uint32_t round = 0; !atomic_load_explicit(&workers->ticker_needed, memory_order_relaxed);
         round++) {
        if (round == BACKOFF_SPIN_ROUNDS && workers->executor.wait) break;
        weft__backoff(round);
    }
    spin_acquire(&workers->lock);
    if (!workers->ticker_idle) return;
    weft_latch latch = {0};
    workers->ticker_latch = &latch;
    spin_release(&workers->lock);
    workers->executor.wait(workers->executor.user, &latch);
    spin_acquire(&workers->lock);
}

void weft__workers_work(struct workers *workers, struct work *first) {
    struct wakeups wakeups = {0};
    if (first) first->run(first, &workers->at[0]);
    spin_acquire(&workers->lock);
    while (workers->nodes) {
        struct work *work = take(workers, &workers->pinned);
        if (!work) work = take(workers, &workers->queue);
        if (work || wakeups.owner) {
            unlock_and_wake(workers, wakeups);
            if (work) work->run(work, &workers->at[0]);
            spin_acquire(&workers->lock);
            wakeups = work ? leave(workers, work) : (struct wakeups){0};
        } else {
            await_work(workers);
        }
    }
    spin_release(&workers->lock);
    signal_latches(&workers->executor, wakeups);
}

static bool has_no_workers(const struct work *work) {
    return !atomic_load_explicit(&work->inside, memory_order_acquire);
}

void weft__workers_share(struct worker *worker, struct work *work) {
    struct workers *const workers = worker->workers;
    work->shared = true;
    atomic_init(&work->inside, 1);
    spin_acquire(&workers->lock);
    enqueue(workers, work);
    unlock_and_wake(workers, (struct wakeups){0});
    work->run(work, worker);
    spin_acquire(&workers->lock);
    (void)leave(workers, work);
    spin_release(&workers->lock);
    for (uint32_t round = 0; !has_no_workers(work); round++) {
        if (round < BACKOFF_SPIN_ROUNDS || !workers->executor.wait) {
            weft__backoff(round);
            continue;
        }
        weft_latch latch = {0};
        spin_acquire(&workers->lock);
        const bool waiting = !has_no_workers(work);
        work->waiter = waiting ? &latch : NULL;
        spin_release(&workers->lock);
        if (waiting) workers->executor.wait(workers->executor.user, &latch);
        work->waiter = NULL;
    }
}
