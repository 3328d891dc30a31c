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

// Crew.attention counts the crew's sleeping threads in its low bits, and outsiders above them.
enum { SLEEPER = 1, OUTSIDER = 1 << 12, DOZING_SLOTS = 64 };

// Set in Worker.tenant while a lane holds detached jobs.
enum { DETACHED_TENANT = 1 };

typedef struct Worker Worker;
typedef struct Event Event;

/// Lives at the top of its own stack. Only an idle fiber changes threads.
typedef struct Fiber {
    Context context;
    Worker *worker;
    Job first_job;      ///< What to begin with when switched to while idle, if `fn` is set.
    uintptr_t floor;    ///< A job may start on this stack while the stack pointer is above it.
    struct Fiber *next; ///< Among idle fibers.
    void *mapping;
} Fiber;

/// A running job.
typedef struct Frame {
    Job job;
    uintptr_t top; ///< The job's locals lie below this address.
} Frame;

/// A wait in progress, on the waiting stack. Once enlisted it ends only by being woken.
typedef struct Waiter {
    struct Waiter *next; ///< In a group's or event's list, then in the inbox or the ready list.
    Worker *worker;
    Fiber *fiber;
    Group *group; ///< What it waits for: this, or else `event`.
    Event *event;
    const Group *scope;           ///< A guest in this wait may run what has this root. Or NULL.
    struct Waiter *older, *newer; ///< The worker's other waits.
    bool enlisted;
    bool suspended; ///< Its fiber was switched away from in this wait, not in one nested above it.
    bool due;
} Waiter;

/// Written by the worker's thread alone.
typedef struct Counters {
    _Atomic uint64_t submitted, started, finished, steals, sleeps, suspensions;
} Counters;

typedef struct Crew {
    // Read on every push, and written only when a thread falls asleep or wakes.
    _Alignas(CACHE_LINE) _Atomic uint32_t attention;
    _Atomic uint32_t started; ///< Threads run the first so many of `workers`.
    uint32_t size;
    uint64_t spin_ns, drowsy_spin_ns;
    Worker *workers;
    _Atomic(Worker *) lanes; ///< Only grows, at the front.
    weft_pool *pool;

    _Alignas(CACHE_LINE) _Atomic uint32_t searching; ///< Threads bound to look before they sleep.
    _Atomic uint32_t starved;                        ///< Threads blocked for lack of a stack.
    _Atomic uint64_t asleep[WEFT_MAX_WORKERS / 64];  ///< One bit a thread.
    _Atomic(Worker *) dozing[DOZING_SLOTS];          ///< Some sleeping guests, by their scope.
} Crew;

struct Worker {
    Deque deque;

    // Read by other threads, and seldom written.
    _Alignas(CACHE_LINE) Worker *next_lane;
    _Atomic uintptr_t tenant;     ///< Who last leased the lane.
    _Atomic(const Group *) scope; ///< What a sleeping guest's outermost wait is for.
    pthread_t thread;
    uint32_t index;

    // Written by other threads.
    _Alignas(CACHE_LINE) _Atomic(Waiter *) inbox; ///< Woken waits, newest first.
    _Atomic uint32_t visitors;                    ///< Wakers that may yet touch the parker.
    Parker parker;

    // The owner's.
    _Alignas(CACHE_LINE) weft_pool *pool;
    Crew *crew;
    const Frame *frame;
    uintptr_t floor; ///< The running fiber's.
    int *errno_address;
    bool profiled;
    bool is_lane;
    bool drowsy;         ///< Its last sleep was long, so its next idle spell probably is.
    bool searching;      ///< Counted in Crew.searching.
    bool takes_any_job;  ///< False for a guest, unless no thread can be started in its stead.
    _Atomic bool leased; ///< Hands the rest of a lane from one thread to the next.
    Counters counters;
    Fiber *fiber;
    Fiber *spare; ///< Idle fibers kept at hand.
    uint32_t spare_count;
    uint32_t resumes; ///< Fibers resumed since a job last started.
    uint32_t takes;
    uint64_t starved_since; ///< Or 0.
    Waiter *ready, *ready_last;
    Waiter *waits;      ///< The newest.
    Waiter *first_wait; ///< A guest's outermost.
    Worker *lane_cursor;
    Worker *outer; ///< What a guest's thread was before: a worker of another pool, or NULL.
    Fiber root;    ///< The thread's own stack.

