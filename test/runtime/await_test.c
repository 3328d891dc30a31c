// Tasks and their waits: timers, files, the bridge, and what a stop does to each.
#include "test/runtime/runtime_fixture.h"

#include <sys/stat.h>

static simulation sim;

static void set_up(void) {
    rt_open(1);
}

static void tear_down(void) {
    rt_close();
    sim_close(&sim);
}

static weft_runtime_stats counts(void) {
    weft_runtime_stats stats;
    weft_runtime_get_stats(rt.runtime, &stats);
    return stats;
}

static void arrive(int slot) {
    fx.n[slot]++;
    weft_runtime_wake(rt.runtime);
}

static void run_then_stop(weft_runtime *runtime, void *arg) {
    (*(void (**)(void))arg)();
    weft_runtime_stop(runtime);
}

static void run_as_task(void (*body)(void)) {
    CHECK_OK(weft_runtime_start_task(rt.runtime, run_then_stop, &body));
    CHECK_OK(weft_runtime_run(rt.runtime));
}

static void sleep_then_post(weft_runtime *runtime, void *arg) {
    CHECK_OK(weft_await_timer(runtime, (uintptr_t)arg * MS));
    CHECK_OK(sim_post(&sim, (uintptr_t)arg));
    arrive(0);
}

RUNTIME_TEST(await, timers_end_at_their_deadlines_and_results_come_through_the_inbox) {
    ADD_ROOM(&sim, .paused = true);
    // More sleepers than background threads.
    static const uintptr_t delays[] = {3, 1, 5, 2, 4};
    for (size_t i = 0; i < 5; i++)
        CHECK_OK(weft_runtime_start_task(rt.runtime, sleep_then_post, (void *)delays[i]));
    RUN_UNTIL(counts().waits == 5);
    for (int64_t done = 0; done < 5; done++) {
        rt_pass(MS - 1);
        CHECK_EQ(fx.n[0], done);
        rt_pass(1);
        RUN_UNTIL(fx.n[0] > done);
    }
    weft_room_step(rt.runtime, sim.room);
    rt_pass(0);
    CHECK_EQ(*sim_digest(&sim), 1002003004005);
}

static void use_files(void) {
    const char *path = rt_path("notes");
    char text[16] = "";
    size_t size;
    CHECK_OK(weft_await_write(rt.runtime, path, "a longer one", 12));
    CHECK_OK(weft_await_write(rt.runtime, path, "warp weft", 9));
    CHECK_OK(weft_await_read(rt.runtime, path, 5, text, sizeof text, &size));
    CHECK(size == 4 && !strcmp(text, "weft"));
    CHECK_OK(weft_await_read(rt.runtime, path, 0, text, 4, &size));
    CHECK(size == 4 && !strcmp(text, "warp"));
    CHECK_OK(weft_await_read(rt.runtime, path, 100, text, 4, &size));
    CHECK_EQ(size, 0);
    CHECK_OK(weft_await_write(rt.runtime, path, NULL, 0));
    CHECK_OK(weft_await_read(rt.runtime, path, 0, text, 4, &size));
    CHECK_EQ(size, 0);

    CHECK_EQ(weft_await_read(rt.runtime, path, UINT64_MAX, text, 4, &size), WEFT_ERR_OS);
    CHECK_EQ(weft_await_read(rt.runtime, rt_path("missing"), 0, text, 4, &size), WEFT_ERR_OS);
    EXPECT_REPORT(WEFT_ERR_OS, "missing\": no such file");
    CHECK_EQ(weft_await_write(rt.runtime, rt_path("no/folder"), "x", 1), WEFT_ERR_OS);
    EXPECT_REPORT(WEFT_ERR_OS, "no/folder");
    // A pipe that nobody writes to would hold up a stop for ever.
    CHECK_EQ(mkfifo(rt_path("pipe"), 0600), 0);
    CHECK_EQ(weft_await_read(rt.runtime, rt_path("pipe"), 0, text, 4, &size), WEFT_ERR_OS);
    EXPECT_REPORT(WEFT_ERR_OS, "pipe");
}

RUNTIME_TEST(await, files_are_read_and_replaced_or_the_reason_is_given) {
    run_as_task(use_files);
}

static void end_stat(uv_fs_t *request) {
    weft_wait_finish(request->data, request->result);
}

static int start_stat(weft_wait *wait, uv_loop_t *loop, void *user) {
    uv_fs_t *request = user;
    const char *path = request->data;
    request->data = wait;
    return uv_fs_stat(loop, request, path, end_stat);
}

static int refuse_to_start(weft_wait *wait, uv_loop_t *loop, void *user) {
    CHECK(wait && loop == weft_runtime_loop(rt.runtime) && !user);
    return UV_EMFILE;
}

static int finish_at_once(weft_wait *wait, uv_loop_t *loop, void *user) {
    CHECK(loop && !user);
    weft_wait_finish(wait, 42);
    return 0;
}

static void never_cancel(weft_wait *wait, void *user) {
    CHECK(!wait && user);
}

static void use_the_bridge(void) {
    int64_t result;
    uv_fs_t request = {.data = (void *)rt_path("")};
    const weft_await_desc stat = {.start = start_stat, .user = &request, .result = &result};
    CHECK_OK(weft_await(rt.runtime, &stat));
    CHECK(S_ISDIR(request.statbuf.st_mode));
    uv_fs_req_cleanup(&request);
    request.data = (void *)rt_path("missing");
    CHECK(weft_await(rt.runtime, &stat) == WEFT_ERR_OS && result == UV_ENOENT);
    uv_fs_req_cleanup(&request);

    CHECK_EQ(
        weft_await(rt.runtime, &(weft_await_desc){refuse_to_start, never_cancel, NULL, &result}),
        WEFT_ERR_OS);
    CHECK_EQ(result, UV_EMFILE);
    EXPECT_REPORT(WEFT_ERR_OS, "too many open files");
    CHECK_OK(
        weft_await(rt.runtime, &(weft_await_desc){finish_at_once, never_cancel, NULL, &result}));
    CHECK_EQ(result, 42);
}

