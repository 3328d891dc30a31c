// libuv does not say who runs a loop, so three handles find out. A prepare handle notes the thread
// before each poll, and a timer notes it as a run begins, since timers come before the first poll.
// From the prepare handle to a check handle, the loop is known to be running.
//
// In the loop's other phases it may be running or may have returned, and no callback marks the
// difference. There the loop thread looks for the host's call of uv_run() on its own stack.
#include "runtime/loop_thread.h"

#include <unwind.h>

struct run_search {
    struct run_call call; // The one to look for, or zeros for the innermost.
    bool in_uv_run, found;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *arg) {
    struct run_search *const search = arg;
    if (search->in_uv_run) {
        const struct run_call call = {_Unwind_GetCFA(frame), _Unwind_GetIP(frame)};
        if (!search->call.stack) search->call = call;
        search->found = call.stack == search->call.stack && call.site == search->call.site;
    }
    search->in_uv_run = _Unwind_GetRegionStart(frame) == (uintptr_t)uv_run;
    return search->found ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

// Looks on this thread's stack for a call of uv_run(), on any loop.
static struct run_search find_uv_run(struct run_call call) {
    struct run_search search = {.call = call};
    _Unwind_Backtrace(visit_frame, &search);
    return search;
}

static void note_run(weft_runtime *runtime, bool polling) {
    struct loop_probe *probe = &runtime->probe;
    uv_mutex_lock(&runtime->lock);
    runtime->loop_thread = uv_thread_self();
    probe->polling = polling;
    if (!runtime->running) probe->host_call = find_uv_run((struct run_call){0}).call;
    uv_mutex_unlock(&runtime->lock);
}

static void on_first_timer(uv_timer_t *handle) {
    note_run(handle->data, false);
}

static void before_poll(uv_prepare_t *handle) {
    note_run(handle->data, true);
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
    return probe->host_call.stack && uv_thread_equal(&runtime->loop_thread, &self) &&
           find_uv_run(probe->host_call).found;
}

weft_status weft__loop_enter(weft_runtime *runtime, const char *call) {
    if (!runtime) return refuse_null(NULL, call, "a runtime");
    uv_mutex_lock(&runtime->lock);
    const bool busy = is_running(runtime);
    if (!busy) {
        runtime->running = true;
        runtime->loop_thread = uv_thread_self();
        runtime->probe.host_call = (struct run_call){0};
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
