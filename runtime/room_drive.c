// The loop thread's side of a room: when its job goes out, and what follows its return. A room has
// at most one job and one save out, so however slow it is, it takes no other room's turn.
#include "runtime/room.h"

static void judge_tick(Room *room) {
    const Shift *shift = &room->shift;
    const bool overran = shift->ended > shift->next_deadline;
    const bool changed = weft__pace_judge(&room->pace, overran, shift->slips != 0);
    room->state.overloaded = room->pace.overloaded;
    uv_mutex_lock(&room->lock);
    room->stats.overruns += overran;
    room->stats.slips += shift->slips;
    room->stats.overloads += changed && room->pace.overloaded;
    room->stats.overloaded = room->pace.overloaded;
    uv_mutex_unlock(&room->lock);
    if (changed) weft__room_call_hook(room, room->desc.on_overload);
}

static void end_shift(Room *room) {
    room->working = false;
    room->runtime->errands--;
    if (room->shift.snapshots) {
        room->saving = true;
        room->runtime->errands++;
        weft__checkpoint_save(room);
    }
    if (room->shift.paced) judge_tick(room);
    if (room->shift.ticks) weft__room_call_hook(room, room->desc.on_ticked);
}

static void start_shift(Room *room, Shift shift) {
    weft_runtime *runtime = room->runtime;
    const uint32_t every = room->desc.checkpoint_every;
    if (shift.ticks && every && ++room->ticks_unsaved >= every) room->checkpoint_due = true;
    shift.snapshots = room->checkpoint_due && !room->saving;
    if (!shift.ticks && !shift.snapshots) return;
    if (shift.snapshots) {
        room->checkpoint_due = false;
        room->ticks_unsaved = 0;
    }
    weft__timers_cancel(&runtime->timers, &room->timer);
    shift.dt = 1 / room->pace.rate;
    room->shift = shift;
    room->working = true;
    runtime->errands++;
    weft__room_queue(room);
}

// The room's schedule starts when the loop first sees it, so setting up many rooms makes none late.
static void follow_mail(Room *room, const Mail *mail) {
    weft_runtime *runtime = room->runtime;
    Pace *pace = &room->pace;
    if (!room->started) {
        uint64_t first = runtime_now(runtime);
        if (!room->desc.unstaggered)
            first = weft__pace_stagger(mail->rate, room->ordinal, runtime->epoch, first);
        weft__pace_restart(pace, first, mail->rate);
        room->started = true;
    }
    if (mail->rate != pace->rate) weft__pace_restart(pace, weft__pace_deadline(pace), mail->rate);
    if (mail->resumed) {
        const uint64_t now = runtime_now(runtime);
        if (weft__pace_deadline(pace) < now) weft__pace_restart(pace, now, pace->rate);
    }
    if (mail->save_ended) {
        room->saving = false;
        runtime->errands--;
    }
    if (mail->checkpoint && !room->leaving) room->checkpoint_due = true;
    if (mail->remove && !room->leaving) {
        room->leaving = true;
        room->checkpoint_due = room->checkpoint_path != NULL;
    }
    // Only this thread writes it, so it reads it without the lock.
    if (mail->paused != room->stats.paused) {
        uv_mutex_lock(&room->lock);
        room->stats.paused = mail->paused;
        uv_mutex_unlock(&room->lock);
    }
}

// A resume may have dropped the steps since the mail was read.
static bool take_step(Room *room) {
    uv_mutex_lock(&room->runtime->lock);
    const bool taken = room->mail.steps != 0;
    room->mail.steps -= taken;
    uv_mutex_unlock(&room->runtime->lock);
    return taken;
}

// Takes the deadline that is due, or sets the timer for it.
static Shift take_deadline(Room *room) {
    Pace *pace = &room->pace;
    const uint64_t now = runtime_now(room->runtime);
    if (weft__pace_deadline(pace) > now) {
        weft__timers_set(&room->runtime->timers, &room->timer, weft__pace_deadline(pace));
        return (Shift){0};
    }
    Shift shift = {.ticks = true, .paced = true, .slips = weft__pace_slip(pace, now)};
    shift.deadline = weft__pace_deadline(pace);
    pace->next++;
    shift.next_deadline = weft__pace_deadline(pace);
    return shift;
}

static void retire(Room *room) {
    weft_snapshot_release(room->snapshot);
    weft__room_vacate(room);
    weft__room_call_hook(room, room->desc.on_removed);
    weft__room_withdraw(room);
    weft__room_free(room);
}

void weft__room_advance(void *arg) {
    Room *room = arg;
    Mail mail = weft__room_read_mail(room);
    follow_mail(room, &mail);
    if (mail.job_ended) {
        end_shift(room);
        mail = weft__room_read_mail(room); // What its hooks asked for holds from the next tick.
        follow_mail(room, &mail);
    }
    if (room->working) {
        weft__room_watch(room);
        return;
    }

    weft__timers_cancel(&room->runtime->timers, &room->timer);
    if (room->leaving && !room->checkpoint_due && !room->saving)
        retire(room);
    else if (room->leaving || mail.paused)
        start_shift(room, (Shift){.ticks = !room->leaving && take_step(room)});
    else
        start_shift(room, take_deadline(room));
}