    _Alignas(CACHE_LINE) Slot first_slots[FIRST_RING_SLOTS];
};

/// The two calls that tests replace to make them fail.
typedef struct Resources {
    void *(*map_stack)(size_t size);
    int (*start_thread)(pthread_t *thread, void *(*run)(void *), void *arg);
} Resources;

struct weft_pool {
    Crew foreground, background;
    weft_pool_desc desc; ///< With every default filled in.
    Resources resources;
    Placement placement;
    bool crowded; ///< More workers than CPUs.
    _Atomic bool stopping;
    size_t mapping_size;

    _Alignas(CACHE_LINE) pthread_mutex_t thread_lock; ///< Held to start a thread.
    pthread_mutex_t fiber_lock;                       ///< Guards `idle_fibers`.
    Fiber *idle_fibers;
    _Atomic uint64_t stack_count, stack_limit;
    _Atomic bool shortage_reported;
};

/// The worker that this thread is, if any. Initial-exec, so that reading it is one instruction.
extern _Thread_local Worker *weft__current __attribute__((tls_model("initial-exec")));

/// What Worker.frame points to between jobs.
extern const Frame weft__no_frame;

/// Returns this thread's worker if it belongs to the pool.
static inline Worker *worker_in(const weft_pool *pool) {
    Worker *worker = weft__current;
    return worker && worker->pool == pool ? worker : NULL;
}

/// An address that no other living thread has, and no group.
static inline const Group *thread_identity(void) {
    return (const Group *)(const void *)&weft__current;
}

static inline void count_up(_Atomic uint64_t *counter, uint64_t amount) {
    // Release: whoever sees a job counted as finished sees the jobs that it submitted counted.
    atomic_store_explicit(counter, RELAXED(counter) + amount, memory_order_release);
}

// pool.c
weft_pool *weft__pool_create(const weft_pool_desc *given, const Resources *resources);

