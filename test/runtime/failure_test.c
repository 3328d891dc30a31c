// Bad arguments, each limit at its value and one past it, and every allocation failing.
#include "ecs/private_api.h"
#include "sched/private_api.h"
#include "test/runtime/runtime_fixture.h"

#include <criterion/redirect.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static simulation sim, other;

static void set_up(void) {
    rt_open(2);
    sim_open(&sim, rt.pool, 10);
}

static void tear_down(void) {
    rt_close();
    sim_close(&sim);
    sim_close(&other);
}

static bool is_accepted(weft_room_desc desc) {
    desc.sched = sim.sched;
    const weft_room room = weft_room_add(rt.runtime, &desc);
    if (room.id) CHECK_OK(weft_room_remove(rt.runtime, room));
    rt_pass(0);
    return room.id;
}

#define ACCEPTED(...) CHECK(is_accepted((weft_room_desc){__VA_ARGS__}))
#define REFUSED(status, text, ...)                                                                 \
    (CHECK(!is_accepted((weft_room_desc){__VA_ARGS__})), EXPECT_REPORT(status, text))

RUNTIME_TEST(failure, a_rooms_limits_hold_at_their_values_and_refuse_one_past) {
    ACCEPTED(.rate = WEFT_MAX_RATE);
    ACCEPTED(.rate = WEFT_MIN_RATE);
    REFUSED(WEFT_ERR_LIMIT, "rate", .rate = nextafter(WEFT_MAX_RATE, INFINITY));
    REFUSED(WEFT_ERR_LIMIT, "rate", .rate = nextafter(WEFT_MIN_RATE, 0));
    REFUSED(WEFT_ERR_INVALID, "rate", .rate = -1);
    REFUSED(WEFT_ERR_INVALID, "rate", .rate = NAN);
    REFUSED(WEFT_ERR_LIMIT, "inbox_capacity", .inbox_capacity = WEFT_MAX_INBOX_CAPACITY + 1);
    REFUSED(WEFT_ERR_LIMIT, "inbox_bytes", .inbox_bytes = WEFT_MAX_INBOX_BYTES + 1);
    static char name[WEFT_MAX_NAME + 2];
    ACCEPTED(.name = memset(name, 'n', WEFT_MAX_NAME));
    REFUSED(WEFT_ERR_LIMIT, "name", .name = memset(name, 'n', WEFT_MAX_NAME + 1));
}

