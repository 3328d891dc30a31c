// Deadlines, hooks, pausing, overload and stopping, on a clock that the test moves.
#include "test/runtime/runtime_fixture.h"

static simulation sim;

static void set_up(void) {
    rt_open(2);
}

static void tear_down(void) {
    rt_close();
    sim_close(&sim);
}

RUNTIME_TEST(driver, a_tick_comes_at_its_deadline_and_not_before) {
    ADD_ROOM(&sim, .rate = 100);
    rt_pass(0);
    CHECK_EQ(sim.ticked, 1);
    rt_pass(PERIOD - 1);
    CHECK_EQ(sim.ticked, 1);
    rt_pass(1);
    CHECK_EQ(sim.ticked, 2);
    CHECK(sim.last.tick == 1 && sim.last.dt == 0.01 && sim.last.lateness_ns == 0);
    rt_pass(PERIOD + 3 * MS);
    CHECK_EQ(sim.last.lateness_ns, 3 * MS);
    rt_pass(7 * MS);
    CHECK(sim.ticked == 4 && sim.last.lateness_ns == 0);
}

RUNTIME_TEST(driver, late_wakeups_and_an_uneven_period_cause_no_drift) {
    ADD_ROOM(&sim, .rate = 60);
    rt_pass(0);
    for (int i = 0; i < 400; i++) rt_pass(25 * MS);
    CHECK_EQ(sim.ticked, 601);
    CHECK_EQ(sim.last.lateness_ns, 0);
    CHECK_EQ(stats_of(&sim).slips, 0);
}

static uv_thread_t loop_thread;

static bool on_loop_thread(void) {
    const uv_thread_t self = uv_thread_self();
    return uv_thread_equal(&self, &loop_thread);
}

static void trace_hook(const char *name, const weft_room_state *state) {
    CHECK(weft_world_hash(weft_sched_world(state->sched)) != 0);
    trace("%s:%d:%d:%s", name, (int)state->tick, (int)weft_sched_next_tick(state->sched),
          on_loop_thread() ? "loop" : "pool");
}

static void trace_before(const weft_room_state *state) {
    trace_hook("before", state);
    CHECK_OK(sim_post(&sim, 7));
}

static void trace_after(const weft_room_state *state) {
    trace_hook("after", state);
    CHECK_EQ(*sim_digest(&sim), 7);
    rt.now += 2 * MS;
}

static void trace_ticked(const weft_room_state *state) {
    trace_hook("ticked", state);
    CHECK_EQ(state->duration_ns, 2 * MS);
}

static void trace_removed(const weft_room_state *state) {
    trace_hook("removed", state);
}

RUNTIME_TEST(driver, hooks_come_in_order_on_their_threads_with_a_quiet_world) {
    loop_thread = uv_thread_self();
    ADD_ROOM(&sim, .before_tick = trace_before, .after_tick = trace_after,
             .on_ticked = trace_ticked, .on_removed = trace_removed);
    rt_pass(0);
    CHECK_OK(weft_room_remove(rt.runtime, sim.room));
    rt_pass(0);
    CHECK_TRACE("before:0:0:pool after:0:1:pool ticked:0:1:loop removed:0:1:loop");
}

static uv_sem_t tick_began, loop_ran;

static void block_until_the_loop_runs(weft_ctx *ctx) {
    (void)ctx;
    uv_sem_post(&tick_began);
    uv_sem_wait(&loop_ran);
}

static void release_the_tick(uv_idle_t *idle) {
    if (uv_sem_trywait(&tick_began) != 0) return;
    uv_sem_post(&loop_ran);
    uv_close((uv_handle_t *)idle, NULL);
}

RUNTIME_TEST(driver, the_loop_is_served_during_a_tick_with_one_worker) {
    rt_close();
    rt_open(1);
    uv_sem_init(&tick_began, 0);
    uv_sem_init(&loop_ran, 0);
    sim_open(&sim, rt.pool, 10);
    weft_sched_add(sim.sched,
                   &(weft_system_desc){.name = "block", .run = block_until_the_loop_runs});
    const weft_room_desc desc = sim_room(&sim, (weft_room_desc){.unstaggered = true});
    weft_room_add(rt.runtime, &desc);
    uv_idle_t idle;
    uv_idle_init(weft_runtime_loop(rt.runtime), &idle);
    uv_idle_start(&idle, release_the_tick);
    rt_pass(0);
    CHECK_EQ(sim.ticked, 1);
}