// report.c
/// Describes a failure and returns its status. `desc` may be NULL.
weft_status weft__pool_fail(const weft_pool_desc *desc, weft_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
/// Reports that one of `call`'s `arguments` is NULL.
weft_status weft__pool_refuse_null(const weft_pool *pool, const char *call, const char *arguments)
    __attribute__((cold));
/// Reports that a thread did not start, with this errno value.
weft_status weft__pool_fail_to_start(const weft_pool_desc *desc, int error);
uint64_t weft__pool_zone_begin(const Worker *worker, weft_zone_kind kind, uint64_t detail);
void weft__pool_zone_end(const Worker *worker, uint64_t token);

// stats.c
/// Tells whether, at some moment of the call, every job submitted had finished.
bool weft__pool_is_quiet(const weft_pool *pool);

// crew.c
bool weft__crew_init(Crew *crew, weft_pool *pool, uint32_t size, uint32_t lanes);
/// Starts threads until `count` run. Returns 0, or the errno value of the first failure.
int weft__crew_start(Crew *crew, uint32_t count);
/// Waits until no lane is leased.
void weft__crew_await_lanes(const Crew *crew);
/// Joins the threads, once the pool is stopping.
void weft__crew_stop(Crew *crew);
void weft__crew_free(Crew *crew);
/// Returns the worker after this one, threads before lanes; the first for NULL.
Worker *weft__crew_next(const Crew *crew, const Worker *worker);
/// Returns NULL only if every lane is leased and there is no memory for another. A thread's
/// detached jobs get a lane apart from those that it may wait for.
Worker *weft__lane_lease(Crew *crew, bool detached);

static inline bool lane_try_lease(Worker *lane) {
    // Acquire: pairs with lane_release.
    return !RELAXED(&lane->leased) &&
           !atomic_exchange_explicit(&lane->leased, true, memory_order_acquire);
}

static inline void lane_release(Worker *lane) {
    atomic_store_explicit(&lane->leased, false, memory_order_release);
}

// fiber.c
size_t weft__fiber_mapping_size(size_t stack_size);
/// Makes sure that the worker has a spare fiber; with `overdraw`, even past the limit.
bool weft__fiber_reserve(Worker *worker, bool overdraw);
/// Gives back all but `keep` of the worker's spare fibers, and all when stacks are scarce.
void weft__fiber_trim(Worker *worker, uint32_t keep);
void weft__fiber_free_idle(weft_pool *pool);

static inline void push_spare(Worker *worker, Fiber *fiber) {
    fiber->next = worker->spare;
    worker->spare = fiber;
    worker->spare_count++;
}

static inline Fiber *pop_spare(Worker *worker) {
    Fiber *fiber = worker->spare;
    worker->spare = fiber->next;
    worker->spare_count--;
    return fiber;
}

// steal.c
/// Counts the crew's queued jobs, stopping once it has `enough`.
uint64_t weft__crew_queued(const Crew *crew, uint64_t enough);
/// Tells whether weft__job_take would find something.
bool weft__job_in_sight(const Worker *worker);
/// Takes a job that the worker may run, from its own deque or another's.
bool weft__job_take(Worker *worker, Job *job);
/// Steals a job that the filter accepts, lanes first.
bool weft__job_steal(Worker *worker, const Filter *filter, Job *job);
/// Takes a job that the group needs, even from the middle of the worker's own deque.
bool weft__job_dig(Worker *worker, const Group *group, Job *job);
/// The running job waits for `job` and its siblings at the bottom of the deque: gives them its
/// root.
void weft__job_adopt(Worker *worker, Job *job);
/// Brings what a guest may run to the bottom of its deque. False if there is nothing.
bool weft__job_surface(Worker *guest);

// sleep.c
/// One spell of looking for work; zero it after finding some.
typedef struct Idle {
    uint32_t rounds;
    uint64_t deadline;
} Idle;

/// Spins for a moment, or sleeps if that has gone on long enough. `waiter` may be NULL.
void weft__worker_idle(Worker *worker, Waiter *waiter, Idle *idle);
/// Blocks for a moment because there is work but no stack. May end with a spare fiber.
void weft__worker_starve(Worker *worker);
void weft__worker_end_search(Worker *worker);
void weft__crew_attend(Crew *crew, const Group *root);

/// Follows every push, of a job with this root.
static inline void crew_notify(Crew *crew, const Group *root) {
    if (UNLIKELY(atomic_load(&crew->attention))) weft__crew_attend(crew, root);
}

/// Precedes anything but more searching.
static inline void worker_settle(Worker *worker) {
    if (worker->searching || worker->starved_since) weft__worker_end_search(worker);
}

// worker.c
/// The body of a pool thread, whose worker has a spare fiber.
void weft__worker_main(Worker *worker);
/// The body of every fiber.
void weft__fiber_main(Context *context);
/// Works until the waiter's group or event is done, as this thread's worker or as a guest. Its
/// fields but those and the scope are zero. With `eager` it enlists at once, so that a brief signal
/// is not missed.
void weft__pool_await(weft_pool *pool, Waiter *waiter, bool eager);
/// Enlists the waiter unless it is, or else marks it due.
void weft__waiter_enlist(Waiter *waiter);
/// Wakes a list of waiters, from any thread.
void weft__waiters_wake(Waiter *list);

// submit.c
/// weft_pool_submit for valid arguments, with no diagnostic.
bool weft__pool_try_submit(weft_pool *pool, weft_group *shell, weft_job_fn *fn, void *arg);
/// Queues a job on a lane of the crew for any of its threads. False without memory.
bool weft__crew_post(Crew *crew, Job job);

#endif
