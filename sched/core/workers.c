// The workers' queue. Its lock is taken for a node, and when a helper comes or goes, but not for
// the shares of a helper that stays. The lock, or else an offer and `inside`, orders all work on
// one worker after the work that made it ready.
#include "sched/core/workers.h"

#include <stdlib.h>

#include "ecs/base/float_mode.h"

enum {
    FAN_OUT = 2,            // The most tasks that one worker submits at a time; each submits more.
    STAY_NS = 20000,        // How long a helper waits for more work.
    OWNER_SLEEPS = 1 << 30, // In `inside`.
};

/// What a task needs to become a worker. These lie together, since they are searched under the
/// lock.
struct worker_slot {
    uintptr_t thread_id; // The last thread to be this worker, which gets the same chunks again.
    bool taken;
};

struct workers {
    spin_lock lock;
    atomic_bool ticker_needed; // The ticking thread has something to do, or is done.
    bool released;             // The scheduler is gone.
    struct work queue;         // The head of a circular list.
    struct work pinned;
    uint32_t demand;      // Workers wanted by `queue`. Staying helpers read it without the lock.
    uint32_t nodes;       // Queued or running.
    uint32_t outstanding; // Tasks that were submitted and have not returned.
    uint32_t unstarted;   // Those of them that have not begun.
    bool ticker_idle;
    weft_latch *ticker_latch;
    weft_executor executor;
    uint64_t float_mode;       // The tick's. Only a task that holds work reads it.
    struct worker_slot *slots; // They follow `at`.
    _Alignas(CACHE_LINE) uintptr_t ticking_thread; // 0 unless more work is expected.
    struct worker at[];
};

/// What must be done once the lock is released.
struct wakeups {
    uint32_t tasks;
    bool posted; // Nodes were queued, which helpers that have stayed have not been told of.
    weft_latch *ticker, *owner;
};