RUNTIME_TEST(driver, a_paused_room_steps_and_resumes_without_catching_up) {
    ADD_ROOM(&sim, .paused = true);
    rt_pass(0);
    rt_pass(50 * PERIOD);
    CHECK(sim.ticked == 0 && stats_of(&sim).paused);
    for (int i = 0; i < 3; i++) CHECK_OK(weft_room_step(rt.runtime, sim.room));
    rt_pass(5 * PERIOD + 1);
    CHECK_EQ(sim.ticked, 3);

    CHECK_OK(weft_room_resume(rt.runtime, sim.room));
    rt_pass(0);
    rt_pass(PERIOD - 1);
    CHECK_EQ(sim.ticked, 4);
    rt_pass(1);
    CHECK(sim.ticked == 5 && !stats_of(&sim).paused && stats_of(&sim).slips == 0);

    // Pausing and resuming within a period gains no tick.
    CHECK_OK(weft_room_pause(rt.runtime, sim.room));
    CHECK_OK(weft_room_resume(rt.runtime, sim.room));
    rt_pass(1);
    CHECK_EQ(sim.ticked, 5);
    CHECK_OK(weft_room_step(rt.runtime, sim.room));
    rt_pass(9 * PERIOD);
    CHECK(sim.ticked == 6 && stats_of(&sim).paused);
}

static void pause_at_once(const weft_room_state *state) {
    if (state->tick == 1) CHECK_OK(weft_room_pause(state->runtime, state->room));
}

RUNTIME_TEST(driver, a_hook_that_pauses_stops_the_catching_up) {
    ADD_ROOM(&sim, .on_ticked = pause_at_once);
    rt_pass(0);
    rt_pass(4 * PERIOD);
    CHECK_EQ(stats_of(&sim).ticks, 2);
}

RUNTIME_TEST(driver, a_new_rate_holds_after_the_next_deadline) {
    ADD_ROOM(&sim, .rate = 100);
    rt_pass(0);
    CHECK_OK(weft_room_set_rate(rt.runtime, sim.room, 25));
    rt_pass(PERIOD);
    CHECK(sim.ticked == 2 && sim.last.dt == 0.04);
    rt_pass(4 * PERIOD - 1);
    CHECK_EQ(sim.ticked, 2);
    rt_pass(1);
    CHECK_EQ(sim.ticked, 3);
}

RUNTIME_TEST(driver, a_late_room_catches_up_to_its_bound_and_then_slips) {
    ADD_ROOM(&sim, .max_catch_up = 2);
    rt_pass(0);
    rt_pass(3 * PERIOD);
    CHECK(sim.ticked == 4 && stats_of(&sim).slips == 0);
    rt_pass(4 * PERIOD);
    CHECK(sim.ticked == 7 && stats_of(&sim).slips == 1);
    rt_pass(1000000 * PERIOD + 5);
    CHECK(sim.ticked == 10 && stats_of(&sim).slips == 999998);
    CHECK_EQ(sim.last.lateness_ns, 5);
}

RUNTIME_TEST(driver, a_room_without_catch_up_runs_only_the_latest_deadline) {
    ADD_ROOM(&sim, .max_catch_up = -1);
    rt_pass(0);
    rt_pass(3 * PERIOD);
    CHECK(sim.ticked == 2 && stats_of(&sim).slips == 2 && sim.last.overloaded);
}

static const char *script; // One character a tick: 'x' overruns, and '.' does not.

static void follow_script(const weft_room_state *state) {
    if (script[state->tick] == 'x') rt.now += PERIOD - state->lateness_ns + 1;
    if (!script[state->tick + 1]) weft_room_pause(state->runtime, state->room);
}

static void trace_overload(const weft_room_state *state) {
    trace("%s@%d", state->overloaded ? "start" : "end", (int)state->tick);
}

