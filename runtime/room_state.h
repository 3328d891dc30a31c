// A room's state, grouped by who may touch it. The world belongs to the room's job while that is in
// flight, and to the loop thread otherwise. The runtime's lock orders each hand-over.
#ifndef WEFT_RUNTIME_ROOM_STATE_H
#define WEFT_RUNTIME_ROOM_STATE_H

#include "runtime/histogram.h"
#include "runtime/inbox.h"
#include "runtime/pace.h"
#include "runtime/state.h"

#include <stdatomic.h>
#include <weft/snapshot.h>

/// What other threads have asked of a room, or told it, for the loop thread to act on.
struct notices {
    // These keep their values until they are changed.
    double rate;
    bool paused, remove;
    uint64_t steps;
    // Taking the notices clears these.
    bool resumed, checkpoint, job_ended, save_ended;
};

/// What the loop asks of the room's job, and the times that show whether it overran.
struct room_job {
    bool ticks;
    bool snapshots; ///< The job clears it if it could not.
    bool paced;     ///< The tick has a deadline. One from weft_room_step() has none.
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

    // These belong to whoever has the world.
    struct room_job job;
    weft_room_state state;
    weft_recorder *recorder;
    _Atomic(uv_thread_t) hook_thread; ///< The thread inside one of its hooks, or 0.

    // These belong to the save while one is in flight, and otherwise to whoever has the world.
    weft_snapshot *snapshot, *old_snapshot;
    uint64_t snapshot_tick;

    // Only the loop thread uses these.
    struct pace pace;
    struct timer timer;
    struct visitor visitor; ///< The one that last visited it.
    void *visitor_slot;
    uint32_t ticks_unsaved;
    TAILQ_ENTRY(room) unsaved_link;
    uv_thread_t save_thread;
    bool has_save_thread;
    bool working, saving; ///< Whether its job, and its save, are in flight.
    bool started, removing, checkpoint_due;
};

#endif
