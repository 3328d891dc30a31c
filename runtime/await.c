// Tasks, and the waits that they hand to the loop thread. A wait lives on its waiter's stack, so
// the loop thread must not touch it after setting its event. Tasks and waits are counted until
// their last use of the runtime, and a stop is complete only when both counts are zero.
#include "runtime/await.h"
#include "runtime/assert.h"

struct weft_wait {
    weft_runtime *runtime;
    weft_await_desc desc;
    weft_job_event finished;
    int64_t result;
    TAILQ_ENTRY(weft_wait) unstarted_link;
    LIST_ENTRY(weft_wait) cancellable_link;
    bool cancellable; ///< It is on the runtime's `cancellable` list.
};

static void decrement_and_wake(weft_runtime *runtime, size_t *count) {
    uv_mutex_lock(&runtime->lock);
    WEFT_ASSERT(*count > 0);
    --*count;
    if (runtime->stopping) runtime_wake_locked(runtime);
    uv_mutex_unlock(&runtime->lock);
}

struct task {
    weft_runtime *runtime;
    weft_task_fn *run;
    void *arg;
};

static void run_task(void *arg) {
    const struct task task = *(const struct task *)arg;
    weft__env_release(&task.runtime->env, arg, sizeof task);
    task.run(task.runtime, task.arg);
    decrement_and_wake(task.runtime, &task.runtime->tasks);
}

static weft_status queue_task(const struct task *task) {
    const struct env *env = &task->runtime->env;
    struct task *copy = weft__env_allocate(env, sizeof *copy);
    if (!copy) return weft__env_no_memory(env, "spawn a task");
    *copy = *task;
    const weft_status status = weft_pool_background(task->runtime->desc.pool, NULL, run_task, copy);
    if (status != WEFT_OK) weft__env_release(env, copy, sizeof *copy);
    return status;
}

weft_status weft_runtime_start_task(weft_runtime *runtime, weft_task_fn *task, void *arg) {
    if (!runtime || !task)
        return refuse_null(runtime, "weft_runtime_start_task", "a runtime and a task");
    uv_mutex_lock(&runtime->lock);
    const bool closed = runtime->closed;
    runtime->tasks += !closed;
    uv_mutex_unlock(&runtime->lock);
    if (closed)
        return weft__env_fail(&runtime->env, WEFT_ERR_CANCELLED,
                              "cannot spawn a task: the runtime has stopped");
    const weft_status status = queue_task(&(struct task){runtime, task, arg});
    if (status != WEFT_OK) decrement_and_wake(runtime, &runtime->tasks);
    return status;
}

static void unlist(weft_wait *wait) {
    if (wait->cancellable) LIST_REMOVE(wait, cancellable_link);
    wait->cancellable = false;
}

void weft_wait_finish(weft_wait *wait, int64_t result) {
    if (!wait) return;
    weft_runtime *runtime = wait->runtime;
    unlist(wait);
    wait->result = result;
    weft_job_event_set(&wait->finished);
    uv_mutex_lock(&runtime->lock);
    uv_cond_broadcast(&runtime->wait_finished);
    uv_mutex_unlock(&runtime->lock);
}

static void start(weft_wait *wait, bool stopping) {
    weft_runtime *runtime = wait->runtime;
    if (wait->desc.cancel && stopping) {
        weft_wait_finish(wait, UV_ECANCELED);
        return;
    }
    wait->cancellable = wait->desc.cancel != NULL;
    if (wait->cancellable) LIST_INSERT_HEAD(&runtime->cancellable, wait, cancellable_link);
    const int error = wait->desc.start(wait, runtime->desc.loop, wait->desc.user);
    if (error) weft_wait_finish(wait, error);
}

void weft__waits_serve(weft_runtime *runtime) {
    uv_mutex_lock(&runtime->lock);
    const bool stopping = runtime->stopping;
    weft_wait *next = TAILQ_FIRST(&runtime->unstarted);
    TAILQ_INIT(&runtime->unstarted);
    uv_mutex_unlock(&runtime->lock);
    while (next) {
        weft_wait *wait = next;
        next = TAILQ_NEXT(wait, unstarted_link);
        start(wait, stopping);
    }
    for (weft_wait *wait; stopping && (wait = LIST_FIRST(&runtime->cancellable));) {
        unlist(wait);
        wait->desc.cancel(wait, wait->desc.user);
    }
}

static weft_status hand_to_loop(weft_runtime *runtime, weft_wait *wait) {
    const uv_thread_t self = uv_thread_self();
    weft_status status = WEFT_OK;
    uv_mutex_lock(&runtime->lock);
    if (runtime->closed) {
        status = WEFT_ERR_CANCELLED;
    } else if (uv_thread_equal(&runtime->loop_thread, &self)) {
        status = WEFT_ERR_BUSY;
    } else {
        runtime->waits++;
        TAILQ_INSERT_TAIL(&runtime->unstarted, wait, unstarted_link);
        runtime_wake_locked(runtime);
    }
    uv_mutex_unlock(&runtime->lock);
    return status;
}

static void sleep_until_finished(weft_runtime *runtime, weft_wait *wait) {
    if (weft_pool_wait_event(runtime->desc.pool, &wait->finished) == WEFT_OK) return;
    // No stack is left to run other jobs on, and the request is under way: block the thread.
    uv_mutex_lock(&runtime->lock);
    while (!weft_job_event_is_set(&wait->finished))
        uv_cond_wait(&runtime->wait_finished, &runtime->lock);
    uv_mutex_unlock(&runtime->lock);
}

weft_status weft__await(weft_runtime *runtime, const weft_await_desc *desc, const char *verb,
                        const char *path) {
    weft_wait wait = {.runtime = runtime, .desc = *desc};
    weft_status status = hand_to_loop(runtime, &wait);
    if (status == WEFT_ERR_BUSY)
        return weft__env_fail(&runtime->env, status,
                              "cannot %s from the loop thread, which would wait for itself; do "
                              "it in a task of weft_runtime_start_task()",
                              verb);
    if (status != WEFT_OK) {
        if (desc->result) *desc->result = UV_ECANCELED;
        return status;
    }
    sleep_until_finished(runtime, &wait);
    if (desc->result) *desc->result = wait.result;
    if (wait.result == UV_ECANCELED)
        status = WEFT_ERR_CANCELLED;
    else if (wait.result < 0)
        status = weft__env_fail_os(&runtime->env, (int)wait.result, verb, path);
    decrement_and_wake(runtime, &runtime->waits);
    return status;
}

weft_status weft_await_sized(weft_runtime *runtime, const weft_await_desc *desc, size_t desc_size) {
    weft_await_desc known;
    if (!weft__copy_versioned(&known, sizeof known, desc, desc_size))
        return weft__env_fail_version(env_of(runtime), "weft_await");
    if (!runtime || !known.start)
        return refuse_null(runtime, "weft_await", "a runtime and a .start");
    return weft__await(runtime, &known, "await a request", NULL);
}