RUNTIME_TEST(driver, overload_starts_and_ends_only_after_a_streak) {
    script = "xx.xx.xxx...x....xx.xxx";
    ADD_ROOM(&sim, .overload_after = 3, .recover_after = 4, .after_tick = follow_script,
             .on_overload = trace_overload);
    rt_pass(0);
    while (!stats_of(&sim).paused) rt_pass(PERIOD / 2);
    CHECK_TRACE("start@8 end@16 start@22");
    const weft_room_stats stats = stats_of(&sim);
    CHECK(stats.overruns == 13 && stats.overloads == 2 && stats.overloaded && stats.slips == 0);
}

static void stop_at_the_third(const weft_room_state *state) {
    if (state->tick == 2) weft_runtime_stop(state->runtime);
}

static void count_stop(void *user) {
    ++*(int *)user;
}

RUNTIME_TEST(driver, the_real_clock_drives_a_users_loop_which_ends_after_a_stop) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    int stops = 0;
    weft_runtime *runtime = weft_runtime_create(&(weft_runtime_desc){
        .pool = rt.pool, .loop = &loop, .on_stopped = count_stop, .user = &stops});
    CHECK(weft_runtime_loop(runtime) == &loop);
    sim_open(&sim, rt.pool, 10);
    const weft_room_desc desc =
        sim_room(&sim, (weft_room_desc){.rate = 2000, .after_tick = stop_at_the_third});
    weft_room_add(runtime, &desc);
    CHECK_EQ(uv_run(&loop, UV_RUN_DEFAULT), 0);
    CHECK(sim.ticked == 3 && sim.removed == 1 && stops == 1);
    weft_runtime_destroy(runtime);
    CHECK_EQ(uv_loop_close(&loop), 0);
}

static void run_loop(void *arg) {
    CHECK_OK(weft_runtime_run(arg));
}

static uv_sem_t one_ticked;

static void post_tick(const weft_room_state *state) {
    (void)state;
    uv_sem_post(&one_ticked);
}

RUNTIME_TEST(driver, another_thread_moves_the_clock_steps_and_stops) {
    uv_sem_init(&one_ticked, 0);
    uv_thread_t thread;
    uv_thread_create(&thread, run_loop, rt.runtime);
    ADD_ROOM(&sim, .rate = WEFT_MIN_RATE, .on_ticked = post_tick);
    uv_sem_wait(&one_ticked);
    rt.now += 1000000 * MS;
    weft_runtime_wake(rt.runtime);
    uv_sem_wait(&one_ticked);
    CHECK_OK(weft_room_step(rt.runtime, sim.room));
    uv_sem_wait(&one_ticked);
    CHECK(!weft_runtime_stopping(rt.runtime));
    weft_runtime_stop(rt.runtime);
    weft_runtime_stop(rt.runtime);
    uv_thread_join(&thread);
    CHECK(weft_sched_next_tick(sim.sched) == 3 && sim.removed == 1 &&
          weft_runtime_stopping(rt.runtime));

    const weft_room_desc again = sim_room(&sim, (weft_room_desc){0});
    CHECK_EQ(weft_room_add(rt.runtime, &again).id, 0);
    EXPECT_REPORT(WEFT_ERR_CANCELLED, "stopping");
    CHECK_OK(weft_runtime_run(rt.runtime));
}

static void reenter(const weft_room_state *state) {
    CHECK_EQ(weft_runtime_run(state->runtime), WEFT_ERR_BUSY);
    CHECK_EQ(weft_runtime_settle(state->runtime), WEFT_ERR_BUSY);
    weft_runtime_destroy(state->runtime);
    sim.ticked++;
}

RUNTIME_TEST(driver, a_hook_cannot_run_or_destroy_its_runtime) {
    ADD_ROOM(&sim, .on_ticked = reenter);
    RUN_UNTIL(sim.ticked);
    EXPECT_REPORT(WEFT_ERR_BUSY, "weft_runtime_destroy");
}

RUNTIME_TEST(driver, a_handle_left_on_the_runtimes_loop_is_closed_and_reported) {
    uv_timer_t timer;
    uv_timer_init(weft_runtime_loop(rt.runtime), &timer);
    weft_runtime_destroy(rt.runtime);
    rt.runtime = NULL;
    EXPECT_REPORT(WEFT_ERR_ORDER, "timer");
}
