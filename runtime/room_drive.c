// The loop thread's side of a room: when its job is queued, and what follows the job's end. A room
// has at most one job and one save in flight, so a slow room cannot queue work ahead of the others.
#include "runtime/room_drive.h"
#include "runtime/assert.h"
#include "runtime/checkpoint.h"
#include "runtime/recorder.h"
#include "runtime/room.h"
#include "runtime/room_job.h"
#include "runtime/room_queue.h"
#include "runtime/room_table.h"
#include "runtime/room_visit.h"

static void track_overload(struct room *room) {
    const struct room_job *job = &room->job;
    const bool overran = job->ended > job->next_deadline;
    const bool changed = weft__pace_track_overload(&room->pace, overran, job->slips != 0);
    room->state.overloaded = room->pace.overloaded;
    uv_mutex_lock(&room->lock);
    room->stats.overruns += overran;
    room->stats.slips += job->slips;
    room->stats.overloads += changed && room->pace.overloaded;
    room->stats.overloaded = room->pace.overloaded;
    uv_mutex_unlock(&room->lock);
    if (changed) weft__room_call_hook(room, room->desc.on_overload);
}

static void end_job(struct room *room) {
    WEFT_ASSERT(room->working && room->runtime->in_flight > 0);
    room->working = false;
    room->runtime->in_flight--;
    if (room->job.snapshots) {
        WEFT_ASSERT(!room->saving);
        room->saving = true;
        room->runtime->in_flight++;
        weft__checkpoint_save(room);
    }
    if (room->job.paced) track_overload(room);
    if (room->job.ticks) weft__room_call_hook(room, room->desc.on_ticked);
}

static void start_job(struct room *room, struct room_job job) {
    weft_runtime *runtime = room->runtime;
    const uint32_t every = room->desc.checkpoint_every;
    if (job.ticks && every && ++room->ticks_unsaved >= every) room->checkpoint_due = true;
    job.snapshots = room->checkpoint_due && !room->saving;
    if (!job.ticks && !job.snapshots) return;
    if (job.snapshots) {
        room->checkpoint_due = false;
        room->ticks_unsaved = 0;
    }
    weft__loop_timers_cancel(&runtime->timers, &room->timer);
    job.dt = 1 / room->pace.rate;
    WEFT_ASSERT(!room->working);
    room->job = job;
    room->working = true;
    runtime->in_flight++;
    weft__room_queue(room);
}

// The room's schedule starts when the loop first sees it, so setting up many rooms makes none late.
static void apply_notices(struct room *room, const struct notices *notices) {
    weft_runtime *runtime = room->runtime;
    struct pace *pace = &room->pace;
    if (!room->started) {
        uint64_t first = runtime_now(runtime);
        if (!room->desc.unstaggered)
            first = weft__pace_stagger(notices->rate, room->ordinal, runtime->epoch, first);
        weft__pace_restart(pace, first, notices->rate);
        room->timer = (struct timer){.fire = weft__room_advance, .user = room};
        room->started = true;
    }
    if (notices->rate != pace->rate)
        weft__pace_restart(pace, weft__pace_deadline(pace), notices->rate);
    if (notices->resumed) {
        const uint64_t now = runtime_now(runtime);
        if (weft__pace_deadline(pace) < now) weft__pace_restart(pace, now, pace->rate);
    }
    if (notices->save_ended) {
        WEFT_ASSERT(room->saving && runtime->in_flight > 0);
        weft__checkpoint_end_save(room);
        room->saving = false;
        runtime->in_flight--;
    }
    if (notices->checkpoint && !room->removing) room->checkpoint_due = true;
    if (notices->remove && !room->removing) {
        room->removing = true;
        room->checkpoint_due = room->checkpoint_path != NULL;
    }
    // Only this thread writes it, so it reads it without the lock.
    if (notices->paused != room->stats.paused) {
        uv_mutex_lock(&room->lock);
        room->stats.paused = notices->paused;
        uv_mutex_unlock(&room->lock);
    }
}

// A resume may have dropped the steps since the notices were read.
static bool take_step(struct room *room) {
    uv_mutex_lock(&room->runtime->lock);
    const bool taken = room->notices.steps != 0;
    room->notices.steps -= taken;
    uv_mutex_unlock(&room->runtime->lock);
    return taken;
}

// Returns the job for the deadline that is due. If none is due, sets the timer and returns an empty
// job.
static struct room_job take_deadline(struct room *room) {
    struct pace *pace = &room->pace;
    const uint64_t now = runtime_now(room->runtime);
    if (weft__pace_deadline(pace) > now) {
        weft__loop_timers_set(&room->runtime->timers, &room->timer, weft__pace_deadline(pace));
        return (struct room_job){0};
    }
    struct room_job job = {.ticks = true, .paced = true, .slips = weft__pace_slip(pace, now)};
    job.deadline = weft__pace_deadline(pace);
    pace->next++;
    job.next_deadline = weft__pace_deadline(pace);
    return job;
}

static void finish_removal(struct room *room) {
    weft__room_end_visits(room);
    weft_snapshot_release(room->snapshot);
    weft__recorder_attach(&room->recorder, NULL);
    weft__room_unreserve(room);
    weft__room_call_hook(room, room->desc.on_removed);
    weft__room_unregister(room);
    weft__room_free(room);
}

void weft__room_advance(void *arg) {
    struct room *room = arg;
    struct notices notices = weft__room_take_notices(room);
    apply_notices(room, &notices);
    if (notices.job_ended) {
        end_job(room);
        notices =
            weft__room_take_notices(room); // What its hooks asked for holds from the next tick.
        apply_notices(room, &notices);
    }
    if (room->working) {
        weft__room_check_rescue(room);
        return;
    }

    weft__room_visit(room, notices.paused);
    weft__loop_timers_cancel(&room->runtime->timers, &room->timer);
    if (room->removing && !room->checkpoint_due && !room->saving)
        finish_removal(room);
    else if (room->removing || notices.paused)
        start_job(room, (struct room_job){.ticks = !room->removing && take_step(room)});
    else
        start_job(room, take_deadline(room));
}
