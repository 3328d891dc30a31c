// Many rooms on one runtime: they equal linear mode, come and go, and do not harm each other.
#include "perf/scenes/arena.h"
#include "test/runtime/runtime_fixture.h"

#include <stdlib.h>

enum { ROOMS = 3, PASSES = 30 };

typedef struct arena_room {
    arena_scene scene;
    weft_sched *sched;
    weft_room room;
    uint64_t trail; ///< Of the hashes after each tick.
} arena_room;

static void arena_open(arena_room *arena, weft_pool *pool, uint64_t seed) {
    weft_world *world = weft_world_create(&(weft_world_desc){.chunk_size = 1024, .seed = seed});
    *arena = (arena_room){
        .sched = weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool),
                                                             .linear = !pool,
                                                             .always_spread = true})};
    CHECK(arena_register(&arena->scene, world) && arena_add_systems(&arena->scene, arena->sched) &&
          arena_populate(&arena->scene, 200, seed));
}

static arena_input input_for(uint64_t tick) {
    const uint32_t action = tick < 3 ? ARENA_JOIN : tick % 2 ? ARENA_STEER : ARENA_FIRE;
    return (arena_input){(uint32_t)(tick % 3), action, {(float)(tick % 5) - 2, 1}};
}

static void post_input(const weft_room_state *state) {
    const arena_input input = input_for(state->tick);
    CHECK_OK(weft_room_post(state->runtime, state->room, ((arena_room *)state->user)->scene.input,
                            &input, sizeof input));
}

static void extend_trail(const weft_room_state *state) {
    arena_room *arena = state->user;
    arena->trail = arena->trail * 31 + weft_world_hash(arena->scene.world);
}

static void destroy_arena(const weft_room_state *state) {
    weft_world *world = weft_sched_world(state->sched);
    weft_sched_destroy(state->sched);
    weft_world_destroy(world);
}

static uint64_t linear_trail(uint64_t seed, double rate, uint64_t ticks) {
    arena_room arena;
    arena_open(&arena, NULL, seed);
    const weft_room_state state = {.sched = arena.sched, .user = &arena};
    for (uint64_t tick = 0; tick < ticks; tick++) {
        const arena_input input = input_for(tick);
        CHECK_OK(weft_emit(arena.scene.world, arena.scene.input, &input, sizeof input));
        CHECK_OK(weft_sched_tick(arena.sched, 1 / rate));
        extend_trail(&state);
    }
    destroy_arena(&state);
    return arena.trail;
}

Test(rooms, at_their_own_rates_equal_linear_mode_at_any_worker_count) {
    static const uint32_t workers[] = {1, 2, 7, 64};
    uint64_t wanted[ROOMS];
    for (unsigned i = 0; i < ROOMS; i++)
        wanted[i] = linear_trail(i, 25 << i, (PASSES << i) / 2 + 1);
    for (size_t run = 0; run < sizeof workers / sizeof *workers; run++) {
        rt_open(workers[run]);
        arena_room arenas[ROOMS];
        for (unsigned i = 0; i < ROOMS; i++) {
            arena_open(&arenas[i], rt.pool, i);
            arenas[i].room =
                weft_room_add(rt.runtime, &(weft_room_desc){.sched = arenas[i].sched,
                                                            .rate = 25 << i,
                                                            .unstaggered = true,
                                                            .before_tick = post_input,
                                                            .after_tick = extend_trail,
                                                            .on_removed = destroy_arena,
                                                            .user = &arenas[i]});
        }
        rt_pass(0);
        for (int pass = 0; pass < PASSES; pass++) rt_pass(20 * MS);
        weft_room_stats stats;
        CHECK_OK(weft_room_get_stats(rt.runtime, arenas[ROOMS - 1].room, &stats));
        CHECK(stats.fallbacks >= 1 && stats.failures == 0); // The comet.
        rt_close();
        for (unsigned i = 0; i < ROOMS; i++)
            cr_assert_eq(arenas[i].trail, wanted[i], "room %u at %u workers", i, workers[run]);
    }
}

static uv_sem_t gate;

static void wait_at_gate(const weft_room_state *state) {
    (void)state;
    uv_sem_wait(&gate);
}

