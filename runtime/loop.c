// The two handles that wake the runtime, and the pass that both of them trigger. A pass takes only
// the work that was there when it began, so that the loop's sockets get their turn.
#include "runtime/loop.h"
#include "runtime/assert.h"
#include "runtime/await.h"
#include "runtime/loop_thread.h"
#include "runtime/os.h"
#include "runtime/room_drive.h"

static void fire_due_timers(weft_runtime *runtime) {
    if (!runtime->timers.first) return;
    const uint64_t now = runtime_now(runtime);
    for (struct timer *timer; (timer = runtime->timers.first) && timer->deadline <= now;) {
        weft__loop_timers_cancel(&runtime->timers, timer);
        timer->fire(timer->user);
    }
}

static void set_alarm(weft_runtime *runtime) {
    const uint64_t deadline = runtime->timers.first ? runtime->timers.first->deadline : UINT64_MAX;
    // A replaced clock may have jumped since the alarm was set.
    if (deadline == runtime->alarm_deadline && !runtime->desc.clock.now) return;
    runtime->alarm_deadline = deadline;
    const uint64_t now = deadline == UINT64_MAX ? 0 : runtime_now(runtime);
    weft__alarm_set(runtime->alarm, deadline > now ? deadline - now : 0);
}

static struct room *first_notified(weft_runtime *runtime) {
    uv_mutex_lock(&runtime->lock);
    struct room *room = TAILQ_FIRST(&runtime->notified);
    uv_mutex_unlock(&runtime->lock);
    return room;
}

static void on_closed(uv_handle_t *handle) {
    weft_runtime *runtime = handle->data;
    if (--runtime->open_handles) return;
    weft__alarm_close(runtime->alarm);
    uv_mutex_lock(&runtime->lock);
    runtime->stopped = runtime->serving = true;
    uv_mutex_unlock(&runtime->lock);
    if (runtime->desc.on_stopped) runtime->desc.on_stopped(runtime->desc.user);
    uv_mutex_lock(&runtime->lock);
    runtime->serving = false;
    uv_mutex_unlock(&runtime->lock);
}

static void end_pass(weft_runtime *runtime) {
    uv_mutex_lock(&runtime->lock);
    const bool done = runtime->stopping && !runtime->rooms && !runtime->tasks && !runtime->waits &&
                      !runtime->runners && !runtime->rescuers;
    runtime->closed = done;
    runtime->serving = false;
    uv_mutex_unlock(&runtime->lock);
    if (done) {
        WEFT_ASSERT(!runtime->in_flight && !runtime->timers.first);
        uv_close((uv_handle_t *)&runtime->wakeup, on_closed);
        uv_close((uv_handle_t *)&runtime->alarm_poll, on_closed);
        weft__probe_close(runtime, on_closed);
    } else {
        set_alarm(runtime);
    }
}

void weft__loop_serve(weft_runtime *runtime) {
    uv_mutex_lock(&runtime->lock);
    const bool closed = runtime->closed;
    size_t budget = runtime->notified_count;
    runtime->loop_thread = uv_thread_self();
    runtime->serving = !closed;
    uv_mutex_unlock(&runtime->lock);
    if (closed) return;

    weft__waits_serve(runtime);
    fire_due_timers(runtime);
    for (struct room *room; budget-- && (room = first_notified(runtime));) {
        weft__room_advance(room);
        fire_due_timers(runtime); // More may have fallen due during the room's hooks.
    }
    end_pass(runtime);
}

static void on_wakeup(uv_async_t *handle) {
    weft__loop_serve(handle->data);
}

static void on_alarm(uv_poll_t *handle, int status, int events) {
    (void)status;
    (void)events;
    weft_runtime *runtime = handle->data;
    runtime->alarm_deadline = 0; // The descriptor stays readable until the alarm is set again.
    weft__loop_serve(runtime);
}

// A handle can be closed only by running its loop, which may be the user's. So every step that can
// fail comes before the first handle exists. uv_async_init() cannot fail here, because a loop
// already has the descriptor that its async handles share.
int weft__loop_join(weft_runtime *runtime) {
    runtime->alarm = weft__alarm_open();
    if (runtime->alarm < 0) return runtime->alarm;
    const int error = uv_poll_init(runtime->desc.loop, &runtime->alarm_poll, runtime->alarm);
    if (error) {
        weft__alarm_close(runtime->alarm);
        return error;
    }
    uv_async_init(runtime->desc.loop, &runtime->wakeup, on_wakeup);
    runtime->wakeup.data = runtime->alarm_poll.data = runtime;
    runtime->open_handles = 2 + weft__probe_open(runtime);
    uv_poll_start(&runtime->alarm_poll, UV_READABLE, on_alarm);
    return 0;
}
