// Deadlines, hooks, pausing, overload and stopping, on a clock that the test moves.
#include "test/runtime/rig.h"

static Sim sim;

static void open_rig(void) {
    rig_open(2);
}

static void close_rig(void) {
    rig_close();
    sim_close(&sim);
}

RIG_TEST(driver, a_tick_comes_at_its_deadline_and_not_before) {
    RIG_ADD(&sim, .rate = 100);
    rig_pass(0);
    CHECK_EQ(sim.ticked, 1);
    rig_pass(PERIOD - 1);
    CHECK_EQ(sim.ticked, 1);
    rig_pass(1);
    CHECK_EQ(sim.ticked, 2);
    CHECK(sim.last.tick == 1 && sim.last.dt == 0.01 && sim.last.lateness_ns == 0);
    rig_pass(PERIOD + 3 * MS);
    CHECK_EQ(sim.last.lateness_ns, 3 * MS);
    rig_pass(7 * MS);
    CHECK(sim.ticked == 4 && sim.last.lateness_ns == 0);
}

RIG_TEST(driver, late_wakeups_and_an_uneven_period_cause_no_drift) {
    RIG_ADD(&sim, .rate = 60);
    rig_pass(0);
    for (int i = 0; i < 400; i++) rig_pass(25 * MS);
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
    rig.now += 2 * MS;
}

static void trace_ticked(const weft_room_state *state) {
    trace_hook("ticked", state);
    CHECK_EQ(state->duration_ns, 2 * MS);
}

static void trace_removed(const weft_room_state *state) {
    trace_hook("removed", state);
}