// Address space that is not touched costs nothing, even under a sanitizer.
static void *map_pages(void *user, size_t size, size_t alignment) {
    CHECK(!user && alignment <= 4096);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void unmap_pages(void *user, void *pages, size_t size) {
    CHECK(!user && munmap(pages, size) == 0);
}

RUNTIME_TEST(failure, the_largest_inbox_is_accepted) {
    weft_runtime_destroy(rt.runtime);
    weft_runtime_desc desc = rt_desc();
    desc.allocator = (weft_allocator){map_pages, unmap_pages, NULL};
    rt.runtime = weft_runtime_create(&desc);
    ACCEPTED(.inbox_capacity = WEFT_MAX_INBOX_CAPACITY, .inbox_bytes = WEFT_MAX_INBOX_BYTES);
}

// It is slow under ThreadSanitizer, and has only one thread for it to watch.
#ifndef __SANITIZE_THREAD__
static void destroy_world(const weft_room_state *state) {
    weft_world *world = weft_sched_world(state->sched);
    weft_sched_destroy(state->sched);
    weft_world_destroy(world);
}

RUNTIME_TEST(failure, a_runtime_holds_the_most_rooms_and_refuses_one_more) {
    weft_room last = {0};
    for (int i = 0; i < WEFT_MAX_ROOMS; i++) {
        weft_sched *sched = weft_sched_create(weft_world_create(NULL), NULL);
        last = weft_room_add(rt.runtime, &(weft_room_desc){.sched = sched,
                                                           .paused = true,
                                                           .inbox_capacity = 1,
                                                           .inbox_bytes = 1,
                                                           .on_removed = destroy_world});
        CHECK(last.id);
    }
    REFUSED(WEFT_ERR_LIMIT, "WEFT_MAX_ROOMS", .name = "one more");
    CHECK_OK(weft_room_remove(rt.runtime, last));
    rt_pass(0);
    ACCEPTED(.name = "one more");
}
#endif

RUNTIME_TEST(failure, a_label_holds_at_its_limit_and_is_refused_one_past) {
    static char label[WEFT_MAX_LABEL + 2];
    const weft_recorder_desc desc = {.path = rt_path("log"),
                                     .label = memset(label, 'l', WEFT_MAX_LABEL),
                                     .diagnostics = recorder_hooks(&rt.log)};
    CHECK_OK(weft_recorder_close(weft_recorder_create(sim.sched, &desc)));
    label[WEFT_MAX_LABEL] = 'l';
    CHECK(!weft_recorder_create(sim.sched, &desc));
    EXPECT_REPORT(WEFT_ERR_LIMIT, "label");
    weft_replay *replay = weft_replay_open(&(weft_replay_desc){.path = desc.path});
    CHECK(replay && strlen(weft_replay_get_report(replay)->label) == WEFT_MAX_LABEL);
    weft_replay_close(replay);
}

RUNTIME_TEST(failure, a_room_that_makes_no_sense_is_refused_with_the_reason) {
    ADD_ROOM(&other, .name = "taken");
    REFUSED(WEFT_ERR_DUPLICATE, "\"taken\"", .name = "taken");
    REFUSED(WEFT_ERR_INVALID, "checkpoint_path", .checkpoint_every = 1);
    REFUSED(WEFT_ERR_INVALID, "checkpoint_path", .checkpoint_path = "");
    weft_recorder *log =
        weft_recorder_create(other.sched, &(weft_recorder_desc){.path = rt_path("log")});
    REFUSED(WEFT_ERR_FOREIGN, "recorder", .recorder = log);
    CHECK_OK(weft_recorder_close(log));
    CHECK(!weft_room_add(rt.runtime, &(weft_room_desc){.sched = other.sched}).id);
    EXPECT_REPORT(WEFT_ERR_BUSY, "another room");
    CHECK(!weft_room_add(rt.runtime, NULL).id);
    EXPECT_REPORT(WEFT_ERR_INVALID, ".sched");
    CHECK_EQ(weft_room_checkpoint(rt.runtime, other.room), WEFT_ERR_INVALID);
    EXPECT_REPORT(WEFT_ERR_INVALID, "checkpoint_path");
    CHECK_EQ(weft_room_set_rate(rt.runtime, other.room, 0), WEFT_ERR_INVALID);
    EXPECT_REPORT(WEFT_ERR_INVALID, "rate");
}

RUNTIME_TEST(failure, descriptors_and_stats_of_other_versions_are_understood) {
    struct {
        weft_room_desc desc;
        uint64_t added;
    } newer = {{.sched = sim.sched}, 1};
    CHECK(!weft_room_add_sized(rt.runtime, &newer.desc, sizeof newer).id);
    EXPECT_REPORT(WEFT_ERR_VERSION, "weft_room_add");
    newer.added = 0;
    sim.room = weft_room_add_sized(rt.runtime, &newer.desc, sizeof newer);
    weft_room_stats older = {.ticks = 9, .failures = 9};
    CHECK_OK(weft_room_get_stats_sized(rt.runtime, sim.room, &older, sizeof older.ticks));
    CHECK(older.ticks == 0 && older.failures == 9);
}

RUNTIME_TEST(failure, null_arguments_are_refused) {
    cr_redirect_stderr();
    weft_runtime_desc desc = rt_desc();
    desc.allocator.release = NULL;
    CHECK(!weft_runtime_create(&desc));
    EXPECT_REPORT(WEFT_ERR_INVALID, "allocator");
    CHECK(!weft_runtime_create(NULL) && !weft_room_add(NULL, NULL).id && !weft_runtime_loop(NULL));
    CHECK(!weft_recorder_create(sim.sched, NULL) && !weft_replay_open(NULL) &&
          !weft_replay_get_report(NULL));
    const weft_room none = {0};
    const weft_status statuses[] = {weft_runtime_run(NULL),
                                    weft_room_pause(NULL, none),
                                    weft_room_resume(rt.runtime, none),
                                    weft_room_get_stats(rt.runtime, none, NULL),
                                    weft_runtime_write_metrics(rt.runtime, (weft_sink){0}),
                                    weft_runtime_start_task(rt.runtime, NULL, NULL),
                                    weft_await(rt.runtime, NULL),
                                    weft_await_timer(NULL, 0),
                                    weft_await_call(rt.runtime, NULL, NULL),
                                    weft_await_read(rt.runtime, NULL, 0, NULL, 0, NULL),
                                    weft_await_write(rt.runtime, NULL, NULL, 0),
                                    weft_recorder_tick(NULL, 1, NULL, 0),
                                    weft_replay_run(NULL, NULL, 1)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        CHECK_EQ(statuses[i], WEFT_ERR_INVALID);
    EXPECT_REPORT(WEFT_ERR_INVALID, "weft_await_write");
    weft_runtime_stop(NULL);
    weft_runtime_destroy(NULL);
    weft_replay_close(NULL);
    CHECK_OK(weft_recorder_close(NULL));
}

RUNTIME_TEST(failure, a_runtime_with_no_descriptor_left_for_its_timer_is_refused) {
    weft_runtime_desc desc = rt_desc();
    desc.loop = weft_runtime_loop(rt.runtime);
    struct rlimit old;
    getrlimit(RLIMIT_NOFILE, &old);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, old.rlim_max});
    const weft_runtime *refused = weft_runtime_create(&desc);
    setrlimit(RLIMIT_NOFILE, &old);
    CHECK(!refused);
    EXPECT_REPORT(WEFT_ERR_OS, "too many open files");
}