RUNTIME_TEST(await, the_bridge_carries_any_request_and_its_result) {
    run_as_task(use_the_bridge);
}

RUNTIME_TEST(await, the_loop_thread_may_not_wait) {
    CHECK_EQ(weft_await_timer(rt.runtime, 0), WEFT_ERR_BUSY);
    EXPECT_REPORT(WEFT_ERR_BUSY, "weft_runtime_start_task");
}

static void sleep_for_ever(weft_runtime *runtime, void *arg) {
    (void)arg;
    CHECK_EQ(weft_await_timer(runtime, UINT64_MAX), WEFT_ERR_CANCELLED);
    CHECK_EQ(weft_await_timer(runtime, 1), WEFT_ERR_CANCELLED);
    fx.n[0]++;
}

static void sleep_on_a_thread(void *arg) {
    CHECK_EQ(weft_await_timer(arg, 1000 * MS), WEFT_ERR_CANCELLED);
    fx.n[0]++;
}

static int start_handle(weft_wait *wait, uv_loop_t *loop, void *user) {
    ((uv_async_t *)user)->data = wait;
    return uv_async_init(loop, user, NULL);
}

static void end_handle(uv_handle_t *handle) {
    weft_wait_finish(handle->data, UV_ECANCELED);
}

static void cancel_handle(weft_wait *wait, void *user) {
    (void)wait;
    uv_close(user, end_handle);
}

static void wait_on_a_handle(weft_runtime *runtime, void *arg) {
    (void)arg;
    uv_async_t handle;
    CHECK_EQ(weft_await(runtime, &(weft_await_desc){start_handle, cancel_handle, &handle, NULL}),
             WEFT_ERR_CANCELLED);
    fx.n[0]++;
}

static void block(void *gate) {
    uv_sem_wait(gate);
}

static void finish_then_save(weft_runtime *runtime, void *gate) {
    CHECK_OK(weft_await_call(runtime, block, gate));
    CHECK_OK(weft_await_write(runtime, rt_path("last words"), "bye", 3));
    fx.n[0]++;
}

RUNTIME_TEST(await, a_stop_cancels_or_finishes_every_wait) {
    enum { SLEEPERS = 50 };
    uv_sem_t gate;
    uv_sem_init(&gate, 0);
    uv_thread_t thread;
    uv_thread_create(&thread, sleep_on_a_thread, rt.runtime);
    for (int i = 0; i < SLEEPERS; i++)
        CHECK_OK(weft_runtime_start_task(rt.runtime, sleep_for_ever, NULL));
    CHECK_OK(weft_runtime_start_task(rt.runtime, wait_on_a_handle, NULL));
    CHECK_OK(weft_runtime_start_task(rt.runtime, finish_then_save, &gate));
    RUN_UNTIL(counts().waits == SLEEPERS + 3);
    rt_pass(0);

    weft_runtime_stop(rt.runtime);
    RUN_UNTIL(counts().tasks == 1 && counts().waits == 1);
    uv_thread_join(&thread);
    CHECK_EQ(fx.n[0], SLEEPERS + 2);
    uv_sem_post(&gate);
    CHECK_OK(weft_runtime_run(rt.runtime));
    CHECK_EQ(fx.n[0], SLEEPERS + 3);

    CHECK_EQ(weft_await_write(rt.runtime, rt_path("late"), "x", 1), WEFT_ERR_CANCELLED);
    CHECK_EQ(weft_runtime_start_task(rt.runtime, sleep_for_ever, NULL), WEFT_ERR_CANCELLED);
    EXPECT_REPORT(WEFT_ERR_CANCELLED, "has stopped");
}

RUNTIME_TEST(await, destroying_a_runtime_that_never_ran_ends_its_tasks) {
    for (int i = 0; i < 5; i++) CHECK_OK(weft_runtime_start_task(rt.runtime, sleep_for_ever, NULL));
    weft_runtime_destroy(rt.runtime);
    rt.runtime = NULL;
    CHECK_EQ(fx.n[0], 5);
}

static void nap(weft_runtime *runtime, void *arg) {
    (void)arg;
    CHECK_OK(weft_await_timer(runtime, MS));
    arrive(0);
}

static void count_report(void *user, weft_status status, const char *message) {
    CHECK(!user && status == WEFT_ERR_NO_MEMORY && strstr(message, "stack"));
    arrive(1);
}

RUNTIME_TEST(await, a_wait_with_no_stack_left_blocks_its_thread_and_still_ends) {
    rt_close();
    rt.pool = weft_pool_create(&(weft_pool_desc){.workers = 1,
                                                 .background_threads = 1,
                                                 .max_stacks = 1,
                                                 .diagnostics.report = count_report});
    const weft_runtime_desc desc = rt_desc();
    rt.runtime = weft_runtime_create(&desc);
    for (int i = 0; i < 2; i++) CHECK_OK(weft_runtime_start_task(rt.runtime, nap, NULL));
    RUN_UNTIL(fx.n[1] == 1);
    rt_pass(MS);
    RUN_UNTIL(fx.n[0] == 2);
}
