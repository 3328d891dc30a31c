// A room's job on the pool: a tick between its hooks, a snapshot, or both. The job ends by telling
// the loop thread, which may then free the room.
#include "runtime/room_job.h"
#include "runtime/assert.h"
#include "runtime/checkpoint.h"
#include "runtime/meters.h"
#include "runtime/recorder.h"
#include "runtime/room_table.h"

void weft__room_call_hook(struct room *room, weft_room_fn *hook) {
    if (!hook) return;
    // Relaxed: a thread only compares this with its own id, which no other thread stores.
    atomic_store_explicit(&room->hook_thread, uv_thread_self(), memory_order_relaxed);
    weft__recorder_set_busy(room->recorder, false);
    hook(&room->state);
    weft__recorder_set_busy(room->recorder, true);
    atomic_store_explicit(&room->hook_thread, (uv_thread_t){0}, memory_order_relaxed);
}

static weft_status tick_with_inputs(struct room *room) {
    uv_mutex_lock(&room->lock);
    const struct input_buffer *buffer = weft__inbox_take(&room->inbox);
    uv_mutex_unlock(&room->lock);
    const double dt = room->job.dt;
    if (room->recorder)
        return weft_recorder_tick(room->recorder, dt, buffer->inputs, buffer->count);
    return weft__tick_unrecorded(room->desc.sched, dt, buffer->inputs, buffer->count);
}

static void tick(struct room *room, uint64_t start) {
    weft_room_state *state = &room->state;
    state->tick = weft_sched_next_tick(state->sched);
    state->dt = room->job.dt;
    state->lateness_ns = room->job.paced ? start - room->job.deadline : 0;
    state->duration_ns = 0;
    state->status = WEFT_OK;
    weft__room_call_hook(room, room->desc.before_tick);
    state->tick = weft_sched_next_tick(state->sched); // The hook may have rolled the world back.
    state->status = tick_with_inputs(room);
    weft__meters_count_tick(room);
    weft__room_call_hook(room, room->desc.after_tick);
}

void weft__room_run_job(struct room *room) {
    struct room_job *job = &room->job;
    WEFT_ASSERT(job->ticks || job->snapshots);
    const uint64_t start = runtime_now(room->runtime);
    if (job->ticks) tick(room, start);
    if (job->snapshots) job->snapshots = weft__checkpoint_take(room);
    job->ended = runtime_now(room->runtime);
    if (job->ticks) {
        room->state.duration_ns = job->ended - start;
        uv_mutex_lock(&room->lock);
        weft__histogram_add(&room->duration, room->state.duration_ns);
        if (job->paced) weft__histogram_add(&room->lateness, room->state.lateness_ns);
        uv_mutex_unlock(&room->lock);
    }
    weft__room_report(room, &room->notices.job_ended);
}
