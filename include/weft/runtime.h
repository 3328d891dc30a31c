// The server runtime: rooms that tick at fixed rates on one pool, driven by one libuv loop.
//
// The loop thread is the one that made the runtime, until another runs its loop. Unless a
// declaration says otherwise, any thread may make any call, also from a hook, until the runtime
// is destroyed. None is safe in a signal handler: use uv_signal_t.
#ifndef WEFT_RUNTIME_H
#define WEFT_RUNTIME_H

#include <weft/jobs.h>
#include <weft/replay.h>
#include <weft/sched.h>

WEFT_BEGIN_C

#define WEFT_MAX_ROOMS 16384 ///< In one runtime.
#define WEFT_MIN_RATE 0.001  ///< Ticks a second.
#define WEFT_MAX_RATE 10000.0
#define WEFT_MAX_INBOX_CAPACITY 0x100000
#define WEFT_MAX_INBOX_BYTES 0x40000000u

struct uv_loop_s;

typedef struct weft_runtime weft_runtime;

/// All zero is uv_hrtime(). The runtime sleeps as if the clock kept real time: after moving it
/// ahead, call weft_runtime_wake() or weft_runtime_settle().
typedef struct weft_clock {
    uint64_t (*now)(void *user); ///< Nanoseconds that never go back. Any thread may ask.
    void *user;
} weft_clock;

typedef struct weft_runtime_desc {
    weft_pool *pool;        ///< Required. It must outlive the runtime.
    struct uv_loop_s *loop; ///< Must outlive the runtime; default: a loop of its own.
    weft_clock clock;
    /// Called on the loop thread once a stop is complete, and the runtime has left the loop.
    void (*on_stopped)(void *user);
    void *user;
    weft_allocator allocator;
    weft_diagnostics diagnostics; ///< Called on the thread that failed, several at once.
} weft_runtime_desc;

WEFT_API weft_runtime *weft_runtime_create_sized(const weft_runtime_desc *desc, size_t desc_size);

/// Returns a runtime, which keeps its loop alive until it has stopped, or NULL.
WEFT_INLINE weft_runtime *weft_runtime_create(const weft_runtime_desc *desc) {
    return weft_runtime_create_sized(desc, sizeof *desc);
}

/// Stops the runtime, runs the loop until that is complete, and frees it. For the loop thread,
/// outside the loop's callbacks. Close your handles on the runtime's own loop first; its
/// requests are waited for. NULL is ignored.
WEFT_API void weft_runtime_destroy(weft_runtime *runtime);

/// The loop, for the application's sockets and signals.
WEFT_API struct uv_loop_s *weft_runtime_loop(const weft_runtime *runtime);

/// Runs the loop on this thread until the runtime has stopped. Calling uv_run() does as well.
/// Refused with WEFT_ERR_BUSY while the loop runs, whoever runs it, and so inside its callbacks.
WEFT_API weft_status weft_runtime_run(weft_runtime *runtime);

/// Like weft_runtime_run(), until no tick, timer or checkpoint is due or under way. With a replaced
/// clock this is how a test passes time.
WEFT_API weft_status weft_runtime_settle(weft_runtime *runtime);

/// Begins a clean stop, and returns: every room is removed, and every wait is cancelled or
/// finished. The stop is complete when those, and all tasks, have ended.
WEFT_API void weft_runtime_stop(weft_runtime *runtime);
WEFT_API bool weft_runtime_stopping(weft_runtime *runtime);

/// Makes the runtime read its clock again.
WEFT_API void weft_runtime_wake(weft_runtime *runtime);

/// Names a room in one runtime. Once its removal is complete, calls on it are WEFT_ERR_STALE.
typedef struct weft_room {
    uint64_t id;
} weft_room;

/// What a room's hooks are told. It lasts for the call. Times are those of the runtime's clock.
typedef struct weft_room_state {
    weft_runtime *runtime;
    weft_room room;
    weft_sched *sched;
    void *user;
    bool overloaded;
    uint64_t tick; ///< The tick that is about to run, or else the last one that ran.
    double dt;
    uint64_t lateness_ns; ///< From its deadline to its start.
    /// From its start to the end of `after_tick` and of a checkpoint's snapshot; 0 until then.
    uint64_t duration_ns;
    weft_status status; ///< The first failure of its inputs and its systems.
} weft_room_state;

