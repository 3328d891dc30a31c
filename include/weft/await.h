// Waiting for timers, files and any libuv request, in straight-line code.
//
// In a job, a wait suspends the fiber, and its thread runs other jobs; elsewhere it blocks the
// thread. On the loop thread it is refused with WEFT_ERR_BUSY. Send results to a world with
// weft_room_post(), so that they are recorded. While the runtime stops, waits that can be cancelled
// are WEFT_ERR_CANCELLED and the others still finish; once it has stopped, none starts.
#ifndef WEFT_AWAIT_H
#define WEFT_AWAIT_H

#include <weft/runtime.h>

WEFT_BEGIN_C

typedef void weft_task_fn(weft_runtime *runtime, void *arg);

/// Runs `task` as a background job of the pool. A stop waits for it, so a task that loops must end
/// when a wait is cancelled or weft_runtime_stopping(). Refused once the runtime has stopped.
WEFT_API weft_status weft_runtime_start_task(weft_runtime *runtime, weft_task_fn *task, void *arg);

/// Waits for so many nanoseconds of the runtime's clock. A stop cancels it.
WEFT_API weft_status weft_await_timer(weft_runtime *runtime, uint64_t ns);

/// Reads from `offset` until `capacity` bytes or the file's end, and stores the count in `size`.
WEFT_API weft_status weft_await_read(weft_runtime *runtime, const char *path, uint64_t offset,
                                     void *buffer, size_t capacity, size_t *size);

/// Creates or replaces a file as weft_snapshot_save_file() does, on libuv's thread pool.
WEFT_API weft_status weft_await_write(weft_runtime *runtime, const char *path, const void *bytes,
                                      size_t size);

/// Calls a function that blocks on libuv's thread pool, and waits for it. That pool has
/// four threads by default, which reads and writes need too.
WEFT_API weft_status weft_await_call(weft_runtime *runtime, weft_job_fn *call, void *arg);

/// One wait in weft_await(). It lasts until it is finished.
typedef struct weft_wait weft_wait;

/// Describes a wait for any libuv request. Both functions are called on the loop thread. The
/// request may live on the waiter's stack.
typedef struct weft_await_desc {
    /// Starts the request, and returns 0; weft_wait_finish() must then follow, once. Or returns a
    /// libuv error, which ends the wait.
    int (*start)(weft_wait *wait, struct uv_loop_s *loop, void *user);
    /// Optional. Called once if the runtime stops first, to hurry the finish: by uv_cancel(), or by
    /// closing a handle.
    void (*cancel)(weft_wait *wait, void *user);
    void *user;
    int64_t *result; ///< Gets the result or the libuv error, unless it is NULL.
} weft_await_desc;

WEFT_API weft_status weft_await_sized(weft_runtime *runtime, const weft_await_desc *desc,
                                      size_t desc_size);

/// Starts a request, and waits. A result of UV_ECANCELED is WEFT_ERR_CANCELLED, which is not sent
/// to the diagnostic callback; any other negative one is WEFT_ERR_OS.
WEFT_INLINE weft_status weft_await(weft_runtime *runtime, const weft_await_desc *desc) {
    return weft_await_sized(runtime, desc, sizeof *desc);
}

/// Ends a wait. For the loop thread, once libuv is done with all that is on the waiter's stack: for
/// a handle, that is in its close callback.
WEFT_API void weft_wait_finish(weft_wait *wait, int64_t result);

WEFT_END_C

#endif