Test(rooms, a_stuck_room_and_a_failing_one_do_not_stop_the_others) {
    rt_open(2);
    uv_sem_init(&gate, 0);
    simulation stuck, failing, sound;
    ADD_ROOM(&stuck, .before_tick = wait_at_gate);
    ADD_ROOM(&failing, .name = "failing");
    ADD_ROOM(&sound, .name = "sound");
    failing.fail_at = UINT64_MAX;
    for (uint64_t ticks = 1; ticks <= 10; ticks++) {
        RUN_UNTIL(sound.ticked == ticks && failing.ticked == ticks);
        EXPECT_REPORT(WEFT_ERR_FAILED, "parsley");
        if (ticks < 10) rt.now += PERIOD;
        weft_runtime_wake(rt.runtime);
    }
    CHECK(stuck.ticked == 0 && stats_of(&sound).overruns == 0 && stats_of(&sound).failures == 0);
    CHECK(stats_of(&failing).failures == 10 && failing.last.status == WEFT_ERR_FAILED);

    // Its removal waits for the tick that has begun, and lets no other begin.
    CHECK_OK(weft_room_remove(rt.runtime, stuck.room));
    uv_run(weft_runtime_loop(rt.runtime), UV_RUN_NOWAIT);
    CHECK_EQ(stuck.removed, 0);
    uv_sem_post(&gate);
    rt_pass(0);
    CHECK(stuck.ticked == 1 && stuck.removed == 1);
    rt_close();
    sim_close(&stuck);
    sim_close(&failing);
    sim_close(&sound);
}

static void hold_a_worker(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    (void)view;
    fx.n[0]++;
    weft_runtime_wake(rt.runtime);
    uv_sem_wait(&gate);
    uv_sem_post(&gate);
}

static void check_rescue(uint32_t workers) {
    rt_open(workers);
    uv_sem_init(&gate, 0);
    fx.n[0] = 0;
    simulation hog, sound, linear;
    ADD_ROOM(&hog, .rate = 1);
    weft_sched_add(hog.sched, &(weft_system_desc){.name = "hog",
                                                  .stage = WEFT_STAGE_FIRST,
                                                  .query = {weft_reads(hog.value)},
                                                  .each = hold_a_worker,
                                                  .parallel = true,
                                                  .grain = 1});
    RUN_UNTIL(fx.n[0] == workers);

    ADD_ROOM(&sound, .name = "sound");
    uv_run(weft_runtime_loop(rt.runtime), UV_RUN_NOWAIT);
    CHECK_EQ(stats_of(&sound).rescues, 0);
    for (uint64_t ticks = 1; ticks <= 10; ticks++) {
        rt.now += ticks <= 2 ? PERIOD / 2 : PERIOD; // Only the first has to wait.
        weft_runtime_wake(rt.runtime);
        RUN_UNTIL(sound.ticked == ticks);
    }
    CHECK(hog.ticked == 0 && stats_of(&sound).rescues == 10 && stats_of(&sound).overruns == 0);
    uv_sem_post(&gate);
    rt_close();

    sim_open(&linear, NULL, 100);
    for (int i = 0; i < 10; i++) CHECK_OK(weft_sched_tick(linear.sched, 0.01));
    CHECK_EQ(weft_world_hash(sound.world), weft_world_hash(linear.world));
    sim_close(&hog);
    sim_close(&sound);
    sim_close(&linear);
}

Test(rooms, go_on_in_the_background_while_one_holds_every_worker) {
    check_rescue(1);
    check_rescue(4);
}

static uv_sem_t background_gate;

static void hold_a_background_thread(void *arg) {
    (void)arg;
    fx.n[1]++;
    weft_runtime_wake(rt.runtime);
    uv_sem_wait(&background_gate);
}

Test(rooms, a_freed_worker_takes_a_tick_that_waits_for_a_busy_rescuer, .timeout = 60) {
    enum { BACKGROUND_THREADS = 2 };
    rt_open(1);
    uv_sem_init(&gate, 0);
    uv_sem_init(&background_gate, 0);
    weft_group holders = {0};
    for (int i = 0; i < BACKGROUND_THREADS; i++)
        CHECK_OK(weft_pool_background(rt.pool, &holders, hold_a_background_thread, NULL));
    RUN_UNTIL(fx.n[1] == BACKGROUND_THREADS);
    simulation hog, sound;
    ADD_ROOM(&hog, .rate = 1);
    weft_sched_add(hog.sched, &(weft_system_desc){.name = "hog",
                                                  .query = {weft_reads(hog.value)},
                                                  .each = hold_a_worker});
    RUN_UNTIL(fx.n[0] > 0);

    ADD_ROOM(&sound, .name = "sound");
    for (int half = 0; half < 4; half++, rt.now += PERIOD / 2) {
        weft_runtime_wake(rt.runtime);
        uv_run(weft_runtime_loop(rt.runtime), UV_RUN_NOWAIT);
    }
    CHECK_EQ(sound.ticked, 0);
    uv_sem_post(&gate);
    RUN_UNTIL(sound.ticked > 0);
    CHECK_EQ(stats_of(&sound).rescues, 0);
    for (int i = 0; i < BACKGROUND_THREADS; i++) uv_sem_post(&background_gate);
    weft_pool_wait(rt.pool, &holders); // They use the runtime, which does not wait for them.
    rt_close();
    sim_close(&hog);
    sim_close(&sound);
}

