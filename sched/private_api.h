// What the runtime and the inspector need of sched/ beyond its public API.
// It is exported, but this header is not installed, and any release may change it.
#ifndef WEFT_SCHED_PRIVATE_API_H
#define WEFT_SCHED_PRIVATE_API_H

#include <weft/sched.h>

/// Makes weft_sched_destroy() refuse the scheduler, or lets it again. Any thread may call it.
/// Holding one that is already held is WEFT_ERR_BUSY, quietly.
WEFT_API weft_status weft_sched_set_held(weft_sched *sched, bool held);

/// How the inspector gets at a scheduler that someone else ticks. Give all three functions. They
/// come on the thread that uses the scheduler, between ticks.
typedef struct weft_observer {
    /// May use the world and the scheduler, and may wait. Returns whether the observer has edited
    /// the world since the last tick, so that a recorder logs that.
    bool (*before_tick)(weft_sched *sched, void *user);
    /// Must not change the world. A tick that is refused has no such call.
    void (*after_tick)(weft_sched *sched, void *user);
    /// Last, and once: the observer is being taken off, or the scheduler destroyed.
    void (*on_end)(weft_sched *sched, void *user);
    void *user;
} weft_observer;

/// Copies the observer, or with NULL takes it off. A scheduler has at most one; a second is
/// WEFT_ERR_DUPLICATE.
WEFT_API weft_status weft_sched_set_observer(weft_sched *sched, const weft_observer *observer);

/// Calls `before_tick` now, in place of the next tick, and returns its result; false if there is no
/// observer.
WEFT_API bool weft_sched_observe(weft_sched *sched);

/// Exchanges the scheduler's profiler hooks with these, between ticks. With hooks, the next tick is
/// timed.
WEFT_API weft_status weft_sched_swap_profiler(weft_sched *sched, weft_profiler *profiler);

#endif
