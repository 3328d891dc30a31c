// A runtime's life: making it, running its loop, stopping it. It is freed only once stopped.
#include "runtime/assert.h"
#include "runtime/loop.h"
#include "runtime/loop_thread.h"
#include "runtime/room_table.h"

#include <xxhash.h>

static int open_loop(weft_runtime *runtime) {
    if (runtime->desc.loop) return weft__loop_join(runtime);
    int error = uv_loop_init(&runtime->own_loop);
    if (error) return error;
    runtime->desc.loop = &runtime->own_loop;
    error = weft__loop_join(runtime);
    if (error) uv_loop_close(&runtime->own_loop);
    return error;
}

static int open_resources(weft_runtime *runtime) {
    int error = uv_mutex_init(&runtime->lock);
    if (error) return error;
    error = uv_mutex_init(&runtime->visit_lock);
    if (!error) {
        error = uv_cond_init(&runtime->wait_finished);
        if (!error && (error = open_loop(runtime))) uv_cond_destroy(&runtime->wait_finished);
        if (error) uv_mutex_destroy(&runtime->visit_lock);
    }
    if (error) uv_mutex_destroy(&runtime->lock);
    return error;
}

static weft_runtime *create(const struct env *env, const weft_runtime_desc *desc) {
    weft_runtime *runtime = weft__env_allocate(env, sizeof *runtime);
    if (!runtime) {
        weft__env_no_memory(env, "make a runtime");
        return NULL;
    }
    *runtime = (weft_runtime){.env = *env, .desc = *desc, .loop_thread = uv_thread_self()};
    runtime->epoch = runtime_now(runtime);
    // The salt makes another runtime's room handles stale in this one.
    const uint64_t identity[] = {(uintptr_t)runtime, uv_hrtime()};
    runtime->id_salt = XXH3_64bits(identity, sizeof identity) >> 16;
    TAILQ_INIT(&runtime->notified);
    TAILQ_INIT(&runtime->ready);
    TAILQ_INIT(&runtime->unsaved);
    TAILQ_INIT(&runtime->unstarted);
    const int error = open_resources(runtime);
    if (!error) return runtime;
    weft__env_release(env, runtime, sizeof *runtime);
    weft__env_fail_os(env, error, "give a runtime its loop and timer", NULL);
    return NULL;
}

weft_runtime *weft_runtime_create_sized(const weft_runtime_desc *desc, size_t desc_size) {
    weft_runtime_desc known;
    const bool understood = weft__copy_versioned(&known, sizeof known, desc, desc_size);
    const struct env env = {known.allocator, known.diagnostics};
    if (!understood)
        weft__env_fail_version(&env, "weft_runtime_create");
    else if (!known.pool)
        weft__env_fail(&env, WEFT_ERR_INVALID, "a runtime needs a .pool to run its ticks on");
    else if (weft__env_check_allocator(&env) == WEFT_OK)
        return create(&env, &known);
    return NULL;
}

struct uv_loop_s *weft_runtime_loop(const weft_runtime *runtime) {
    return runtime ? runtime->desc.loop : NULL;
}

static bool is_settled(weft_runtime *runtime) {
    weft__loop_serve(runtime);
    uv_mutex_lock(&runtime->lock);
    const bool has_work =
        runtime->notified_count || !TAILQ_EMPTY(&runtime->unstarted) || runtime->closed;
    uv_mutex_unlock(&runtime->lock);
    return !has_work && !runtime->in_flight;
}

static weft_status run(weft_runtime *runtime, bool until_settled, const char *call) {
    const weft_status status = weft__loop_enter(runtime, call);
    if (status != WEFT_OK) return status;
    while (!runtime->stopped && !(until_settled && is_settled(runtime)))
        uv_run(runtime->desc.loop, UV_RUN_ONCE);
    weft__loop_leave(runtime);
    return WEFT_OK;
}

weft_status weft_runtime_run(weft_runtime *runtime) {
    return run(runtime, false, "weft_runtime_run");
}

weft_status weft_runtime_settle(weft_runtime *runtime) {
    return run(runtime, true, "weft_runtime_settle");
}

void weft_runtime_stop(weft_runtime *runtime) {
    if (!runtime) return;
    uv_mutex_lock(&runtime->lock);
    if (!runtime->stopping) {
        runtime->stopping = true;
        for (size_t i = 0; i < runtime->entry_count; i++)
            if (runtime->entries[i].id) weft__room_notify_locked(runtime->entries[i].room);
        runtime_wake_locked(runtime);
    }
    uv_mutex_unlock(&runtime->lock);
}

bool weft_runtime_stopping(weft_runtime *runtime) {
    if (!runtime) return true;
    uv_mutex_lock(&runtime->lock);
    const bool stopping = runtime->stopping;
    uv_mutex_unlock(&runtime->lock);
    return stopping;
}

void weft_runtime_wake(weft_runtime *runtime) {
    if (!runtime) return;
    uv_mutex_lock(&runtime->lock);
    runtime_wake_locked(runtime);
    uv_mutex_unlock(&runtime->lock);
}

static void close_leftover(uv_handle_t *handle, void *arg) {
    if (uv_is_closing(handle)) return;
    weft__env_fail(arg, WEFT_ERR_ORDER,
                   "a %s handle was still open on the runtime's own loop, and has been closed; "
                   "close it before weft_runtime_destroy()",
                   uv_handle_type_name(uv_handle_get_type(handle)));
    uv_close(handle, NULL);
}

static void close_own_loop(weft_runtime *runtime) {
    uv_run(&runtime->own_loop, UV_RUN_NOWAIT); // Close callbacks may close further handles.
    while (uv_loop_close(&runtime->own_loop) == UV_EBUSY) {
        uv_walk(&runtime->own_loop, close_leftover, &runtime->env);
        uv_run(&runtime->own_loop, UV_RUN_ONCE);
    }
}

void weft_runtime_destroy(weft_runtime *runtime) {
    if (!runtime || weft__loop_enter(runtime, "weft_runtime_destroy") != WEFT_OK) return;
    weft_runtime_stop(runtime);
    while (!runtime->stopped) uv_run(runtime->desc.loop, UV_RUN_ONCE);
    if (runtime->desc.loop == &runtime->own_loop) close_own_loop(runtime);
    WEFT_ASSERT(!runtime->rooms && !runtime->tasks && !runtime->waits);
    uv_cond_destroy(&runtime->wait_finished);
    uv_mutex_destroy(&runtime->visit_lock);
    uv_mutex_destroy(&runtime->lock);
    weft__env_release(&runtime->env, runtime->entries,
                      runtime->entry_count * sizeof(struct room_entry));
    weft__env_release(&runtime->env, runtime, sizeof *runtime);
}
