// Gets rooms' jobs onto the pool. Ticks are not pre-empted, so slow rooms can hold every worker; a
// job that is stuck behind them is rescued by a background thread. For that, jobs wait in a list of
// the runtime's, and the pool is given runners, at least one for each job. A runner runs whichever
// job is first in the list. A job stays in the list while its rescuer is queued, since the
// background threads may be busy too.
#include "runtime/room_queue.h"
#include "runtime/assert.h"
#include "runtime/room_job.h"

// A room is rescued once the workers have started no room's job for half of its period, clamped to
// this range.
enum { MIN_RESCUE_DELAY_NS = 2000000, MAX_RESCUE_DELAY_NS = 50000000 };

// Takes the room off the ready list, with the runtime's lock held. The caller that gets true must
// run the job.
static bool claim(weft_runtime *runtime, struct room *room) {
    if (!room || !room->is_ready) return false;
    TAILQ_REMOVE(&runtime->ready, room, ready_link);
    WEFT_ASSERT(runtime->ready_count > 0);
    runtime->ready_count--;
    room->is_ready = room->wants_rescue = false;
    return true;
}

static void run_first_ready(void *arg) {
    weft_runtime *runtime = arg;
    const uint64_t now = runtime_now(runtime);
    uv_mutex_lock(&runtime->lock);
    struct room *room = TAILQ_FIRST(&runtime->ready);
    const bool claimed = claim(runtime, room);
    runtime->runners--;
    runtime->runners_progress_at = now;
    if (runtime->stopping) runtime_wake_locked(runtime);
    uv_mutex_unlock(&runtime->lock);
    if (claimed) weft__room_run_job(room);
}

// For a job that the pool refused, and has reported. Delaying the loop is better than losing the
// tick.
static void run_on_loop_thread(weft_runtime *runtime, struct room *room) {
    uv_mutex_lock(&runtime->lock);
    runtime->runners--;
    const bool claimed = claim(runtime, room);
    uv_mutex_unlock(&runtime->lock);
    if (claimed) weft__room_run_job(room);
}

void weft__room_queue(struct room *room) {
    weft_runtime *runtime = room->runtime;
    const uint64_t now = runtime_now(runtime);
    uv_mutex_lock(&runtime->lock);
    WEFT_ASSERT(!room->is_ready);
    TAILQ_INSERT_TAIL(&runtime->ready, room, ready_link);
    room->is_ready = true;
    if (!runtime->runners) runtime->runners_progress_at = now;
    const bool needs_runner = ++runtime->ready_count > runtime->runners;
    runtime->runners += needs_runner;
    WEFT_ASSERT(runtime->runners >= runtime->ready_count);
    uv_mutex_unlock(&runtime->lock);
    if (needs_runner &&
        weft_pool_detach(runtime->desc.pool, NULL, run_first_ready, runtime) != WEFT_OK)
        run_on_loop_thread(runtime, room);
    weft__room_check_rescue(room);
}

static uint64_t rescue_delay(const struct room *room) {
    const uint64_t half = (uint64_t)(5e8 / room->pace.rate);
    return half < MIN_RESCUE_DELAY_NS   ? MIN_RESCUE_DELAY_NS
           : half > MAX_RESCUE_DELAY_NS ? MAX_RESCUE_DELAY_NS
                                        : half;
}

static void run_rescuer(void *arg) {
    weft_runtime *runtime = arg;
    uv_mutex_lock(&runtime->lock);
    struct room *room = TAILQ_FIRST(&runtime->ready);
    while (room && !room->wants_rescue) room = TAILQ_NEXT(room, ready_link);
    const bool claimed = claim(runtime, room);
    runtime->rescuers--;
    if (runtime->stopping) runtime_wake_locked(runtime);
    uv_mutex_unlock(&runtime->lock);
    if (!claimed) return;
    uv_mutex_lock(&room->lock);
    room->stats.rescues++;
    uv_mutex_unlock(&room->lock);
    weft__room_run_job(room);
}

void weft__room_check_rescue(struct room *room) {
    weft_runtime *runtime = room->runtime;
    const uint64_t now = runtime_now(runtime);
    uv_mutex_lock(&runtime->lock);
    const uint64_t limit = runtime->runners_progress_at + rescue_delay(room);
    const bool waiting = room->is_ready && !room->wants_rescue, late = waiting && now >= limit;
    room->wants_rescue |= late;
    const bool send = late && runtime->rescuers < runtime->ready_count;
    runtime->rescuers += send;
    uv_mutex_unlock(&runtime->lock);
    if (waiting && !late) weft__loop_timers_set(&runtime->timers, &room->timer, limit);
    if (send && weft_pool_background(runtime->desc.pool, NULL, run_rescuer, runtime) != WEFT_OK)
        run_rescuer(runtime);
}
