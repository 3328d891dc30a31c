// The ready-made waits, each built on weft__await(): timers, blocking calls and files.
#include "ecs/private_api.h"
#include "runtime/await.h"
#include "runtime/file.h"

#include <weft/save.h>

struct sleep {
    weft_runtime *runtime;
    uint64_t deadline;
    struct timer timer;
};

static void end_sleep(void *wait) {
    weft_wait_finish(wait, 0);
}

static int start_sleep(weft_wait *wait, uv_loop_t *loop, void *user) {
    (void)loop;
    struct sleep *sleep = user;
    sleep->timer = (struct timer){.fire = end_sleep, .user = wait};
    weft__loop_timers_set(&sleep->runtime->timers, &sleep->timer, sleep->deadline);
    return 0;
}

static void cancel_sleep(weft_wait *wait, void *user) {
    struct sleep *sleep = user;
    weft__loop_timers_cancel(&sleep->runtime->timers, &sleep->timer);
    weft_wait_finish(wait, UV_ECANCELED);
}

weft_status weft_await_timer(weft_runtime *runtime, uint64_t ns) {
    if (!runtime) return refuse_null(NULL, "weft_await_timer", "a runtime");
    const uint64_t now = runtime_now(runtime);
    struct sleep sleep = {.runtime = runtime,
                          .deadline = ns < UINT64_MAX - now ? now + ns : UINT64_MAX};
    const weft_await_desc desc = {.start = start_sleep, .cancel = cancel_sleep, .user = &sleep};
    return weft__await(runtime, &desc, "await a timer", NULL);
}

/// Work for libuv's threads, with the arguments of every kind of call.
struct blocking_call {
    int64_t (*run)(const struct blocking_call *call); ///< Returns a count, or a libuv error.
    weft_job_fn *function;
    void *arg;
    const char *path;
    size_t size;
    uint64_t offset;

    uv_work_t request;
    weft_wait *wait;
    int64_t result;
};

static void run_on_libuv_thread(uv_work_t *request) {
    struct blocking_call *call = request->data;
    call->result = call->run(call);
}

static void end_call(uv_work_t *request, int error) {
    const struct blocking_call *call = request->data;
    weft_wait_finish(call->wait, error ? error : call->result);
}

static int start_call(weft_wait *wait, uv_loop_t *loop, void *user) {
    struct blocking_call *call = user;
    call->wait = wait;
    call->request.data = call;
    return uv_queue_work(loop, &call->request, run_on_libuv_thread, end_call);
}

static weft_status await_blocking(weft_runtime *runtime, struct blocking_call *call,
                                  const char *verb) {
    return weft__await(runtime, &(weft_await_desc){.start = start_call, .user = call}, verb,
                       call->path);
}

static int64_t run_call(const struct blocking_call *call) {
    call->function(call->arg);
    return 0;
}

weft_status weft_await_call(weft_runtime *runtime, weft_job_fn *call, void *arg) {
    if (!runtime || !call)
        return refuse_null(runtime, "weft_await_call", "a runtime and a function");
    return await_blocking(runtime,
                          &(struct blocking_call){.run = run_call, .function = call, .arg = arg},
                          "await a call");
}

static int64_t run_read(const struct blocking_call *call) {
    const int file = weft__file_open(call->path);
    if (file < 0) return file;
    const int64_t result = weft__file_read(file, call->offset, call->arg, call->size);
    weft__file_close(file);
    return result;
}

weft_status weft_await_read(weft_runtime *runtime, const char *path, uint64_t offset, void *buffer,
                            size_t capacity, size_t *size) {
    if (!runtime || !path || !size || (capacity && !buffer))
        return refuse_null(runtime, "weft_await_read", "a runtime, a path, a buffer and a size");
    struct blocking_call call = {
        .run = run_read, .path = path, .arg = buffer, .size = capacity, .offset = offset};
    const weft_status status = await_blocking(runtime, &call, "read");
    *size = status == WEFT_OK ? (size_t)call.result : 0;
    return status;
}

struct replacement {
    const char *path;
    const void *bytes;
    size_t size;
    weft_diagnostics diagnostics;
    weft_status status;
};

static void replace_file(void *arg) {
    struct replacement *file = arg;
    file->status = weft_file_replace(file->path, file->bytes, file->size, file->diagnostics, NULL);
}

weft_status weft_await_write(weft_runtime *runtime, const char *path, const void *bytes,
                             size_t size) {
    if (!runtime || !path || (size && !bytes))
        return refuse_null(runtime, "weft_await_write", "a runtime, a path and bytes");
    struct replacement file = {
        .path = path, .bytes = bytes, .size = size, .diagnostics = runtime->env.diagnostics};
    struct blocking_call call = {.run = run_call, .function = replace_file, .arg = &file};
    const weft_status status = await_blocking(runtime, &call, "write");
    return status == WEFT_OK ? file.status : status;
}