static size_t size_of_workers(const weft_executor *executor) {
    return sizeof(struct workers) +
           executor->workers * (sizeof(struct worker) + sizeof(struct worker_slot));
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
    workers->slots = (struct worker_slot *)(void *)(workers->at + executor->workers);
    for (uint32_t i = 0; i < executor->workers; i++) {
        workers->at[i] = (struct worker){.thread = *thread, .workers = workers, .index = i};
        workers->at[i].thread.bump.worker = workers->at[i].thread.window_bump.worker = i;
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

void weft__workers_expect_work(struct workers *workers, bool expected) {
    STORE(workers->ticking_thread, expected ? weft__thread_id() : 0);
}

/// Returns how many of the helpers that have stayed were given the offer, at most `wanted`.
static uint32_t offer_to_helpers(struct workers *workers, uintptr_t offer, uint32_t wanted) {
    uint32_t given = 0;
    for (uint32_t i = 1; given < wanted && i < workers->executor.workers; i++)
        given += offer_make(&workers->at[i].offer, offer);
    return given;
}

static void enqueue(struct workers *workers, struct work *work) {
    struct work *const head = work->pinned ? &workers->pinned : &workers->queue;
    work->next = head;
    work->previous = head->previous;
    head->previous = work->previous->next = work;
    if (!work->pinned) STORE(workers->demand, workers->demand + work->wanted);
}

static void want_fewer(struct workers *workers, struct work *work, uint32_t wanted) {
    if (!wanted) return;
    WEFT_ASSERT(wanted <= work->wanted && (work->pinned || wanted <= workers->demand));
    if (!work->pinned) STORE(workers->demand, workers->demand - wanted);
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
    if (workers->demand > coming && workers->outstanding > workers->unstarted && wakeups->posted)
        coming += offer_to_helpers(workers, OFFER_QUEUE, workers->demand - coming);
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

/// Ends a helper's part in a shared job. Returns the latch of its owner, if that must be woken.
static weft_latch *leave_job(struct work *work) {
    // Release: the owner that sees 0 sees all that was done, and may then end the work's life.
    // Acquire: an owner that sleeps has set `waiter`, and keeps the work alive until the signal.
    return atomic_fetch_sub_explicit(&work->inside, 1, memory_order_acq_rel) == OWNER_SLEEPS + 1
               ? work->waiter
               : NULL;
}

/// Under the lock, after the work has run.
static struct wakeups leave(struct workers *workers, struct work *work) {
    if (!work->shared) {
        workers->nodes--;
        return (struct wakeups){0};
    }
    want_fewer(workers, work, work->wanted); // Whoever leaves has found nothing more to take.
    return (struct wakeups){.owner = leave_job(work)};
}

static struct worker *take_worker(struct workers *workers, uintptr_t thread_id) {
    struct worker_slot *best = NULL;
    for (struct worker_slot *slot = workers->slots + 1;
         slot < workers->slots + workers->executor.workers; slot++) {
        if (slot->taken) continue;
        if (!best || slot->thread_id == thread_id || (best->thread_id && !slot->thread_id))
            best = slot;
        if (slot->thread_id == thread_id) break;
    }
    if (!best) return NULL; // There always is one: one for each outstanding task.
    *best = (struct worker_slot){thread_id, true};
    return &workers->at[best - workers->slots];
}

static void run_in_tick_mode(struct work *work, struct worker *worker) {
    const uint64_t own_mode = swap_float_mode(worker->workers->float_mode);
    work->run(work, worker);
    swap_float_mode(own_mode);
}

/// A task that runs inside a wait or a submit of the thread that needs it would hold that one up.
static bool should_stay(const struct workers *workers, const struct work *work,
                        uintptr_t thread_id) {
    const uintptr_t ticking_thread = LOAD(workers->ticking_thread);
    return work->shared && work->owner_thread != thread_id && ticking_thread &&
           ticking_thread != thread_id;
}

/// Returns the job that a helper is offered next, or NULL if it is to look in the queue.
static struct work *await_offer(struct worker *worker) {
    const struct workers *const workers = worker->workers;
    uint64_t deadline = 0;
    for (uint32_t round = 0;
         offer_is(&worker->offer, OFFER_WAITING) && LOAD(workers->ticking_thread); round++) {
        if (round % BACKOFF_SPIN_ROUNDS == 0 || round > BACKOFF_SPIN_ROUNDS) {
            // What was queued just as the helper began to wait came with no offer.
            if (round && LOAD(workers->demand)) break;
            const uint64_t now = weft__now_ns();
            if (!round) deadline = now + STAY_NS;
            if (now > deadline) break;
        }
        weft__backoff(round);
    }
    const uintptr_t offer = offer_take(&worker->offer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return offer > OFFER_QUEUE ? (struct work *)offer : NULL;
}

/// Goes from one job to the next while they are offered. Returns the work that the helper has run
/// and has yet to leave, or NULL.
static struct work *stay(struct worker *worker, struct work *work, uintptr_t thread_id) {
    struct workers *const workers = worker->workers;
    while (work && should_stay(workers, work, thread_id) && !LOAD(workers->demand)) {
        offer_invite(&worker->offer); // First, so that the owner's next job finds it waiting.
        signal_latches(&workers->executor, (struct wakeups){.owner = leave_job(work)});
        work = await_offer(worker);
        if (work) run_in_tick_mode(work, worker);
    }
    return work;
}

static void help(void *arg) {
    struct workers *const workers = arg;
    const uintptr_t thread_id = weft__thread_id();
    struct wakeups wakeups = {0};
    spin_acquire(&workers->lock);
    workers->unstarted--;
    struct worker *const worker = workers->demand ? take_worker(workers, thread_id) : NULL;
    for (struct work *work; worker && (work = take(workers, &workers->queue));) {
        unlock_and_wake(workers, wakeups);
        run_in_tick_mode(work, worker);
        work = stay(worker, work, thread_id);
        spin_acquire(&workers->lock);
        wakeups = work ? leave(workers, work) : (struct wakeups){0};
    }
    if (worker) workers->slots[worker->index].taken = false;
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
    unlock_and_wake(workers, (struct wakeups){.posted = true});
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

static uint32_t helpers_inside(const struct work *work) {
    return atomic_load_explicit(&work->inside, memory_order_acquire);
}

/// Offers that are still open are withdrawn, so this never waits for a helper that has not begun.
static void await_helpers(struct workers *workers, struct work *work) {
    for (uint32_t round = 0; helpers_inside(work); round++) {
        for (uint32_t i = 1; round == BACKOFF_SPIN_ROUNDS / 8 && i < workers->executor.workers;
             i++) {
            if (offer_withdraw(&workers->at[i].offer, (uintptr_t)work))
                atomic_fetch_sub_explicit(&work->inside, 1, memory_order_relaxed);
        }
        if (round == BACKOFF_SPIN_ROUNDS && workers->executor.wait) {
            weft_latch latch = {0};
            work->waiter = &latch;
            // Pairs with leave_job().
            if (atomic_fetch_add_explicit(&work->inside, OWNER_SLEEPS, memory_order_acq_rel))
                workers->executor.wait(workers->executor.user, &latch);
            work->waiter = NULL;
            return;
        }
        weft__backoff(round);
    }
}

void weft__workers_share(struct worker *worker, struct work *work) {
    struct workers *const workers = worker->workers;
    const uint32_t wanted = work->wanted;
    work->shared = true;
    work->owner_thread = weft__thread_id();
    work->wanted = 0;
    atomic_init(&work->inside, wanted);
    const uint32_t lacking = wanted - offer_to_helpers(workers, (uintptr_t)work, wanted);
    if (lacking) {
        atomic_fetch_sub_explicit(&work->inside, lacking, memory_order_relaxed);
        spin_acquire(&workers->lock);
        work->wanted = lacking;
        enqueue(workers, work);
        unlock_and_wake(workers, (struct wakeups){0});
    }
    work->run(work, worker);
    if (lacking) {
        spin_acquire(&workers->lock);
        want_fewer(workers, work, work->wanted);
        spin_release(&workers->lock);
    }
    await_helpers(workers, work);
}
