// A work-stealing pool of fibers, usable without the rest of Weft.
//
// Unless a declaration says otherwise, any thread may make any call, several at once, from inside
// a job or from outside. A started job stays on its thread, and a wait keeps errno, the
// floating-point mode and C++ exceptions in flight. A job starts in the floating-point mode that
// its pool was made in.
//
// A forked child can use a pool that had no job in progress. Otherwise its calls that would queue
// or wait fail with WEFT_ERR_ORDER.
#ifndef WEFT_JOBS_H
#define WEFT_JOBS_H

#include <weft/base.h>
#include <weft/executor.h>

WEFT_BEGIN_C

/// The bounds of weft_pool_desc.stack_size, in bytes.
#define WEFT_MIN_STACK_SIZE ((size_t)16 << 10)
#define WEFT_MAX_STACK_SIZE ((size_t)1 << 30)

typedef struct weft_pool weft_pool;

/// A job must return: no longjmp or C++ exception may leave it.
typedef void weft_job_fn(void *arg);
typedef void weft_range_fn(size_t begin, size_t end, void *arg);

/// Counts unfinished jobs of one pool. Zero it before first use; it needs no clean-up, and can be
/// used again once done. It must stay where it is until a wait on it returns, weft_group_done says
/// so, or its completion starts: from then on the pool does not touch it.
typedef struct weft_group {
    uint64_t opaque[8];
} weft_group;

/// A flag that jobs and threads can wait for. Zero is unset; it needs no clean-up. It may be freed
/// once all of its waits have returned, even while the call that set it has not.
typedef struct weft_job_event {
    uint64_t opaque[2];
} weft_job_event;

typedef struct weft_pool_desc {
    /// Counts the calling thread, which works while it waits. 0 is weft_available_cpus(). At most
    /// WEFT_MAX_WORKERS.
    uint32_t workers;
    /// Threads for background jobs, started at first use. 0 is 2. At most WEFT_MAX_WORKERS.
    uint32_t background_threads;
    /// Bytes of stack that every job can count on. 0 is 256 KiB.
    size_t stack_size;
    /// Stacks besides the one of each pool thread; a suspended job holds one. 0 is 16,384. Passed,
    /// with a diagnostic, only where every thread would otherwise stay blocked.
    uint32_t max_stacks;
    /// Microseconds that an idle worker looks for work before it sleeps; negative is none. 0 is 50,
    /// or 4 after a long sleep.
    int32_t spin_us;
    /// Binds each pool thread to a CPU. With hwloc they spread over the machine, and steal from
    /// their cache and NUMA neighbours first. The calling thread is never bound.
    bool pin;
    weft_allocator allocator;     ///< For all but stacks, which are mapped.
    weft_diagnostics diagnostics; ///< Called on the thread that failed, several at once.
    weft_profiler profiler;       ///< Gets WEFT_ZONE_JOB, _STEAL, _SLEEP and _WAIT.
} weft_pool_desc;

/// Returns how many CPUs the process may use, by its affinity and cgroup quota; at least 1. A
/// pinned job gets the same count as the thread that made its pool.
WEFT_API uint32_t weft_available_cpus(void);

WEFT_API weft_pool *weft_pool_create_sized(const weft_pool_desc *desc, size_t desc_size);

/// Starts `workers - 1` threads. Returns NULL for a bad descriptor, or without memory or threads.
WEFT_INLINE weft_pool *weft_pool_create(const weft_pool_desc *desc) {
    return weft_pool_create_sized(desc, sizeof *desc);
}

/// Runs every job still queued, waits for all to end, and frees the pool; events that jobs wait for
/// must therefore be set. Refused inside one of the pool's jobs. Once it is called, only the pool's
/// jobs may begin calls on the pool. NULL is ignored.
WEFT_API void weft_pool_destroy(weft_pool *pool);

/// Returns the resolved `.workers`, or 0 for NULL.
WEFT_API uint32_t weft_pool_workers(const weft_pool *pool);

/// Queues `job(arg)` as part of the group, and never runs it itself. What a background job submits
/// stays in the background. A tick may wait for what its systems submit, so detach work that
/// outlasts it. Fails, with nothing queued, if a queue cannot grow.
WEFT_API weft_status weft_pool_submit(weft_pool *pool, weft_group *group, weft_job_fn *job,
                                      void *arg);

/// Returns when the group has no unfinished job, and works meanwhile; an outside thread takes only
/// work that descends from the group. Any number may wait on one group. Fails only for a null
/// argument, after a fork, or with WEFT_ERR_CYCLE for a job that waits on its own group.
WEFT_API weft_status weft_pool_wait(weft_pool *pool, weft_group *group);

