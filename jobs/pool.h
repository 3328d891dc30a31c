// The pool's data, and the calls between its files.
//
// A pool has two crews, the workers and the background threads, which never take each other's jobs.
// A Worker is a deque plus the state of the one thread that owns it. A crew's threads own theirs
// for life. Its lanes are the injection queue: any other thread leases one for the length of a
// call, to push jobs or, as a guest, to wait. Jobs run only on pooled fibers.
#ifndef WEFT_JOBS_POOL_H
#define WEFT_JOBS_POOL_H

#include "jobs/context.h"
#include "jobs/deque.h"
#include "jobs/parker.h"
#include "jobs/placement.h"

// thread_group.sleep_counts counts the crew's sleeping threads in its low bits, and outsiders above
// them.
enum { OWN_SLEEPER = 1, OUTSIDE_SLEEPER = 1 << 12, SLEEPING_LANE_SLOTS = 64 };

// Set in worker.last_user while a lane holds detached jobs.
enum { HOLDS_DETACHED = 1 };

struct worker;
struct job_event;

/// Lives at the top of its own stack. Only an idle fiber changes threads.
struct fiber {
    struct context context;
    struct worker *worker;
    struct job first_job; ///< What to begin with when switched to while idle, if `fn` is set.
    uintptr_t floor;      ///< A job may start on this stack while the stack pointer is above it.
    struct fiber *next;   ///< Among idle fibers.
    void *mapping;
};

/// A running job.
struct frame {
    struct job job;
    uintptr_t top; ///< The job's locals lie below this address.
};

/// A wait in progress, on the waiting stack. Once enlisted it ends only by being woken.
struct waiter {
    struct waiter *next; ///< In a group's or event's list, then in the inbox or the ready list.
    struct worker *worker;
    struct fiber *fiber;
    struct job_group *group; ///< What it waits for: this, or else `event`.
    struct job_event *event;
    const struct job_group *scope; ///< A guest in this wait may run what has this root. Or NULL.
    struct waiter *older, *newer;  ///< The worker's other waits.
    bool enlisted;
    bool suspended; ///< Its fiber was switched away from in this wait, not in one nested above it.
    bool due;
};

/// Written by the worker's thread alone.
struct counters {
    _Atomic uint64_t submitted, started, finished, steals, sleeps, suspensions;
};

struct thread_group {
    // Read on every push, and written only when a thread falls asleep or wakes.
    _Alignas(CACHE_LINE) _Atomic uint32_t sleep_counts;
    _Atomic uint32_t started; ///< Threads run the first so many of `workers`.
    uint32_t size;
    uint64_t spin_ns, short_spin_ns;
    struct worker *workers;
    _Atomic(struct worker *) lanes; ///< Only grows, at the front.
    weft_pool *pool;

    _Alignas(CACHE_LINE) _Atomic uint32_t searching; ///< Threads bound to look before they sleep.
    _Atomic uint32_t awaiting_stack;                 ///< Threads blocked for lack of a stack.
    _Atomic uint64_t asleep[WEFT_MAX_WORKERS / 64];  ///< One bit a thread.
    _Atomic(struct worker *)
        sleeping_lanes[SLEEPING_LANE_SLOTS]; ///< Some sleeping guests, by their scope.
};

struct worker {
    struct deque deque;

    // Read by other threads, and seldom written.
    _Alignas(CACHE_LINE) struct worker *next_lane;
    _Atomic uintptr_t last_user;             ///< Who last leased the lane.
    _Atomic(const struct job_group *) scope; ///< What a sleeping guest's outermost wait is for.
    pthread_t thread;
    uint32_t index;

    // Written by other threads.
    _Alignas(CACHE_LINE) _Atomic(struct waiter *) inbox; ///< Woken waits, newest first.
    _Atomic uint32_t active_wakers;                      ///< Wakers that may yet touch the parker.
    struct parker parker;

