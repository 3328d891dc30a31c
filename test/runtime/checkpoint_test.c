// Checkpoints: when they are written, what they hold, and that ticks do not wait for them.
#include "test/runtime/runtime_fixture.h"

#include <unistd.h>

static simulation sim;

static void set_up(void) {
    rt_open(2);
}

static void tear_down(void) {
    rt_close();
    sim_close(&sim);
}

// The file holds what so many ticks leave in linear mode.
static void check_file(const char *path, uint64_t ticks) {
    simulation loaded, straight;
    sim_open(&loaded, NULL, 0);
    sim_open(&straight, NULL, 100);
    CHECK_OK(weft_world_load(loaded.world, &(weft_load_desc){.path = path}));
    for (uint64_t i = 0; i < ticks; i++) CHECK_OK(weft_sched_tick(straight.sched, 0.01));
    CHECK_EQ(weft_sched_next_tick(loaded.sched), ticks);
    CHECK_EQ(weft_world_hash(loaded.world), weft_world_hash(straight.world));
    sim_close(&loaded);
    sim_close(&straight);
}

RUNTIME_TEST(checkpoint, is_written_periodically_when_asked_and_at_the_stop) {
    const char *path = rt_path("room");
    ADD_ROOM(&sim, .checkpoint_path = path, .checkpoint_every = 4);
    for (int i = 0; i < 3; i++) rt_pass(PERIOD);
    CHECK(access(path, F_OK) != 0);
    for (int i = 0; i < 6; i++) rt_pass(PERIOD);
    CHECK(stats_of(&sim).checkpoints == 2 && stats_of(&sim).checkpoint_tick == 8);
    check_file(path, 8);

    CHECK_OK(weft_room_pause(rt.runtime, sim.room));
    CHECK_OK(weft_room_checkpoint(rt.runtime, sim.room));
    rt_pass(PERIOD);
    check_file(path, 9);
    CHECK_OK(weft_room_step(rt.runtime, sim.room));
    rt_pass(0);
    weft_runtime_stop(rt.runtime);
    CHECK_OK(weft_runtime_run(rt.runtime));
    check_file(path, 10);
}

static uv_sem_t disk;

static bool copy_number(void *to, const void *from, void *user) {
    (void)user;
    return memcpy(to, from, 8);
}

static bool save_slowly(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    uv_sem_wait(&disk);
    uv_sem_post(&disk);
    return sink->write(sink->user, value, 8);
}

static bool load_number(void *value, const void *bytes, size_t size, void *user) {
    return size == 8 && copy_number(value, bytes, user);
}

RUNTIME_TEST(checkpoint, a_save_that_hangs_holds_up_no_tick_and_gets_no_company) {
    uv_sem_init(&disk, 0);
    ADD_ROOM(&sim, .checkpoint_path = rt_path("room"), .checkpoint_every = 1);
    const weft_component slow =
        weft_component_register(sim.world, &(weft_component_desc){.name = "Slow",
                                                                  .size = 8,
                                                                  .copy = copy_number,
                                                                  .save = save_slowly,
                                                                  .load = load_number});
    CHECK_OK(weft_add(sim.world, sim.first, slow));
    for (uint64_t ticks = 1; ticks <= 10; ticks++) {
        RUN_UNTIL(sim.ticked == ticks);
        if (ticks < 10) rt.now += PERIOD;
        weft_runtime_wake(rt.runtime);
    }
    CHECK(stats_of(&sim).checkpoints == 0 && stats_of(&sim).overruns == 0);
    uv_sem_post(&disk);
    rt_pass(0);
    CHECK(stats_of(&sim).checkpoints == 2 && stats_of(&sim).checkpoint_tick == 10);
}

RUNTIME_TEST(checkpoint, that_cannot_be_written_is_counted_and_the_room_goes_on) {
    ADD_ROOM(&sim, .checkpoint_path = rt_path("no/folder"), .checkpoint_every = 2);
    for (int i = 0; i < 5; i++) rt_pass(PERIOD);
    const weft_room_stats stats = stats_of(&sim);
    CHECK(stats.ticks == 5 && stats.checkpoints == 0 && stats.checkpoint_failures == 2);
    CHECK_OK(weft_room_remove(rt.runtime, sim.room));
    rt_pass(0);
    CHECK_EQ(sim.removed, 1);
    EXPECT_REPORT(WEFT_ERR_OS, "no/folder");
}