Test(rooms, of_one_rate_are_spread_over_the_period) {
    enum { COUNT = 40, SLICES = 20 };
    static simulation sims[COUNT];
    rt_open(2);
    for (int i = 0; i < COUNT; i++) {
        sim_open(&sims[i], rt.pool, 1);
        const weft_room_desc desc = sim_room(&sims[i], (weft_room_desc){0});
        weft_room_add(rt.runtime, &desc);
    }
    uint64_t before = 0;
    for (int slice = 0; slice <= SLICES; slice++) {
        rt_pass(slice ? PERIOD / SLICES - 1 : 0);
        uint64_t ticks = 0;
        for (int i = 0; i < COUNT; i++) ticks += sims[i].ticked;
        CHECK(ticks - before <= 3);
        before = ticks;
    }
    rt_close();
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQ(sims[i].ticked, 1);
        sim_close(&sims[i]);
    }
}

static void add_again(const weft_room_state *state) {
    simulation *sim = state->user;
    const weft_room_desc desc =
        sim_room(sim, (weft_room_desc){.name = "lobby", .unstaggered = true});
    sim->room = weft_room_add(state->runtime, &desc);
}

Test(rooms, a_removed_rooms_name_and_world_are_free_and_its_handle_is_stale) {
    rt_open(2);
    simulation sim;
    ADD_ROOM(&sim, .name = "lobby", .on_removed = add_again);
    const weft_room old = sim.room;
    CHECK_OK(weft_room_remove(rt.runtime, old));
    CHECK_OK(weft_room_remove(rt.runtime, old));
    rt_pass(0);
    CHECK(sim.room.id && sim.room.id != old.id && sim.ticked == 1);

    const weft_runtime_desc desc = rt_desc();
    weft_runtime *other = weft_runtime_create(&desc);
    CHECK_EQ(weft_room_pause(other, sim.room), WEFT_ERR_STALE);
    weft_runtime_destroy(other);
    weft_room_stats stats;
    CHECK_EQ(weft_room_get_stats(rt.runtime, old, &stats), WEFT_ERR_STALE);
    CHECK_EQ(weft_room_post(rt.runtime, old, sim.nudges, &stats, 8), WEFT_ERR_STALE);
    CHECK_EQ(weft_room_step(rt.runtime, old), WEFT_ERR_STALE);
    CHECK_EQ(weft_room_remove(rt.runtime, old), WEFT_ERR_STALE);
    EXPECT_REPORT(WEFT_ERR_STALE, "weft_room_remove");
    rt_close();
    sim_close(&sim);
}

enum { THREADS = 3, VISITS = 60 };

static bool discard(void *user, const void *bytes, size_t size) {
    (void)user;
    (void)bytes;
    return size > 0;
}

typedef struct visit_state {
    simulation sim; ///< First, so that a hook's user is both.
    uv_sem_t ticked, left;
} visit_state;

static void tell_ticked(const weft_room_state *state) {
    uv_sem_post(&((visit_state *)state->user)->ticked);
}

static void tell_left(const weft_room_state *state) {
    sim_close(state->user);
    uv_sem_post(&((visit_state *)state->user)->left);
}

static void come_and_go(void *arg) {
    for (int i = 0; i < VISITS; i++) {
        visit_state *visit = arg;
        uv_sem_init(&visit->ticked, 0);
        uv_sem_init(&visit->left, 0);
        rt_add(&visit->sim, (weft_room_desc){.on_ticked = tell_ticked, .on_removed = tell_left});
        CHECK_OK(weft_room_step(rt.runtime, visit->sim.room));
        if (i % 2) uv_sem_wait(&visit->ticked);
        CHECK_OK(weft_room_remove(rt.runtime, visit->sim.room));
        // These race with the removal.
        const weft_status posted = sim_post(&visit->sim, 1);
        CHECK(posted == WEFT_OK || posted == WEFT_ERR_STALE);
        CHECK_OK(weft_runtime_write_metrics(rt.runtime, (weft_sink){.write = discard}));
        uv_sem_wait(&visit->left);
        uv_sem_destroy(&visit->ticked);
        uv_sem_destroy(&visit->left);
    }
    if (++fx.n[0] == THREADS) weft_runtime_stop(rt.runtime);
}

Test(rooms, come_and_go_from_many_threads_while_the_loop_runs) {
    rt_open(3);
    static visit_state visits[THREADS];
    uv_thread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) uv_thread_create(&threads[i], come_and_go, &visits[i]);
    CHECK_OK(weft_runtime_run(rt.runtime));
    for (int i = 0; i < THREADS; i++) uv_thread_join(&threads[i]);
    for (size_t i = 0; i < rt.log.count && i < RECORDER_KEPT; i++)
        CHECK_EQ(rt.log.statuses[i], WEFT_ERR_STALE);
    recorder_clear(&rt.log);
    rt_close();
}
