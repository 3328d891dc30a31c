// Checkpoints: the room's job takes a snapshot, and a thread saves it while the room ticks on. The
// room keeps its last snapshot, so that the next one copies only the chunks that changed.
//
// Each save has a thread of its own, because users' blocking calls can hold all of libuv's threads
// and all of the pool's background threads.
#include "runtime/checkpoint.h"
#include "runtime/assert.h"
#include "runtime/room_table.h"

#include <weft/save.h>

// Further saves wait their turn.
enum { MAX_SAVE_THREADS = 4 };

static void count_checkpoint(struct room *room, bool written) {
    uv_mutex_lock(&room->lock);
    ++*(written ? &room->stats.checkpoints : &room->stats.checkpoint_failures);
    if (written) room->stats.checkpoint_tick = room->snapshot_tick;
    uv_mutex_unlock(&room->lock);
}

bool weft__checkpoint_take(struct room *room) {
    weft_snapshot *snapshot = weft_snapshot_take(weft_sched_world(room->desc.sched));
    if (!snapshot) {
        count_checkpoint(room, false);
        return false;
    }
    WEFT_ASSERT(!room->old_snapshot);
    room->old_snapshot = room->snapshot;
    room->snapshot = snapshot;
    room->snapshot_tick = weft_sched_next_tick(room->desc.sched);
    return true;
}

static void save(void *arg) {
    struct room *room = arg;
    weft_snapshot_release(room->old_snapshot);
    room->old_snapshot = NULL;
    count_checkpoint(room,
                     weft_snapshot_save_file(room->snapshot, room->checkpoint_path) == WEFT_OK);
    weft__room_report(room, &room->notices.save_ended);
}

static void start_waiting_saves(weft_runtime *runtime) {
    while (runtime->save_threads < MAX_SAVE_THREADS && !TAILQ_EMPTY(&runtime->unsaved)) {
        struct room *room = TAILQ_FIRST(&runtime->unsaved);
        TAILQ_REMOVE(&runtime->unsaved, room, unsaved_link);
        const int error = uv_thread_create(&room->save_thread, save, room);
        room->has_save_thread = !error;
        runtime->save_threads += !error;
        if (!error) continue;
        // Delaying the loop is better than losing the checkpoint.
        weft__env_fail_os(&runtime->env, error, "start a thread, so the loop thread saves",
                          room->checkpoint_path);
        save(room);
    }
}

void weft__checkpoint_save(struct room *room) {
    TAILQ_INSERT_TAIL(&room->runtime->unsaved, room, unsaved_link);
    start_waiting_saves(room->runtime);
}

void weft__checkpoint_end_save(struct room *room) {
    if (!room->has_save_thread) return;
    uv_thread_join(&room->save_thread); // Sending the notice was its last act.
    room->has_save_thread = false;
    WEFT_ASSERT(room->runtime->save_threads > 0);
    room->runtime->save_threads--;
    start_waiting_saves(room->runtime);
}