    // The owner's.
    _Alignas(CACHE_LINE) weft_pool *pool;
    struct thread_group *threads;
    const struct frame *frame;
    uintptr_t floor; ///< The running fiber's.
    int *errno_address;
    bool profiled;
    bool is_lane;
    bool slept_long;     ///< Its last sleep was long, so its next idle spell probably is.
    bool searching;      ///< Counted in thread_group.searching.
    bool takes_any_job;  ///< False for a guest, unless no thread can be started in its stead.
    _Atomic bool leased; ///< Hands the rest of a lane from one thread to the next.
    struct counters counters;
    struct fiber *fiber;
    struct fiber *spare; ///< Idle fibers kept at hand.
    uint32_t spare_count;
    uint32_t resumes; ///< Fibers resumed since a job last started.
    uint32_t takes;
    uint64_t awaits_stack_since; ///< Or 0.
    struct waiter *ready, *ready_last;
    struct waiter *waits;      ///< The newest.
    struct waiter *first_wait; ///< A guest's outermost.
    struct worker *lane_cursor;
    struct worker *outer; ///< What a guest's thread was before: a worker of another pool, or NULL.
    struct fiber root;    ///< The thread's own stack.

    _Alignas(CACHE_LINE) struct deque_slot first_slots[FIRST_RING_SLOTS];
};

/// The two calls that tests replace to make them fail.
struct os_calls {
    void *(*map_stack)(size_t size);
    int (*start_thread)(pthread_t *thread, void *(*run)(void *), void *arg);
};

struct weft_pool {
    struct thread_group foreground, background;
    weft_pool_desc desc; ///< With every default filled in.
    struct os_calls os_calls;
    struct placement placement;
    bool oversubscribed; ///< More workers than CPUs.
    _Atomic bool stopping;
    size_t mapping_size;

    _Alignas(CACHE_LINE) pthread_mutex_t thread_lock; ///< Held to start a thread.
    pthread_mutex_t fiber_lock;                       ///< Guards `idle_fibers`.
    struct fiber *idle_fibers;
    _Atomic uint64_t stack_count, stack_limit;
    _Atomic bool shortage_reported;
};

/// The worker that this thread is, if any. Initial-exec, so that reading it is one instruction.
extern _Thread_local struct worker *weft__current __attribute__((tls_model("initial-exec")));

/// What worker.frame points to between jobs.
extern const struct frame weft__no_frame;

/// Returns this thread's worker if it belongs to the pool.
static inline struct worker *worker_in(const weft_pool *pool) {
    struct worker *worker = weft__current;
    return worker && worker->pool == pool ? worker : NULL;
}

/// An address that no other living thread has, and no group.
static inline const struct job_group *thread_identity(void) {
    return (const struct job_group *)(const void *)&weft__current;
}

static inline void count_up(_Atomic uint64_t *counter, uint64_t amount) {
    // Release: whoever sees a job counted as finished sees the jobs that it submitted counted.
    atomic_store_explicit(counter, RELAXED(counter) + amount, memory_order_release);
}

// pool.c
weft_pool *weft__pool_create(const weft_pool_desc *given, const struct os_calls *os_calls);

