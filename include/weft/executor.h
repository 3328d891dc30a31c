// How a scheduler reaches threads. The pool is one executor; a host's task system is another.
#ifndef WEFT_EXECUTOR_H
#define WEFT_EXECUTOR_H

#include <weft/base.h>

WEFT_BEGIN_C

/// Room for an executor's one-shot signal. Weft zeroes it before each use.
typedef struct weft_latch {
    uint64_t opaque[8];
} weft_latch;

/// Copied by value. All zero means no threads: everything runs on the caller. Give `submit` and
/// `workers` together.
typedef struct weft_executor {
    /// Arranges for `task(arg)` to be called exactly once: on any thread, inline, or however late,
    /// even after the scheduler is gone. Returns false if it never will be. Called from any thread
    /// that runs Weft's work. A task waits at most 20 microseconds for more work, and fewer than
    /// `workers` are outstanding for one scheduler. A task that is never called leaks one small
    /// allocation.
    bool (*submit)(void *user, void (*task)(void *arg), void *arg);
    void *user;
    /// How many threads may work on a tick at once, the ticking one included. At most
    /// WEFT_MAX_WORKERS.
    uint32_t workers;
    /// Optional, both or neither; without them a thread that waits for running work spins and
    /// yields. `wait` returns once `signal` has been called on the latch, before or after, and from
    /// then on neither touches the latch. Each latch has one waiter and one signal.
    void (*wait)(void *user, weft_latch *latch);
    void (*signal)(void *user, weft_latch *latch);
} weft_executor;

WEFT_END_C

#endif
