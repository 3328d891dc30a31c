// The pool's data.
//
// A pool has two thread groups, the workers and the background threads, which never take each
// other's jobs. A worker is a deque plus the state of the one thread that owns it. A pool thread
// owns its worker for life. A lane is a worker that any other thread leases for the length of a
// call, to push jobs or to wait; together the lanes are the injection queue. Jobs run only on
// pooled fibers.
#ifndef WEFT_JOBS_STATE_H
#define WEFT_JOBS_STATE_H

#include "jobs/context.h"
#include "jobs/deque.h"
#include "jobs/job_env.h"
#include "jobs/parker.h"
#include "jobs/placement.h"

// thread_group.sleep_counts counts the group's own sleeping threads in its low bits. The bits above
// count other threads that sleep while they may depend on the group's jobs.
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

/// A wait in progress. It lives on the waiting stack. Once it is enlisted in its group or event, it
/// ends only by being woken.
struct waiter {
    struct waiter *next; ///< In a group's or event's list, then in the inbox or the ready list.
    struct worker *worker;
    struct fiber *fiber;
    struct job_group *group; ///< What it waits for: this, or else `event`.
    struct job_event *event;
    const struct job_group *scope; ///< A lane in this wait may run jobs with this root, if any.
    struct waiter *older, *newer;  ///< The worker's other waits.
    bool enlisted;
    bool suspended; ///< Its fiber was switched away from in this wait, not in one nested above it.
    bool due;       ///< It was woken, and may return.
};

/// Written by the worker's thread alone.
struct counters {
    _Atomic uint64_t submitted, started, finished, steals, sleeps, suspensions;
};

struct thread_group {
    // Read on every push, and written only when a thread falls asleep or wakes.
    _Alignas(CACHE_LINE) _Atomic uint32_t sleep_counts;
    _Atomic uint32_t started; ///< How many of `workers`, from the first, have a thread.
    uint32_t size;
    uint64_t spin_ns, short_spin_ns;
    struct worker *workers;
    _Atomic(struct worker *) lanes; ///< Only grows, at the front.
    weft_pool *pool;

    _Alignas(CACHE_LINE) _Atomic uint32_t
        searching;                   ///< Threads that will look for jobs again before they sleep.
    _Atomic uint32_t awaiting_stack; ///< Threads blocked for lack of a stack.
    _Atomic uint64_t asleep[WEFT_MAX_WORKERS / 64];               ///< One bit a thread.
    _Atomic(struct worker *) sleeping_lanes[SLEEPING_LANE_SLOTS]; ///< Hashed by scope.
};

struct worker {
    struct deque deque;

    // Read by other threads, and seldom written.
    _Alignas(CACHE_LINE) struct worker *next_lane;
    _Atomic uintptr_t last_user;             ///< The thread that last leased the lane.
    _Atomic(const struct job_group *) scope; ///< The scope of a sleeping lane's first wait.
    os_thread thread;
    uint32_t index;
    bool inherits_pin; ///< A pinned thread started its thread.

    // Written by other threads.
    _Alignas(CACHE_LINE) _Atomic(struct waiter *) inbox; ///< Woken waits, newest first.
    _Atomic uint32_t active_wakers;                      ///< Wakers that may yet touch the parker.
    struct parker parker;

    // Used by the owning thread.
    _Alignas(CACHE_LINE) weft_pool *pool;
    struct thread_group *threads;
    const struct frame *frame;
    uintptr_t floor; ///< A copy of the running fiber's.
    struct thread_env env;
    bool profiled;
    bool is_lane;
    bool slept_long;     ///< Its last sleep was long, so its next idle spell probably is.
    bool searching;      ///< Counted in thread_group.searching.
    bool takes_any_job;  ///< False for a lane, unless the pool cannot start any thread.
    _Atomic bool leased; ///< Orders one thread's use of a lane before the next one's.
    struct counters counters;
    struct fiber *fiber;
    struct fiber *spare; ///< Idle fibers kept at hand.
    uint32_t spare_count;
    uint32_t resumes;            ///< Fibers resumed since a job last started.
    uint32_t takes;              ///< Attempts to take a job.
    uint64_t searched_slots;     ///< Slots of its deque that its waits have searched.
    uint64_t awaits_stack_since; ///< When it began to wait for a stack, or 0.
    struct waiter *ready, *ready_last;
    struct waiter *waits;      ///< The newest.
    struct waiter *first_wait; ///< A lane's outermost wait.
    struct worker *lane_cursor;
    struct worker *outer; ///< The worker of another pool that leased this lane, or NULL.
    struct fiber root;    ///< The thread's own stack.

