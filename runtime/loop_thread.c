// libuv does not say who runs a loop, so three handles find out. A prepare handle notes the thread
// before each poll, and a timer notes it as a run begins, since timers come before the first poll.
// From the prepare handle to a check handle, the loop is known to be running.
//
// In the loop's other phases it may be running or may have returned, and no callback marks the
// difference. There the loop thread looks for the host's call of uv_run() on its own stack.
#include "runtime/loop_thread.h"

#include <unwind.h>

static _Unwind_Reason_Code count_uv_run(struct _Unwind_Context *frame, void *count) {
    *(unsigned *)count += _Unwind_GetRegionStart(frame) == (uintptr_t)uv_run;
    return _URC_NO_REASON;
}

// How many calls of uv_run() this thread is inside, on any loop.
static unsigned uv_run_depth(void) {
    unsigned count = 0;
    _Unwind_Backtrace(count_uv_run, &count);
    return count;
}

// `frame` is the address of the calling callback's stack frame. It stays the same throughout a call
// of uv_run(), which saves walking the stack in every iteration.
static void note_run(weft_runtime *runtime, const void *frame, bool polling) {
    struct loop_probe *probe = &runtime->probe;
    uv_mutex_lock(&runtime->lock);
    runtime->loop_thread = uv_thread_self();
    probe->polling = polling;
    if (!runtime->running && frame != probe->frame) {
        probe->frame = frame;
        probe->host_depth = uv_run_depth();
    }
    uv_mutex_unlock(&runtime->lock);
}

static void on_first_timer(uv_timer_t *handle) {
    note_run(handle->data, __builtin_frame_address(0), false);
}

static void before_poll(uv_prepare_t *handle) {
    note_run(handle->data, __builtin_frame_address(0), true);
}

static void end_poll(weft_runtime *runtime) {
    uv_mutex_lock(&runtime->lock);
    runtime->probe.polling = false;
    uv_mutex_unlock(&runtime->lock);
}

static void after_poll(uv_check_t *handle) {
    end_poll(handle->data);
}

int weft__probe_open(weft_runtime *runtime) {
    struct loop_probe *probe = &runtime->probe;
    uv_timer_init(runtime->desc.loop, &probe->timer);
    uv_prepare_init(runtime->desc.loop, &probe->prepare);
    uv_check_init(runtime->desc.loop, &probe->check);
    probe->timer.data = probe->prepare.data = probe->check.data = runtime;
    uv_timer_start(&probe->timer, on_first_timer, 0, 0);
    uv_prepare_start(&probe->prepare, before_poll);
    uv_check_start(&probe->check, after_poll);
    uv_unref((uv_handle_t *)&probe->timer);
    uv_unref((uv_handle_t *)&probe->prepare);
    uv_unref((uv_handle_t *)&probe->check);
    return 3;
}

void weft__probe_close(weft_runtime *runtime, uv_close_cb on_closed) {
    uv_close((uv_handle_t *)&runtime->probe.timer, on_closed);
    uv_close((uv_handle_t *)&runtime->probe.prepare, on_closed);
    uv_close((uv_handle_t *)&runtime->probe.check, on_closed);
    end_poll(runtime); // The check handle will not be called again.
}

// Call it with the lock held.
static bool is_running(const weft_runtime *runtime) {
    const struct loop_probe *probe = &runtime->probe;
    if (runtime->running || runtime->serving || probe->polling) return true;
    // No call runs the host's loop once the runtime has left it.
    if (runtime->stopped && runtime->desc.loop != &runtime->own_loop) return false;
    const uv_thread_t self = uv_thread_self();
    return probe->host_depth && uv_thread_equal(&runtime->loop_thread, &self) &&
           uv_run_depth() >= probe->host_depth;
}

weft_status weft__loop_enter(weft_runtime *runtime, const char *call) {
    if (!runtime) return refuse_null(NULL, call, "a runtime");
    uv_mutex_lock(&runtime->lock);
    const bool busy = is_running(runtime);
    if (!busy) {
        runtime->running = true;
        runtime->loop_thread = uv_thread_self();
        runtime->probe.frame = NULL;
        runtime->probe.host_depth = 0;
    }
    uv_mutex_unlock(&runtime->lock);
    if (!busy) return WEFT_OK;
    return weft__env_fail(&runtime->env, WEFT_ERR_BUSY,
                          "%s was called while the loop runs; call weft_runtime_stop() there, "
                          "and this once the loop has returned",
                          call);
}

void weft__loop_leave(weft_runtime *runtime) {
    // The host may be the next to run the loop.
    if (!runtime->closed) uv_timer_start(&runtime->probe.timer, on_first_timer, 0, 0);
    uv_mutex_lock(&runtime->lock);
    runtime->running = false;
    uv_mutex_unlock(&runtime->lock);
}