static void wake_at_once(weft_runtime *runtime, void *arg) {
    const weft_status status = weft_await_timer(runtime, 0);
    CHECK(!arg && (status == WEFT_OK || status == WEFT_ERR_CANCELLED));
}

static void replay_file(const char *path, const weft_allocator *allocator) {
    weft_replay *replay = weft_replay_open(&(weft_replay_desc){
        .path = path, .allocator = *allocator, .diagnostics = recorder_hooks(&rt.log)});
    if (!replay) return;
    simulation again;
    sim_open(&again, NULL, 0);
    const weft_status status = weft_replay_run(replay, again.sched, UINT64_MAX);
    CHECK(status == WEFT_OK || status == WEFT_ERR_NO_MEMORY);
    weft_replay_close(replay);
    sim_close(&again);
}

// Once the room is in, no lack of the runtime's or the pool's memory may cost it a tick, an input
// or a checkpoint.
static void run_room(weft_recorder *log, uint64_t wanted_hash) {
    const char *path = rt_path("checkpoint");
    unlink(path);
    const weft_room_desc desc = sim_room(
        &other, (weft_room_desc){.unstaggered = true, .recorder = log, .checkpoint_path = path});
    other.room = weft_room_add(rt.runtime, &desc);
    if (!other.room.id) return;
    weft_runtime_start_task(rt.runtime, wake_at_once, NULL);
    for (uint64_t tick = 0; tick < 3; tick++) {
        CHECK_OK(sim_post(&other, tick));
        rt_pass(PERIOD);
    }
    weft_buffer page = {0};
    const weft_sink sink = weft_buffer_sink(&page);
    const weft_status written = weft_runtime_write_metrics(rt.runtime, sink);
    CHECK_EQ(written, page.size ? WEFT_OK : WEFT_ERR_NO_MEMORY);
    weft_buffer_free(&page);
    weft_runtime_stop(rt.runtime);
    CHECK_OK(weft_runtime_run(rt.runtime));
    CHECK(other.removed == 1 && weft_world_hash(other.world) == wanted_hash &&
          access(path, F_OK) == 0);
}

static void use_everything(uint64_t wanted_hash) {
    const char *path = rt_path("log");
    weft_runtime_desc desc = rt_desc();
    desc.pool = weft_pool_create(&(weft_pool_desc){.workers = 1,
                                                   .background_threads = 1,
                                                   .allocator = desc.allocator,
                                                   .diagnostics = desc.diagnostics});
    if (!desc.pool) return;
    sim_open(&other, NULL, 10);
    weft_recorder *log =
        weft_recorder_create(other.sched, &(weft_recorder_desc){.path = path,
                                                                .allocator = desc.allocator,
                                                                .diagnostics = desc.diagnostics});
    rt.runtime = weft_runtime_create(&desc);
    if (rt.runtime) run_room(log, wanted_hash);
    weft_runtime_destroy(rt.runtime);
    rt.runtime = NULL;
    weft_pool_destroy(desc.pool);
    weft_recorder_close(log);
    if (log) replay_file(path, &desc.allocator);
    sim_close(&other);
    other = (simulation){0};
}

RUNTIME_TEST(failure, any_allocation_may_fail_once_or_for_good) {
    weft_runtime_destroy(rt.runtime);
    rt.runtime = NULL;
    for (uint64_t tick = 0; tick < 3; tick++) {
        CHECK_OK(weft_emit(sim.world, sim.nudges, &tick, sizeof tick));
        CHECK_OK(weft_sched_tick(sim.sched, 0.01));
    }
    const uint64_t wanted_hash = weft_world_hash(sim.world);
    size_t run = 0;
    for (bool refused = true; refused; run++) {
        const size_t before = rt.memory.refused;
        test_allocator_refuse(&rt.memory, run / 2, run % 2 ? SIZE_MAX : 1);
        use_everything(wanted_hash);
        refused = rt.memory.refused != before;
        CHECK(test_allocator_clean(&rt.memory));
        if (!refused) CHECK_EQ(rt.log.count, 0);
        recorder_clear(&rt.log);
    }
    CHECK(run > 100);
}