/// Tells, without waiting, whether the group has no unfinished job. With one worker, jobs may not
/// start until somebody waits: use a completion instead of polling.
WEFT_API bool weft_group_done(const weft_group *group);

/// Calls `body` on [0, grain), [grain, 2 * grain) and so on up to `count`, in parallel, and waits.
/// Grain 0 picks one from the count alone. Each range starts in the caller's floating-point mode.
/// Fails only for a null argument.
WEFT_API weft_status weft_pool_for(weft_pool *pool, size_t count, size_t grain, weft_range_fn *body,
                                   void *arg);

/// Queues a job that runs on the workers although nobody waits; one thread's detached jobs start
/// in order. `group` may be NULL. The first call starts one more thread, which from then on is the
/// worker that the caller would have been. Fails without memory, or if the pool has no thread and
/// cannot start one.
WEFT_API weft_status weft_pool_detach(weft_pool *pool, weft_group *group, weft_job_fn *job,
                                      void *arg);

/// Queues a job for the background threads, where it may block or run long without holding up the
/// workers. While it waits on an event or a group, its thread runs other background jobs. `group`
/// may be NULL. Fails without memory, or if no background thread can start.
WEFT_API weft_status weft_pool_background(weft_pool *pool, weft_group *group, weft_job_fn *job,
                                          void *arg);

/// Queues `job(arg)` once `group` is done, which may be now; nobody needs to wait. The job counts
/// in `next`, which may be NULL, from this call on. A group holds one completion at a time: a
/// second is WEFT_ERR_BUSY. Fails like weft_pool_detach otherwise.
WEFT_API weft_status weft_pool_then(weft_pool *pool, weft_group *group, weft_group *next,
                                    weft_job_fn *job, void *arg);

/// Like weft_pool_then, but calls `callback(arg)` directly: on the thread that ends the group's
/// last job, or in this call if the group is done. The callback should be brief and must not wait.
WEFT_API weft_status weft_pool_notify(weft_pool *pool, weft_group *group, weft_job_fn *callback,
                                      void *arg);

/// Returns once the event is set. A job is suspended and its thread does other work; an outside
/// thread sleeps. In a job it fails with WEFT_ERR_NO_MEMORY, without waiting, if no stack is left.
WEFT_API weft_status weft_pool_wait_event(weft_pool *pool, weft_job_event *event);

/// Sets the event and ends its waits, which see what the caller wrote before. Allocates nothing.
WEFT_API void weft_job_event_set(weft_job_event *event);

/// Unsets the event. Waits that an earlier set ended still return.
WEFT_API void weft_job_event_reset(weft_job_event *event);

WEFT_API bool weft_job_event_is_set(const weft_job_event *event);

/// Returns an executor whose tasks are jobs of the pool, and whose waits suspend a job's fiber. It
/// lasts as long as the pool. For NULL it is the executor with no threads.
WEFT_API weft_executor weft_pool_executor(weft_pool *pool);

/// Totals since the pool was made, then three gauges. Each is exact while the pool is quiet.
typedef struct weft_pool_stats {
    uint64_t submitted;   ///< Jobs queued.
    uint64_t started;     ///< Jobs begun.
    uint64_t steals;      ///< Jobs taken from another thread's queue.
    uint64_t sleeps;      ///< Times that a thread slept for lack of work.
    uint64_t suspensions; ///< Waits that left their stack for another.
    uint64_t queued;      ///< Jobs in the queues now.
    uint64_t stacks;      ///< Stacks mapped now, in use or pooled.
    uint64_t threads;     ///< Threads that the pool runs now, background ones included.
} weft_pool_stats;

WEFT_API void weft_pool_get_stats_sized(const weft_pool *pool, weft_pool_stats *stats,
                                        size_t stats_size);

/// Sums the workers' counters without stopping them. A NULL pool gives zeros.
WEFT_INLINE void weft_pool_get_stats(const weft_pool *pool, weft_pool_stats *stats) {
    weft_pool_get_stats_sized(pool, stats, sizeof *stats);
}

/// A source of memory whose large blocks, such as a world's chunks, are interleaved page by page
/// across the NUMA nodes. Without hwloc, or on one node, it is ordinary memory.
typedef struct weft_numa weft_numa;

/// Returns NULL without memory.
WEFT_API weft_numa *weft_numa_create(void);

/// Returns an allocator for any number of worlds and pools; destroy them before `numa`. For NULL
/// it is the default allocator.
WEFT_API weft_allocator weft_numa_allocator(weft_numa *numa);

/// Gives the memory back to the system. NULL is ignored.
WEFT_API void weft_numa_destroy(weft_numa *numa);

WEFT_END_C

#endif
