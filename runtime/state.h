// The runtime's state. Other threads leave work under `lock` and wake the loop, whose thread does
// it. The runtime leaves its loop only when no room, task or wait can reach it again.
#ifndef WEFT_RUNTIME_STATE_H
#define WEFT_RUNTIME_STATE_H

#include "runtime/env.h"
#include "runtime/private_api.h"
#include "runtime/timers.h"

#include <stdatomic.h>
#include <sys/queue.h>
#include <uv.h>
#include <weft/await.h>

struct room;

/// An entry in the table of rooms.
struct room_entry {
    struct room *room;
    uint64_t id;     ///< The room's handle; 0 until it is ready.
    uint64_t serial; ///< How many rooms were published before it.
    /// What no other room may share. The world is NULL once the room has given both up.
    const weft_world *world;
    uint64_t name_hash;
};

/// What loop_thread.c uses to see the loop run. The last three are under the runtime's lock.
struct loop_probe {
    uv_timer_t timer;
    uv_prepare_t prepare;
    uv_check_t check;
    bool polling; ///< Some thread is between the prepare and the check handle.
    /// Where the host last ran the loop from; zeros if the runtime has run it since.
    struct run_call {
        uintptr_t stack, site;
    } host_call;
};

struct visitor {
    weft_room_visit_fn *visit;
    void *user;
    uint64_t serial; ///< How many times the runtime's visitor had been set.
};

struct weft_runtime {
    struct env env;
    weft_runtime_desc desc; ///< With `loop` resolved.
    uint64_t epoch;         ///< When it was made.

    uv_mutex_t visit_lock; ///< Held across a visit, and taken before `lock`.
    struct visitor visitor;
    _Atomic uint64_t visitor_serial; ///< The visitor's, to read without the lock.

    /// Taken before a room's lock, and never held across a hook or a diagnostic.
    uv_mutex_t lock;
    uv_cond_t wait_finished; ///< For waiters that block their thread for lack of a fiber.
    struct room_entry *entries;
    size_t entry_count;
    uint64_t id_salt, rooms_added, rooms_published;
    size_t rooms, tasks, waits;
    TAILQ_HEAD(, room) notified; ///< The rooms that have notices for the loop thread.
    size_t notified_count;
    TAILQ_HEAD(, room) ready; ///< The rooms whose job has not started.
    size_t ready_count;
    size_t runners, rescuers;     ///< Pool jobs that will each take a room from `ready`.
    uint64_t runners_progress_at; ///< When a runner last started, or the first was queued.
    TAILQ_HEAD(, weft_wait) unstarted;
    uv_thread_t loop_thread;
    bool running, serving; ///< The loop thread is inside one of our calls, or of our callbacks.
    bool stopping;
    bool closed;  ///< `wakeup` may no longer be sent.
    bool stopped; ///< The handles have closed. The loop thread reads this and `closed` unlocked.
    struct loop_probe probe;

    // Only the loop thread uses these.
    uv_loop_t own_loop;
    uv_async_t wakeup;
    uv_poll_t alarm_poll;
    int alarm, open_handles;
    uint64_t alarm_deadline; ///< What the alarm is set for; 0 if it must be set again.
    struct timers timers;
    LIST_HEAD(, weft_wait) cancellable;
    size_t in_flight;           ///< Rooms' jobs and saves that have not reported back.
    TAILQ_HEAD(, room) unsaved; ///< The rooms whose save waits for a thread.
    size_t save_threads;
};

static inline uint64_t runtime_now(const weft_runtime *runtime) {
    const weft_clock *clock = &runtime->desc.clock;
    return clock->now ? clock->now(clock->user) : uv_hrtime();
}

/// Call it with the lock held, which keeps the handle from closing during the send.
static inline void runtime_wake_locked(weft_runtime *runtime) {
    if (!runtime->closed) uv_async_send(&runtime->wakeup);
}

static inline const struct env *env_of(const weft_runtime *runtime) {
    return runtime ? &runtime->env : NULL;
}

/// Reports that `call` was given NULL in place of `needs`.
static inline weft_status refuse_null(const weft_runtime *runtime, const char *call,
                                      const char *needs) {
    weft__env_fail(env_of(runtime), WEFT_ERR_INVALID, "%s needs %s, not NULL", call, needs);
    return WEFT_ERR_INVALID;
}

#endif