RUNTIME_TEST(failure, a_steady_recorded_tick_takes_none_of_the_runtimes_memory) {
    weft_recorder *log = weft_recorder_create(
        sim.sched, &(weft_recorder_desc){.path = rt_path("log"),
                                         .allocator = test_allocator_hooks(&rt.memory)});
    sim.room = weft_room_add(rt.runtime,
                             &(weft_room_desc){.sched = sim.sched, .rate = 100, .recorder = log});
    size_t calls = 0;
    for (int i = 0; i < 20; i++) {
        if (i == 5) calls = rt.memory.calls;
        CHECK_OK(sim_post(&sim, 1));
        rt_pass(PERIOD);
    }
    CHECK_EQ(rt.memory.calls, calls);
    weft_room_remove(rt.runtime, sim.room);
    rt_pass(0);
    CHECK_OK(weft_recorder_close(log));
}

RUNTIME_TEST(failure, a_rooms_scheduler_is_neither_destroyed_nor_taken_by_another_runtime) {
    ADD_ROOM(&other, .name = "hall");
    weft_sched_destroy(other.sched);
    EXPECT_REPORT(WEFT_ERR_BUSY, "on_removed");
    const weft_runtime_desc desc = rt_desc();
    weft_runtime *second = weft_runtime_create(&desc);
    CHECK(!weft_room_add(second, &(weft_room_desc){.sched = other.sched}).id);
    EXPECT_REPORT(WEFT_ERR_BUSY, "another room");
    weft_runtime_destroy(second);
    CHECK_EQ(weft_sched_set_held(other.sched, true), WEFT_ERR_BUSY);
    rt_pass(0);
    CHECK_EQ(other.ticked, 1);
}

static void close_the_log(const weft_room_state *state) {
    if (state->tick == 1) CHECK_OK(weft_recorder_close(state->user));
}

RUNTIME_TEST(failure, a_rooms_recorder_is_closed_only_in_a_hook_and_the_room_goes_on) {
    const char *path = rt_path("log");
    weft_recorder *log = weft_recorder_create(
        sim.sched, &(weft_recorder_desc){.path = path, .diagnostics = recorder_hooks(&rt.log)});
    sim.room = weft_room_add(rt.runtime, &(weft_room_desc){.sched = sim.sched,
                                                           .rate = 100,
                                                           .unstaggered = true,
                                                           .recorder = log,
                                                           .after_tick = close_the_log,
                                                           .user = log});
    for (int i = 0; i < 4; i++) {
        if (i < 2) {
            CHECK_EQ(weft_recorder_close(log), WEFT_ERR_BUSY);
            EXPECT_REPORT(WEFT_ERR_BUSY, "hooks");
        }
        rt_pass(PERIOD);
    }
    CHECK_EQ(stats_of(&sim).ticks, 4);
    sim_open(&other, NULL, 0);
    weft_replay *replay = weft_replay_open(&(weft_replay_desc){.path = path});
    CHECK_OK(weft_replay_run(replay, other.sched, UINT64_MAX));
    CHECK(weft_replay_get_report(replay)->ticks == 2 && !weft_replay_get_report(replay)->cut);
    weft_replay_close(replay);
}

// Every character outside ASCII in these messages is a euro sign.
static void check_euros(void *user, weft_status status, const char *message) {
    CHECK(!user && status != WEFT_OK && strstr(message, "\xe2\x82\xac"));
    for (const char *at = message; *at; at++) {
        if ((unsigned char)*at < 0x80) continue;
        cr_assert(!strncmp(at, "\xe2\x82\xac", 3), "a character is cut in: %s", message);
        at += 2;
    }
    fx.n[0]++;
}

RUNTIME_TEST(failure, a_long_name_or_path_is_cut_between_characters) {
    weft_runtime_desc desc = rt_desc();
    desc.diagnostics = (weft_diagnostics){check_euros, NULL};
    weft_runtime *runtime = weft_runtime_create(&desc);
    for (int offset = 0; offset < 3; offset++) {
        static char name[3010];
        int length = sprintf(name, "%.*s", offset, "xx");
        while (length < 3000) length += sprintf(name + length, "\xe2\x82\xac");
        CHECK(!weft_room_add(runtime, &(weft_room_desc){.sched = sim.sched, .name = name}).id);
        CHECK(
            !weft_replay_open(&(weft_replay_desc){.path = name, .diagnostics = desc.diagnostics}));
        CHECK_EQ(weft_file_replace(name, "", 0, desc.diagnostics, NULL), WEFT_ERR_OS);
    }
    CHECK_EQ(fx.n[0], 9);
    weft_runtime_destroy(runtime);
}
