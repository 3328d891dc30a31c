// A room's state, by who may touch it. Its world belongs to its one job while that is out, and to
// the loop thread otherwise; the pool's queue and the runtime's lock hand it over.
#ifndef WEFT_RUNTIME_ROOM_H
#define WEFT_RUNTIME_ROOM_H

#include "runtime/histogram.h"
#include "runtime/inbox.h"
#include "runtime/pace.h"
#include "runtime/state.h"

#include <stdatomic.h>
#include <weft/snapshot.h>

/// News and requests for the loop thread.
struct notices {
    // These stand until they are changed.
    double rate;
    bool paused, remove;
    uint64_t steps;
    // Reading the mail clears these.
    bool resumed, checkpoint, job_ended, save_ended;
};

/// What the loop asks of the room's job, and the times that it is judged by.
struct room_job {
    bool ticks;
    bool snapshots; ///< The job clears it if it could not.
    bool paced;     ///< Its tick had a deadline, as a step's has not.
    double dt;
    uint64_t deadline, next_deadline, slips;
    uint64_t ended;
};

struct queue_meter {
    weft_queue queue;
    const char *name; ///< The world's.
    size_t event_size;
    uint64_t depth;
};

struct system_meter {
    weft_system system;
    char *name;
    uint64_t runs, skips, failures;
    struct histogram work;
};

struct room {
    // Fixed once the room is ready.
    weft_runtime *runtime;
    weft_room_desc desc; ///< With its defaults resolved, and its strings below.
    char *name, *checkpoint_path;
    weft_room handle;
    uint64_t ordinal;
    size_t index;

    // Under the runtime's lock.
    struct notices notices;
    bool is_notified, is_ready, wants_rescue;
    TAILQ_ENTRY(room) notified_link, ready_link;

    // Under this lock.
    uv_mutex_t lock;
    struct inbox inbox;
    weft_room_stats stats; ///< The members that nothing else here holds.
    struct histogram lateness, duration;
    struct queue_meter *queues; ///< In the order of their handles.
    struct system_meter **systems;
    size_t queue_count, system_count;

    // These go with the world.
    struct room_job job;
    weft_room_state state;
    weft_recorder *recorder;
    _Atomic(uv_thread_t) hook_thread; ///< Who is inside one of its hooks; else 0.

    // The save's while one is out; otherwise they go with the world.
    weft_snapshot *snapshot, *old_snapshot;
    uint64_t snapshot_tick;

    // The loop thread's.
    struct pace pace;
    struct timer timer;
    uint32_t ticks_unsaved;
    bool started, working, saving, removing, checkpoint_due;
};

// In room_table.c. Only a call that holds one of the two locks may keep a room.

/// Gives the room a slot, its handle and its name, unless one of them is taken.
weft_status weft__room_reserve(struct room *room);

/// Makes a reserved room reachable, and starts it. It may be gone when this returns.
void weft__room_publish(struct room *room);

/// Lets other rooms have its name and world.
void weft__room_unreserve(struct room *room);

/// Frees the slot. Afterwards no other thread holds the room, or can find it.
void weft__room_unregister(struct room *room);

/// Return the room with the runtime's lock held, or with its own; or report why not in `status`.
struct room *weft__room_find(weft_runtime *runtime, weft_room handle, const char *call,
                             weft_status *status);
struct room *weft__room_lock(weft_runtime *runtime, weft_room handle, const char *call,
                             weft_status *status);

/// Returns the next room from `*index` on with its own lock held, and moves `*index` past it; or
/// NULL.
struct room *weft__room_lock_next(weft_runtime *runtime, size_t *index);

/// Has the loop read the room's mail. With the runtime's lock held.
void weft__room_notify_locked(struct room *room);

/// Sets a flag in the room's mail, from its job or its save. The room may be gone on return.
void weft__room_report(struct room *room, bool *flag);

/// Takes the mail, for the loop thread. A stop reads as `remove`.
struct notices weft__room_take_notices(struct room *room);

// In room.c.
void weft__room_free(struct room *room);

// In room_drive.c, for the loop thread: does whatever the room `arg` is ready for, which may free
// it.
void weft__room_advance(void *arg);

// In room_queue.c, for the loop thread.

/// Sees to it that the room's job runs, once.
void weft__room_queue(struct room *room);

/// If the job has not started, rescues it or sets the room's timer for that.
void weft__room_check_rescue(struct room *room);

// In room_job.c.
void weft__room_run_job(void *arg); ///< Takes the room.
void weft__room_call_hook(struct room *room, weft_room_fn *hook);

// In checkpoint.c: the first is for the job, and the second then for the loop thread.
bool weft__checkpoint_take(struct room *room);
void weft__checkpoint_save(struct room *room);

// In meters.c.
bool weft__meters_init(struct room *room);
void weft__meters_free(struct room *room);

/// NULL if the queue was not in the world when the room was added.
struct queue_meter *weft__meters_find_queue(const struct room *room, weft_queue queue);

/// Counts the tick that the room's job has just run.
void weft__meters_count_tick(struct room *room);

/// With the room's lock held.
weft_room_stats weft__meters_read(const struct room *room);

#endif
