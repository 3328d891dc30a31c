// A room's state, by who may touch it. Its world belongs to its one job while that is out, and to
// the loop thread otherwise; the pool's queue and the runtime's lock hand it over.
#ifndef WEFT_RUNTIME_ROOM_H
#define WEFT_RUNTIME_ROOM_H

#include "runtime/driver.h"
#include "runtime/histogram.h"
#include "runtime/inbox.h"
#include "runtime/pace.h"

#include <stdatomic.h>
#include <weft/snapshot.h>

/// News and requests for the loop thread.
typedef struct Mail {
    // These stand until they are changed.
    double rate;
    bool paused, remove;
    uint64_t steps;
    // Reading the mail clears these.
    bool resumed, checkpoint, job_ended, save_ended;
} Mail;

/// What the loop asks of the room's job, and the times that it is judged by.
typedef struct Shift {
    bool ticks;
    bool snapshots; ///< The job clears it if it could not.
    bool paced;     ///< Its tick had a deadline, as a step's has not.
    double dt;
    uint64_t deadline, next_deadline, slips;
    uint64_t ended;
} Shift;

typedef struct QueueMeter {
    weft_queue queue;
    const char *name; ///< The world's.
    size_t event_size;
    uint64_t depth;
} QueueMeter;

typedef struct SystemMeter {
    weft_system system;
    char *name;
    uint64_t runs, skips, failures;
    Histogram work;
} SystemMeter;

struct Room {
    // Fixed once the room is ready.
    weft_runtime *runtime;
    weft_room_desc desc; ///< With its defaults resolved, and its strings below.
    char *name, *checkpoint_path;
    weft_room handle;
    uint64_t ordinal;
    size_t slot;

    // Under the runtime's lock.
    Mail mail;
    bool is_mailed, is_ready, wants_rescue;
    TAILQ_ENTRY(Room) mail_link, ready_link;

    // Under this lock.
    uv_mutex_t lock;
    Inbox inbox;
    weft_room_stats stats; ///< The members that nothing else here holds.
    Histogram lateness, duration;
    QueueMeter *queues; ///< In the order of their handles.
    SystemMeter **systems;
    size_t queue_count, system_count;

    // These go with the world.
    Shift shift;
    weft_room_state state;
    weft_recorder *recorder;
    _Atomic(uv_thread_t) hook_thread; ///< Who is inside one of its hooks; else 0.

    // The save's while one is out; otherwise they go with the world.
    weft_snapshot *snapshot, *old_snapshot;
    uint64_t snapshot_tick;

    // The loop thread's.
    Pace pace;
    Timer timer;
    uint32_t ticks_unsaved;
    bool started, working, saving, leaving, checkpoint_due;
};

// In room_table.c. Only a call that holds one of the two locks may keep a room.

/// Gives the room a slot, its handle and its name, unless one of them is taken.
weft_status weft__room_reserve(Room *room);

/// Makes a reserved room reachable, and starts it. It may be gone when this returns.
void weft__room_publish(Room *room);

/// Lets other rooms have its name and world.
void weft__room_vacate(Room *room);

/// Frees the slot. Afterwards no other thread holds the room, or can find it.
void weft__room_withdraw(Room *room);

/// Return the room with the runtime's lock held, or with its own; or report why not in `status`.
Room *weft__room_find(weft_runtime *runtime, weft_room handle, const char *call,
                      weft_status *status);
Room *weft__room_lock(weft_runtime *runtime, weft_room handle, const char *call,
                      weft_status *status);

/// Returns the next room from `*slot` on with its own lock held, and moves `*slot` past it; or
/// NULL.
Room *weft__room_lock_next(weft_runtime *runtime, size_t *slot);

/// Has the loop read the room's mail. With the runtime's lock held.
void weft__room_mail_locked(Room *room);

/// Sets a flag in the room's mail, from its job or its save. The room may be gone on return.
void weft__room_report(Room *room, bool *flag);

/// Takes the mail, for the loop thread. A stop reads as `remove`.
Mail weft__room_read_mail(Room *room);

// In room.c.
void weft__room_free(Room *room);

// In room_drive.c, for the loop thread: does whatever the room `arg` is ready for, which may free
// it.
void weft__room_advance(void *arg);

// In room_queue.c, for the loop thread.

/// Sees to it that the room's job runs, once.
void weft__room_queue(Room *room);

/// If the job has not started, rescues it or sets the room's timer for that.
void weft__room_watch(Room *room);

// In room_job.c.
void weft__room_job(void *arg); ///< Takes the room.
void weft__room_call_hook(Room *room, weft_room_fn *hook);

// In checkpoint.c: the first is for the job, and the second then for the loop thread.
bool weft__checkpoint_take(Room *room);
void weft__checkpoint_save(Room *room);

// In meters.c.
bool weft__meters_init(Room *room);
void weft__meters_free(Room *room);

/// NULL if the queue was not in the world when the room was added.
QueueMeter *weft__meters_find_queue(const Room *room, weft_queue queue);

/// Counts the tick that the room's job has just run.
void weft__meters_count_tick(Room *room);

/// With the room's lock held.
weft_room_stats weft__meters_read(const Room *room);

#endif
