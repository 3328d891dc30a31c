// A loop that the host runs with uv_run(): who may wait, and who may run it again.
#include "test/runtime/runtime_fixture.h"

static uv_loop_t *loop;

static void set_up(void) {
    rt_open(1);
    loop = weft_runtime_loop(rt.runtime);
}

static void tear_down(void) {
    rt_close();
}

static void check_cannot_enter(void) {
    CHECK_EQ(weft_runtime_settle(rt.runtime), WEFT_ERR_BUSY);
    CHECK_EQ(weft_runtime_run(rt.runtime), WEFT_ERR_BUSY);
    weft_runtime_destroy(rt.runtime);
    EXPECT_REPORT(WEFT_ERR_BUSY, "weft_runtime_destroy");
}

static void in_close(uv_handle_t *handle) {
    check_cannot_enter();
    CHECK_EQ(weft_await_timer(rt.runtime, 0), WEFT_ERR_BUSY);
    EXPECT_REPORT(WEFT_ERR_BUSY, "loop thread");
    CHECK(handle->loop == loop);
    fx.n[0]++;
}

static void in_callback(void *handle) {
    in_close(handle);
    uv_close(handle, in_close);
}

static void in_timer(uv_timer_t *handle) {
    in_callback(handle);
}

static void in_idle(uv_idle_t *handle) {
    in_callback(handle);
}

static void in_prepare(uv_prepare_t *handle) {
    in_callback(handle);
}

static void in_poll(uv_async_t *handle) {
    in_callback(handle);
}

static void in_check(uv_check_t *handle) {
    in_callback(handle);
}

static void visit_every_phase(void *mode) {
    uv_timer_t timer;
    uv_idle_t idle;
    uv_prepare_t prepare;
    uv_async_t async;
    uv_check_t check;
    uv_timer_init(loop, &timer), uv_timer_start(&timer, in_timer, 0, 0);
    uv_idle_init(loop, &idle), uv_idle_start(&idle, in_idle);
    uv_prepare_init(loop, &prepare), uv_prepare_start(&prepare, in_prepare);
    uv_async_init(loop, &async, in_poll), uv_async_send(&async);
    uv_check_init(loop, &check), uv_check_start(&check, in_check);
    for (fx.n[0] = 0; fx.n[0] < 10;) uv_run(loop, *(const uv_run_mode *)mode);
}

RUNTIME_TEST(host_loop, no_callback_may_run_the_loop_or_wait_but_the_host_may_run_it_afterwards) {
    uv_run_mode modes[] = {UV_RUN_ONCE, UV_RUN_NOWAIT};
    for (size_t i = 0; i < 2; i++) {
        visit_every_phase(&modes[i]);
        rt_pass(0);
        uv_thread_t thread;
        uv_thread_create(&thread, visit_every_phase, &modes[i]);
        uv_thread_join(&thread);
        rt_pass(0);
    }
}

static uv_sem_t polling, checked;

static void stay_in_the_poll(uv_async_t *handle) {
    uv_sem_post(&polling);
    uv_sem_wait(&checked);
    uv_close((uv_handle_t *)handle, NULL);
}

static void run_to_the_end(void *arg) {
    CHECK_EQ(uv_run(arg, UV_RUN_DEFAULT), 0);
}

RUNTIME_TEST(host_loop, the_maker_may_wait_but_not_run_while_another_thread_runs_the_loop) {
    uv_sem_init(&polling, 0);
    uv_sem_init(&checked, 0);
    uv_async_t async;
    uv_async_init(loop, &async, stay_in_the_poll);
    uv_async_send(&async);
    uv_thread_t thread;
    uv_thread_create(&thread, run_to_the_end, loop);
    uv_sem_wait(&polling);
    check_cannot_enter();
    uv_sem_post(&checked);
    CHECK_OK(weft_await_timer(rt.runtime, 0));
    weft_runtime_stop(rt.runtime);
    uv_thread_join(&thread);
}

static void run_timer_on(uv_loop_t *other, uv_timer_cb callback) {
    uv_timer_t timer;
    uv_timer_init(other, &timer);
    uv_timer_start(&timer, callback, 0, 0);
    uv_run(other, UV_RUN_DEFAULT);
    CHECK_EQ(uv_loop_close(other), 0);
}

static void drive_the_runtime(uv_timer_t *timer) {
    rt_pass(0);
    uv_run(loop, UV_RUN_NOWAIT);
    rt_pass(0);
    uv_close((uv_handle_t *)timer, NULL);
    fx.n[0]++;
}

RUNTIME_TEST(host_loop, a_callback_of_another_loop_may_run_the_runtimes) {
    rt_pass(0);
    uv_loop_t other;
    uv_loop_init(&other);
    run_timer_on(&other, drive_the_runtime);
    CHECK_EQ(fx.n[0], 1);
}

RUNTIME_TEST(host_loop, a_loop_that_the_host_has_only_polled_is_not_running) {
    rt_pass(0);
    uv_run(loop, UV_RUN_NOWAIT);
    uv_loop_t other;
    uv_loop_init(&other);
    run_timer_on(&other, drive_the_runtime);
    CHECK_EQ(fx.n[0], 1);
}

static void destroy_the_runtime(uv_timer_t *timer) {
    weft_runtime_destroy(rt.runtime);
    rt.runtime = NULL;
    uv_close((uv_handle_t *)timer, NULL);
}

RUNTIME_TEST(host_loop, a_runtime_that_has_left_the_hosts_loop_may_be_destroyed_in_a_callback) {
    weft_runtime_destroy(rt.runtime);
    uv_loop_t hosts;
    uv_loop_init(&hosts);
    weft_runtime_desc desc = rt_desc();
    desc.loop = &hosts;
    rt.runtime = weft_runtime_create(&desc);
    weft_runtime_stop(rt.runtime);
    run_to_the_end(&hosts);
    run_timer_on(&hosts, destroy_the_runtime);
    CHECK(test_allocator_clean(&rt.memory));
}