static void let_go(void *value, weft_entity entity, void *user) {
    CHECK(value && entity && !user);
}

RUNTIME_TEST(checkpoint, of_a_world_that_refuses_snapshots_does_not_hold_up_the_removal) {
    ADD_ROOM(&sim, .checkpoint_path = rt_path("room"), .checkpoint_every = 1);
    const weft_component owner = weft_component_register(
        sim.world, &(weft_component_desc){.name = "Owner", .size = 8, .on_detach = let_go});
    CHECK_OK(weft_add(sim.world, sim.first, owner));
    rt_pass(0);
    CHECK_EQ(stats_of(&sim).checkpoint_failures, 1);
    CHECK_OK(weft_room_remove(rt.runtime, sim.room));
    rt_pass(0);
    CHECK(sim.removed == 1 && rt.log.count == 2 && strstr(rt.log.messages[0], "Owner"));
    recorder_clear(&rt.log);
}

static void block(void *arg) {
    (void)arg;
    fx.n[0]++;
    weft_runtime_wake(rt.runtime);
    uv_sem_wait(&disk);
    uv_sem_post(&disk);
}

static void block_a_libuv_thread(weft_runtime *runtime, void *arg) {
    CHECK_OK(weft_await_call(runtime, block, arg));
}

RUNTIME_TEST(checkpoint, is_written_while_users_block_every_libuv_and_background_thread) {
    uv_os_setenv("UV_THREADPOOL_SIZE", "4");
    uv_sem_init(&disk, 0);
    for (int i = 0; i < 4; i++)
        CHECK_OK(weft_runtime_start_task(rt.runtime, block_a_libuv_thread, NULL));
    RUN_UNTIL(fx.n[0] == 4);
    for (int i = 0; i < 2; i++) CHECK_OK(weft_pool_background(rt.pool, NULL, block, NULL));
    RUN_UNTIL(fx.n[0] == 6);
    ADD_ROOM(&sim, .checkpoint_path = rt_path("room"), .checkpoint_every = 1);
    for (int i = 0; i < 3; i++) rt_pass(PERIOD);
    CHECK_EQ(stats_of(&sim).checkpoints, 3);
    check_file(rt_path("room"), 3);
    uv_sem_post(&disk);
}

RUNTIME_TEST(checkpoint, a_stop_saves_more_rooms_than_there_are_threads_for) {
    enum { ROOMS = 11 };
    static simulation rooms[ROOMS];
    char name[2] = "";
    for (int i = 0; i < ROOMS; i++) {
        name[0] = (char)('a' + i);
        ADD_ROOM(&rooms[i], .checkpoint_path = rt_path(name));
    }
    rt_pass(0);
    weft_runtime_stop(rt.runtime);
    CHECK_OK(weft_runtime_run(rt.runtime));
    for (int i = 0; i < ROOMS; i++) {
        name[0] = (char)('a' + i);
        check_file(rt_path(name), 1);
        sim_close(&rooms[i]);
    }
}

// The entity that is spawned before the rollback and the one after it get one id.
static void spawn_and_roll_back(const weft_room_state *state) {
    static weft_snapshot *past;
    static weft_entity undone;
    const int64_t call = fx.n[0]++;
    if (call == 1) past = weft_snapshot_take(sim.world);
    if (call == 2) undone = WEFT_SPAWN(sim.world, WEFT_VALUE(sim.value, (uint64_t){7}));
    if (call != 3) return;
    CHECK_OK(weft_world_restore(weft_sched_world(state->sched), past));
    weft_snapshot_release(past);
    CHECK_EQ(WEFT_SPAWN(sim.world, WEFT_VALUE(sim.value, (uint64_t){8})), undone);
}

RUNTIME_TEST(checkpoint, and_the_rooms_counters_follow_a_rollback) {
    ADD_ROOM(&sim, .checkpoint_path = rt_path("room"), .checkpoint_every = 1,
             .before_tick = spawn_and_roll_back);
    for (int i = 0; i < 4; i++) rt_pass(PERIOD);
    const weft_room_stats stats = stats_of(&sim);
    CHECK(stats.checkpoint_tick == 2 && stats.entities == 101 && sim.last.tick == 1);
    simulation loaded;
    sim_open(&loaded, NULL, 0);
    CHECK_OK(weft_world_load(loaded.world, &(weft_load_desc){.path = rt_path("room")}));
    CHECK_EQ(weft_world_hash(loaded.world), weft_world_hash(sim.world));
    sim_close(&loaded);
}
