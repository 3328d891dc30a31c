// The ready-made waits, each a request on the bridge: timers, blocking calls and files.
#include "runtime/driver.h"
#include "runtime/file.h"

typedef struct Sleep {
    weft_runtime *runtime;
    uint64_t deadline;
    Timer timer;
} Sleep;

static void end_sleep(void *wait) {
    weft_wait_finish(wait, 0);
}

static int start_sleep(weft_wait *wait, uv_loop_t *loop, void *user) {
    (void)loop;
    Sleep *sleep = user;
    sleep->timer = (Timer){.fire = end_sleep, .user = wait};
    weft__timers_set(&sleep->runtime->timers, &sleep->timer, sleep->deadline);
    return 0;
}

static void cancel_sleep(weft_wait *wait, void *user) {
    Sleep *sleep = user;
    weft__timers_cancel(&sleep->runtime->timers, &sleep->timer);
    weft_wait_finish(wait, UV_ECANCELED);
}

weft_status weft_await_timer(weft_runtime *runtime, uint64_t ns) {
    if (!runtime) return refuse_null(NULL, "weft_await_timer", "a runtime");
    const uint64_t now = runtime_now(runtime);
    Sleep sleep = {.runtime = runtime, .deadline = ns < UINT64_MAX - now ? now + ns : UINT64_MAX};
    const weft_await_desc desc = {.start = start_sleep, .cancel = cancel_sleep, .user = &sleep};
    return weft__await(runtime, &desc, "await a timer", NULL);
}

/// Work for libuv's threads, with room for the arguments of each kind.
typedef struct Chore {
    int64_t (*run)(const struct Chore *chore); ///< Returns a count, or a libuv error.
    weft_job_fn *call;
    void *arg;
    const char *path;
    const void *bytes;
    size_t size;
    uint64_t offset;

    uv_work_t request;
    weft_wait *wait;
    int64_t result;
} Chore;

static void do_chore(uv_work_t *request) {
    Chore *chore = request->data;
    chore->result = chore->run(chore);
}

static void end_chore(uv_work_t *request, int error) {
    const Chore *chore = request->data;
    weft_wait_finish(chore->wait, error ? error : chore->result);
}

static int start_chore(weft_wait *wait, uv_loop_t *loop, void *user) {
    Chore *chore = user;
    chore->wait = wait;
    chore->request.data = chore;
    return uv_queue_work(loop, &chore->request, do_chore, end_chore);
}

static weft_status await_chore(weft_runtime *runtime, Chore *chore, const char *verb) {
    return weft__await(runtime, &(weft_await_desc){.start = start_chore, .user = chore}, verb,
                       chore->path);
}

static int64_t run_call(const Chore *chore) {
    chore->call(chore->arg);
    return 0;
}

weft_status weft_await_call(weft_runtime *runtime, weft_job_fn *call, void *arg) {
    if (!runtime || !call)
        return refuse_null(runtime, "weft_await_call", "a runtime and a function");
    return await_chore(runtime, &(Chore){.run = run_call, .call = call, .arg = arg},
                       "await a call");
}

static int64_t run_read(const Chore *chore) {
    const int file = weft__file_open(chore->path);
    if (file < 0) return file;
    const int64_t result = weft__file_read(file, chore->offset, chore->arg, chore->size);
    weft__file_close(file);
    return result;
}

weft_status weft_await_read(weft_runtime *runtime, const char *path, uint64_t offset, void *buffer,
                            size_t capacity, size_t *size) {
    if (!runtime || !path || !size || (capacity && !buffer))
        return refuse_null(runtime, "weft_await_read", "a runtime, a path, a buffer and a size");
    Chore chore = {
        .run = run_read, .path = path, .arg = buffer, .size = capacity, .offset = offset};
    const weft_status status = await_chore(runtime, &chore, "read");
    *size = status == WEFT_OK ? (size_t)chore.result : 0;
    return status;
}

static int64_t run_write(const Chore *chore) {
    return weft__file_replace(chore->path, chore->bytes, chore->size);
}

weft_status weft_await_write(weft_runtime *runtime, const char *path, const void *bytes,
                             size_t size) {
    if (!runtime || !path || (size && !bytes))
        return refuse_null(runtime, "weft_await_write", "a runtime, a path and bytes");
    Chore chore = {.run = run_write, .path = path, .bytes = bytes, .size = size};
    return await_chore(runtime, &chore, "write");
}