RIG_TEST(driver, hooks_come_in_order_on_their_threads_with_a_quiet_world) {
    loop_thread = uv_thread_self();
    RIG_ADD(&sim, .before_tick = trace_before, .after_tick = trace_after, .on_ticked = trace_ticked,
            .on_removed = trace_removed);
    rig_pass(0);
    CHECK_OK(weft_room_remove(rig.runtime, sim.room));
    rig_pass(0);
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

RIG_TEST(driver, the_loop_is_served_during_a_tick_with_one_worker) {
    rig_close();
    rig_open(1);
    uv_sem_init(&tick_began, 0);
    uv_sem_init(&loop_ran, 0);
    sim_open(&sim, rig.pool, 10);
    weft_sched_add(sim.sched,
                   &(weft_system_desc){.name = "block", .run = block_until_the_loop_runs});
    const weft_room_desc desc = sim_room(&sim, (weft_room_desc){.unstaggered = true});
    weft_room_add(rig.runtime, &desc);
    uv_idle_t idle;
    uv_idle_init(weft_runtime_loop(rig.runtime), &idle);
    uv_idle_start(&idle, release_the_tick);
    rig_pass(0);
    CHECK_EQ(sim.ticked, 1);
}

RIG_TEST(driver, a_paused_room_steps_and_resumes_without_catching_up) {
    RIG_ADD(&sim, .paused = true);
    rig_pass(0);
    rig_pass(50 * PERIOD);
    CHECK(sim.ticked == 0 && stats_of(&sim).paused);
    for (int i = 0; i < 3; i++) CHECK_OK(weft_room_step(rig.runtime, sim.room));
    rig_pass(5 * PERIOD + 1);
    CHECK_EQ(sim.ticked, 3);

    CHECK_OK(weft_room_resume(rig.runtime, sim.room));
    rig_pass(0);
    rig_pass(PERIOD - 1);
    CHECK_EQ(sim.ticked, 4);
    rig_pass(1);
    CHECK(sim.ticked == 5 && !stats_of(&sim).paused && stats_of(&sim).slips == 0);

    // Pausing and resuming within a period gains no tick.
    CHECK_OK(weft_room_pause(rig.runtime, sim.room));
    CHECK_OK(weft_room_resume(rig.runtime, sim.room));
    rig_pass(1);
    CHECK_EQ(sim.ticked, 5);
    CHECK_OK(weft_room_step(rig.runtime, sim.room));
    rig_pass(9 * PERIOD);
    CHECK(sim.ticked == 6 && stats_of(&sim).paused);
}

static void pause_at_once(const weft_room_state *state) {
    if (state->tick == 1) CHECK_OK(weft_room_pause(state->runtime, state->room));
}

RIG_TEST(driver, a_hook_that_pauses_stops_the_catching_up) {
    RIG_ADD(&sim, .on_ticked = pause_at_once);
    rig_pass(0);
    rig_pass(4 * PERIOD);
    CHECK_EQ(stats_of(&sim).ticks, 2);
}

RIG_TEST(driver, a_new_rate_holds_after_the_next_deadline) {
    RIG_ADD(&sim, .rate = 100);
    rig_pass(0);
    CHECK_OK(weft_room_set_rate(rig.runtime, sim.room, 25));
    rig_pass(PERIOD);
    CHECK(sim.ticked == 2 && sim.last.dt == 0.04);
    rig_pass(4 * PERIOD - 1);
    CHECK_EQ(sim.ticked, 2);
    rig_pass(1);
    CHECK_EQ(sim.ticked, 3);
}

RIG_TEST(driver, a_late_room_catches_up_to_its_bound_and_then_slips) {
    RIG_ADD(&sim, .max_catch_up = 2);
    rig_pass(0);
    rig_pass(3 * PERIOD);
    CHECK(sim.ticked == 4 && stats_of(&sim).slips == 0);
    rig_pass(4 * PERIOD);
    CHECK(sim.ticked == 7 && stats_of(&sim).slips == 1);
    rig_pass(1000000 * PERIOD + 5);
    CHECK(sim.ticked == 10 && stats_of(&sim).slips == 999998);
    CHECK_EQ(sim.last.lateness_ns, 5);
}

RIG_TEST(driver, a_room_without_catch_up_runs_only_the_latest_deadline) {
    RIG_ADD(&sim, .max_catch_up = -1);
    rig_pass(0);
    rig_pass(3 * PERIOD);
    CHECK(sim.ticked == 2 && stats_of(&sim).slips == 2 && sim.last.overloaded);
}

static const char *script; // One character a tick: 'x' overruns, and '.' does not.

static void follow_script(const weft_room_state *state) {
    if (script[state->tick] == 'x') rig.now += PERIOD - state->lateness_ns + 1;
    if (!script[state->tick + 1]) weft_room_pause(state->runtime, state->room);
}

static void trace_overload(const weft_room_state *state) {
    trace("%s@%d", state->overloaded ? "start" : "end", (int)state->tick);
}

RIG_TEST(driver, overload_starts_and_ends_only_after_a_streak) {
    script = "xx.xx.xxx...x....xx.xxx";
    RIG_ADD(&sim, .overload_after = 3, .recover_after = 4, .after_tick = follow_script,
            .on_overload = trace_overload);
    rig_pass(0);
    while (!stats_of(&sim).paused) rig_pass(PERIOD / 2);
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

RIG_TEST(driver, the_real_clock_drives_a_users_loop_which_ends_after_a_stop) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    int stops = 0;
    weft_runtime *runtime = weft_runtime_create(&(weft_runtime_desc){
        .pool = rig.pool, .loop = &loop, .on_stopped = count_stop, .user = &stops});
    CHECK(weft_runtime_loop(runtime) == &loop);
    sim_open(&sim, rig.pool, 10);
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

RIG_TEST(driver, another_thread_moves_the_clock_steps_and_stops) {
    uv_sem_init(&one_ticked, 0);
    uv_thread_t thread;
    uv_thread_create(&thread, run_loop, rig.runtime);
    RIG_ADD(&sim, .rate = WEFT_MIN_RATE, .on_ticked = post_tick);
    uv_sem_wait(&one_ticked);
    rig.now += 1000000 * MS;
    weft_runtime_wake(rig.runtime);
    uv_sem_wait(&one_ticked);
    CHECK_OK(weft_room_step(rig.runtime, sim.room));
    uv_sem_wait(&one_ticked);
    CHECK(!weft_runtime_stopping(rig.runtime));
    weft_runtime_stop(rig.runtime);
    weft_runtime_stop(rig.runtime);
    uv_thread_join(&thread);
    CHECK(weft_sched_next_tick(sim.sched) == 3 && sim.removed == 1 &&
          weft_runtime_stopping(rig.runtime));

    const weft_room_desc again = sim_room(&sim, (weft_room_desc){0});
    CHECK_EQ(weft_room_add(rig.runtime, &again).id, 0);
    EXPECT_REPORT(WEFT_ERR_CANCELLED, "stopping");
    CHECK_OK(weft_runtime_run(rig.runtime));
}

static void reenter(const weft_room_state *state) {
    CHECK_EQ(weft_runtime_run(state->runtime), WEFT_ERR_BUSY);
    CHECK_EQ(weft_runtime_settle(state->runtime), WEFT_ERR_BUSY);
    weft_runtime_destroy(state->runtime);
    sim.ticked++;
}

RIG_TEST(driver, a_hook_cannot_run_or_destroy_its_runtime) {
    RIG_ADD(&sim, .on_ticked = reenter);
    RUN_UNTIL(sim.ticked);
    EXPECT_REPORT(WEFT_ERR_BUSY, "weft_runtime_destroy");
}

RIG_TEST(driver, a_handle_left_on_the_runtimes_loop_is_closed_and_reported) {
    uv_timer_t timer;
    uv_timer_init(weft_runtime_loop(rig.runtime), &timer);
    weft_runtime_destroy(rig.runtime);
    rig.runtime = NULL;
    EXPECT_REPORT(WEFT_ERR_ORDER, "timer");
}