    _Alignas(CACHE_LINE) struct deque_slot first_slots[FIRST_RING_SLOTS];
};

/// The calls that tests replace, to make them fail or to stand for another machine.
struct os_calls {
    void *(*map_stack)(size_t size);
    int (*start_thread)(os_thread *thread, void *(*run)(void *), void *arg);
    void (*allowed_cpus)(struct cpu_mask *allowed);
};

struct weft_pool {
    struct thread_group foreground, background;
    weft_pool_desc desc; ///< With every default filled in.
    struct os_calls os_calls;
    struct placement placement;
    struct float_mode float_mode; ///< The creating thread's, in which every job starts.
    // A process may hold several copies of the library, as when a plug-in links its own. These are
    // functions of the copy that made the pool, so that all copies agree on which worker a thread
    // is, and so that no thread or idle fiber is left in the code of a plug-in that is unloaded.
    struct worker **(*current_slot)(void);
    void *(*thread_main)(void *worker);
    void (*init_fiber)(struct context *context, void *stack, size_t size);
    struct frame no_frame; ///< All zero: what worker.frame points to between jobs.
    bool oversubscribed;   ///< More workers than CPUs.
    _Atomic bool stopping;
    const uint32_t *fork_count; ///< Changes in a forked child.
    _Atomic uint32_t fork_state;
    size_t mapping_size;

    _Alignas(CACHE_LINE) os_lock thread_lock; ///< Held to start a thread.
    os_lock fiber_lock;                       ///< Guards `idle_fibers`.
    struct fiber *idle_fibers;
    _Atomic uint64_t stack_count, stack_limit;
    _Atomic bool shortage_reported;
    struct cpu_mask allowed_cpus;
};

/// The worker that this thread is, if it is one of a pool that this copy of the library made. Its
/// model must not be initial-exec, with which a plug-in that links the library may fail to load.
extern _Thread_local struct worker *weft__current;

/// Returns the address of this thread's weft__current.
struct worker **weft__current_slot(void);

static ALWAYS_INLINE struct worker *if_in_pool(struct worker *worker, const weft_pool *pool) {
    return LIKELY(worker && worker->pool == pool) ? worker : NULL;
}

/// Returns this thread's worker if it belongs to the pool.
static inline struct worker *worker_in(const weft_pool *pool) {
    return if_in_pool(*pool->current_slot(), pool);
}

/// A faster worker_in, which also returns NULL for a NULL pool and for one that another copy made.
static ALWAYS_INLINE struct worker *worker_in_own(const weft_pool *pool) {
    return if_in_pool(weft__current, pool);
}

/// An address that no other living thread has, and no group.
static inline const struct job_group *thread_identity(const weft_pool *pool) {
    return (const struct job_group *)(const void *)pool->current_slot();
}

/// Adds to a counter that only the calling thread writes.
static ALWAYS_INLINE void count_up(_Atomic uint64_t *counter, uint64_t amount) {
// Release: whoever sees a job counted as finished sees the jobs that it submitted counted.
#if defined(__x86_64__) && !defined(WEFT_TSAN)
    // Every store is a release here, but compilers make three instructions of the line below.
    __asm__ volatile("addq %1, %0" : "+m"(*(uint64_t *)counter) : "er"(amount) : "cc", "memory");
#else
    atomic_store_explicit(counter, RELAXED(counter) + amount, memory_order_release);
#endif
}

/// Makes the worker of the thread with this index, or a lane if the index is the group's size.
void weft__worker_init(struct worker *worker, struct thread_group *threads, uint32_t index);
/// Returns uninitialised workers, or NULL.
struct worker *weft__workers_allocate(const struct thread_group *threads, uint32_t count);

#endif