// report.c
/// Describes a failure and returns its status. `desc` may be NULL.
weft_status weft__pool_fail(const weft_pool_desc *desc, weft_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
/// Reports that one of `call`'s `arguments` is NULL.
weft_status weft__pool_refuse_null(const weft_pool *pool, const char *call, const char *arguments)
    __attribute__((cold));
/// Reports that a thread did not start, with this errno value.
weft_status weft__pool_fail_to_start(const weft_pool_desc *desc, int error);
uint64_t weft__pool_zone_begin(const struct worker *worker, weft_zone_kind kind, uint64_t detail);
void weft__pool_zone_end(const struct worker *worker, uint64_t token);

// stats.c
/// Tells whether, at some moment of the call, every job submitted had finished.
bool weft__pool_is_quiescent(const weft_pool *pool);

// crew.c
bool weft__thread_group_init(struct thread_group *threads, weft_pool *pool, uint32_t size,
                             uint32_t lanes);
/// Starts threads until `count` run. Returns 0, or the errno value of the first failure.
int weft__thread_group_start(struct thread_group *threads, uint32_t count);
/// Waits until no lane is leased.
void weft__thread_group_await_lanes(const struct thread_group *threads);
/// Joins the threads, once the pool is stopping.
void weft__thread_group_stop(struct thread_group *threads);
void weft__thread_group_free(struct thread_group *threads);
/// Returns the worker after this one, threads before lanes; the first for NULL.
struct worker *weft__thread_group_next(const struct thread_group *threads,
                                       const struct worker *worker);
/// Returns NULL only if every lane is leased and there is no memory for another. A thread's
/// detached jobs get a lane apart from those that it may wait for.
struct worker *weft__lane_lease(struct thread_group *threads, bool detached);

static inline bool lane_try_lease(struct worker *lane) {
    // Acquire: pairs with lane_release.
    return !RELAXED(&lane->leased) &&
           !atomic_exchange_explicit(&lane->leased, true, memory_order_acquire);
}

static inline void lane_release(struct worker *lane) {
    atomic_store_explicit(&lane->leased, false, memory_order_release);
}

// fiber.c
size_t weft__fiber_mapping_size(size_t stack_size);
/// Makes sure that the worker has a spare fiber; with `overdraw`, even past the limit.
bool weft__fiber_reserve(struct worker *worker, bool past_limit);
/// Gives back all but `keep` of the worker's spare fibers, and all when stacks are scarce.
void weft__fiber_trim(struct worker *worker, uint32_t keep);
void weft__fiber_free_idle(weft_pool *pool);

static inline void push_spare(struct worker *worker, struct fiber *fiber) {
    fiber->next = worker->spare;
    worker->spare = fiber;
    worker->spare_count++;
}

static inline struct fiber *pop_spare(struct worker *worker) {
    struct fiber *fiber = worker->spare;
    worker->spare = fiber->next;
    worker->spare_count--;
    return fiber;
}

// steal.c
/// Counts the crew's queued jobs, stopping once it has `enough`.
uint64_t weft__thread_group_queued(const struct thread_group *threads, uint64_t enough);
/// Tells whether weft__job_take would find something.
bool weft__job_available(const struct worker *worker);
/// Takes a job that the worker may run, from its own deque or another's.
bool weft__job_take(struct worker *worker, struct job *job);
/// Steals a job that the filter accepts, lanes first.
bool weft__job_steal(struct worker *worker, const struct job_filter *filter, struct job *job);
/// Takes a job that the group needs, even from the middle of the worker's own deque.
bool weft__job_take_needed(struct worker *worker, const struct job_group *group, struct job *job);
/// The running job waits for `job` and its siblings at the bottom of the deque: gives them its
/// root.
void weft__job_inherit_root(struct worker *worker, struct job *job);
/// Brings what a guest may run to the bottom of its deque. False if there is nothing.
bool weft__job_move_runnable_to_bottom(struct worker *lane);

// sleep.c
/// One spell of looking for work; zero it after finding some.
struct idle_state {
    uint32_t rounds;
    uint64_t deadline;
};

/// Spins for a moment, or sleeps if that has gone on long enough. `waiter` may be NULL.
void weft__worker_idle(struct worker *worker, struct waiter *waiter, struct idle_state *idle);
/// Blocks for a moment because there is work but no stack. May end with a spare fiber.
void weft__worker_await_stack(struct worker *worker);
void weft__worker_end_search(struct worker *worker);
void weft__wake_for_job(struct thread_group *threads, const struct job_group *root);

/// Follows every push, of a job with this root.
static inline void notify_pushed(struct thread_group *threads, const struct job_group *root) {
    if (UNLIKELY(atomic_load(&threads->sleep_counts))) weft__wake_for_job(threads, root);
}

/// Precedes anything but more searching.
static inline void worker_end_search(struct worker *worker) {
    if (worker->searching || worker->awaits_stack_since) weft__worker_end_search(worker);
}

// worker.c
/// The body of a pool thread, whose worker has a spare fiber.
void weft__worker_main(struct worker *worker);
/// The body of every fiber.
void weft__fiber_main(struct context *context);
/// Works until the waiter's group or event is done, as this thread's worker or as a guest. Its
/// fields but those and the scope are zero. With `eager` it enlists at once, so that a brief signal
/// is not missed.
void weft__pool_await(weft_pool *pool, struct waiter *waiter, bool eager);
/// Enlists the waiter unless it is, or else marks it due.
void weft__waiter_enlist(struct waiter *waiter);
/// Wakes a list of waiters, from any thread.
void weft__waiters_wake(struct waiter *list);

// submit.c
/// weft_pool_submit for valid arguments, with no diagnostic.
bool weft__pool_try_submit(weft_pool *pool, weft_group *opaque, weft_job_fn *fn, void *arg);
/// Queues a job on a lane of the crew for any of its threads. False without memory.
bool weft__post(struct thread_group *threads, struct job job);

#endif
