// Checkpoints: the room's job takes a snapshot, and a task saves it while the room ticks on. The
// room keeps its last snapshot, so that the next one copies only the chunks that changed.
#include "runtime/checkpoint.h"
#include "runtime/assert.h"
#include "runtime/room_table.h"

#include <weft/save.h>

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

static void write_snapshot(void *arg) {
    struct room *room = arg;
    weft_snapshot_release(room->old_snapshot);
    room->old_snapshot = NULL;
    count_checkpoint(room,
                     weft_snapshot_save_file(room->snapshot, room->checkpoint_path) == WEFT_OK);
}

// A wait for the disk leaves the background threads to other tasks. It cannot be refused, as this
// task holds off the end of a stop.
static void save(weft_runtime *runtime, void *arg) {
    struct room *room = arg;
    weft_await_call(runtime, write_snapshot, room);
    weft__room_report(room, &room->notices.save_ended);
}

void weft__checkpoint_save(struct room *room) {
    if (weft_runtime_start_task(room->runtime, save, room) == WEFT_OK) return;
    // That failure has been reported. Delaying the loop is better than losing the checkpoint.
    write_snapshot(room);
    weft__room_report(room, &room->notices.save_ended);
}