/// A room's hooks are called one at a time, while its world is quiet, and are the only place
/// where the application may use the world and the scheduler.
typedef void weft_room_fn(const weft_room_state *state);

typedef struct weft_room_desc {
    /// Required. It is the runtime's until `on_removed`, and cannot be destroyed before then. Its
    /// world is in no other room.
    weft_sched *sched;
    const char *name; ///< Unique in the runtime; default: "room-" and a number.
    double rate;      ///< Ticks a second, each with a step of 1 / rate; 0 is 60.
    bool paused;
    /// Makes the first tick due at once. By default it comes within one period, so that the ticks
    /// of many rooms are spread out.
    bool unstaggered;

    /// The most overdue ticks that are kept, to follow a late one at once. Older ones slip: they
    /// never run, and are counted. 0 is 4; negative is none.
    int32_t max_catch_up;
    /// A tick overruns if it ends after the next one's deadline. Overload starts with a slip or
    /// this many overruns in a row; 0 is 3.
    uint32_t overload_after;
    uint32_t recover_after; ///< It ends after this many ticks in a row without; 0 is 30.

    uint32_t inbox_capacity; ///< Inputs that may wait for a tick; 0 is 1,024.
    size_t inbox_bytes;      ///< Their total size; 0 is 64 KiB, or the largest event if larger.

    /// Where snapshots are saved, atomically and beside the ticks: periodically, when asked, and
    /// when the room is removed.
    const char *checkpoint_path;
    /// Ticks between them; 0 is never. One that is due while another is written waits for that.
    uint32_t checkpoint_every;

    weft_recorder *recorder; ///< Of `sched`; logs every tick. Close it in a hook, or later.

    // These two run on the pool, as part of the tick's job.
    weft_room_fn *before_tick; ///< What it posts is part of this tick.
    weft_room_fn *after_tick;
    // These run on the loop thread, so they may use sockets, and should be brief.
    weft_room_fn *on_ticked;
    weft_room_fn *on_overload; ///< When `overloaded` changes.
    weft_room_fn *on_removed;  ///< Last, and once. It may destroy the scheduler and the world.
    void *user;
} weft_room_desc;

WEFT_API weft_room weft_room_add_sized(weft_runtime *runtime, const weft_room_desc *desc,
                                       size_t desc_size);

/// Returns a null handle, and calls no hook, if the room is refused or the runtime is stopping.
WEFT_INLINE weft_room weft_room_add(weft_runtime *runtime, const weft_room_desc *desc) {
    return weft_room_add_sized(runtime, desc, sizeof *desc);
}

// These ask, and return. A tick that has been started ends first.

/// Writes the last checkpoint, then calls `on_removed`. Inputs still in the inbox are dropped.
WEFT_API weft_status weft_room_remove(weft_runtime *runtime, weft_room room);

/// The time spent paused is not caught up: a tick that fell due in it is due when the room resumes.
WEFT_API weft_status weft_room_pause(weft_runtime *runtime, weft_room room);
WEFT_API weft_status weft_room_resume(weft_runtime *runtime, weft_room room);

/// Pauses the room, and runs one more tick for each call. Resuming drops the steps not yet run.
WEFT_API weft_status weft_room_step(weft_runtime *runtime, weft_room room);

/// Changes the step, and the spacing of the deadlines after the next one.
WEFT_API weft_status weft_room_set_rate(weft_runtime *runtime, weft_room room, double rate);

/// Asks for a checkpoint, paused or not. Refused if the room has no `checkpoint_path`.
WEFT_API weft_status weft_room_checkpoint(weft_runtime *runtime, weft_room room);

/// Replaces the room's recorder, to start, stop (NULL) or rotate a log. Only from one of the
/// room's hooks; the old recorder may be closed at once.
WEFT_API weft_status weft_room_set_recorder(weft_runtime *runtime, weft_room room,
                                            weft_recorder *recorder);

/// Copies an event into the inbox, to be emitted at the start of the next tick, in the order of
/// posting. The queue was registered before the room was added. A full inbox is WEFT_ERR_FULL,
/// which reaches the diagnostic callback once a tick at most. Allocates nothing.
WEFT_API weft_status weft_room_post(weft_runtime *runtime, weft_room room, weft_queue queue,
                                    const void *event, size_t size);

WEFT_END_C

#endif
