// Recording and replaying: what the host does is in the log, and bad logs are told from cut ones.
#include "runtime/log.h"
#include "test/runtime/runtime_fixture.h"

#include <sys/stat.h>
#include <unistd.h>

enum { TICKS = 12 };

static simulation live, again;
static weft_buffer bytes;
static size_t ends[TICKS + 1]; // Of the log, after its start and after each tick.
static weft_replay_report seen;

static void set_up(void) {
    rt_open(2);
}

static void tear_down(void) {
    rt_close();
    sim_close(&live);
    weft_buffer_free(&bytes);
}

static weft_recorder *start(weft_recorder_desc desc) {
    sim_open(&live, rt.pool, 40);
    if (!desc.path) desc.sink = weft_buffer_sink(&bytes);
    desc.allocator = test_allocator_hooks(&rt.memory);
    desc.diagnostics = recorder_hooks(&rt.log);
    return weft_recorder_create(live.sched, &desc);
}

// Each tick has a step and an input of its own.
static void record(weft_recorder_desc desc, void (*before)(weft_recorder *log, uint64_t tick)) {
    weft_recorder *log = start(desc);
    for (uint64_t tick = 0; tick < TICKS; tick++) {
        ends[tick] = bytes.size;
        if (before) before(log, tick);
        const weft_input input = {live.nudges, &tick, sizeof tick};
        const weft_status status =
            weft_recorder_tick(log, 1.0 / (double)(30 + tick), &input, tick % 4 != 0);
        CHECK_EQ(status, live.fail_at == tick + 1 ? WEFT_ERR_FAILED : WEFT_OK);
    }
    ends[TICKS] = bytes.size;
    CHECK_OK(weft_recorder_close(log));
}

static weft_replay *open_log(weft_replay_desc desc) {
    desc.allocator = test_allocator_hooks(&rt.memory);
    desc.diagnostics = recorder_hooks(&rt.log);
    return weft_replay_open(&desc);
}

static uint64_t final_hash;

static weft_status play_on(weft_pool *pool, weft_replay_desc desc) {
    seen = (weft_replay_report){0};
    weft_replay *replay = open_log(desc);
    if (!replay) return rt.log.statuses[0];
    const uint64_t fail_at = again.fail_at;
    sim_open(&again, pool, 0);
    again.fail_at = fail_at;
    const weft_status status = weft_replay_run(replay, again.sched, UINT64_MAX);
    CHECK_EQ(weft_replay_run(replay, again.sched, UINT64_MAX), status);
    seen = *weft_replay_get_report(replay);
    final_hash = weft_world_hash(again.world);
    weft_replay_close(replay);
    sim_close(&again);
    return status;
}

static weft_status play(size_t size) {
    return play_on(NULL, (weft_replay_desc){.bytes = bytes.bytes, .size = size});
}

static void check_agrees(uint64_t snapshots) {
    CHECK_OK(play(bytes.size));
    CHECK(seen.ended && !seen.cut && !seen.diverged);
    CHECK_EQ(seen.snapshots, snapshots);
    CHECK_EQ(final_hash, weft_world_hash(live.world));
}

RUNTIME_TEST(replay, a_file_agrees_at_any_worker_count) {
    const char *path = rt_path("log");
    record((weft_recorder_desc){.path = path, .label = "the label"}, NULL);
    static const uint32_t workers[] = {0, 1, 2, 7, 64};
    for (size_t i = 0; i < sizeof workers / sizeof *workers; i++) {
        weft_pool *pool =
            workers[i] ? weft_pool_create(&(weft_pool_desc){.workers = workers[i]}) : NULL;
        CHECK_OK(play_on(pool, (weft_replay_desc){.path = path}));
        CHECK(seen.ticks == TICKS && seen.checked == TICKS && seen.snapshots == 0 && seen.ended &&
              !seen.cut);
        CHECK_EQ(final_hash, weft_world_hash(live.world));
        weft_pool_destroy(pool);
    }
    weft_replay *replay = open_log((weft_replay_desc){.path = path});
    cr_assert_str_eq(weft_replay_get_report(replay)->label, "the label");
    weft_replay_close(replay);

    struct stat file;
    CHECK(stat(path, &file) == 0 && truncate(path, file.st_size - 30) == 0);
    CHECK_OK(play_on(NULL, (weft_replay_desc){.path = path}));
    CHECK(seen.cut && seen.ticks == TICKS - 1);
}

static void meddle(weft_recorder *log, uint64_t tick) {
    static weft_snapshot *past;
    const uint64_t nudge = 77;
    (void)log;
    if (tick == 0) ++*sim_digest(&live);
    if (tick == 2) weft_despawn(live.world, live.first);
    if (tick == 4) weft_emit(live.world, live.nudges, &nudge, sizeof nudge);
    if (tick == 5) past = weft_snapshot_take(live.world);
    if (tick == 7) weft_sched_tick(live.sched, 1);
    if (tick == 9) {
        CHECK_OK(weft_world_restore(live.world, past));
        weft_snapshot_release(past);
    }
}

RUNTIME_TEST(replay, direct_edits_stray_ticks_and_rollbacks_are_captured) {
    record((weft_recorder_desc){0}, meddle);
    check_agrees(5);
}

static void edit_at_five(weft_recorder *log, uint64_t tick) {
    (void)log;
    if (tick == 5) ++*sim_digest(&live);
}

RUNTIME_TEST(replay, names_the_tick_of_an_edit_that_was_not_captured) {
    record((weft_recorder_desc){.no_edit_checks = true}, edit_at_five);
    CHECK_EQ(play(bytes.size), WEFT_ERR_DIVERGED);
    CHECK(seen.diverged && seen.tick == 5 && seen.ticks == 6 && seen.hash != seen.logged_hash);
    EXPECT_REPORT(WEFT_ERR_DIVERGED, "tick 5");
}

RUNTIME_TEST(replay, with_every_nth_hash_names_the_first_checked_tick_that_differs) {
    record((weft_recorder_desc){.no_edit_checks = true, .hash_every = 4}, edit_at_five);
    CHECK_EQ(play(bytes.size), WEFT_ERR_DIVERGED);
    CHECK(seen.tick == 7 && seen.checked == 2);
    EXPECT_REPORT(WEFT_ERR_DIVERGED, "tick 7");
}

RUNTIME_TEST(replay, with_every_nth_hash_still_captures_edits) {
    record((weft_recorder_desc){.hash_every = 4}, edit_at_five);
    check_agrees(1);
}

static void edit_and_say_so(weft_recorder *log, uint64_t tick) {
    edit_at_five(log, tick);
    if (tick == 5) weft_recorder_note_edit(log);
}

RUNTIME_TEST(replay, a_noted_edit_is_captured_without_checks) {
    record((weft_recorder_desc){.no_edit_checks = true}, edit_and_say_so);
    check_agrees(1);
}

static void shed(weft_recorder *log, uint64_t tick) {
    (void)log;
    if (tick == 0 || tick == 3 || tick == 5)
        weft_sched_set_enabled(live.sched, live.garnish, tick == 3);
    if (tick == 8) weft_sched_remove(live.sched, weft_sched_find(live.sched, "stir"));
}

RUNTIME_TEST(replay, disabled_and_removed_systems_are_replayed) {
    record((weft_recorder_desc){.no_edit_checks = true}, shed);
    check_agrees(1);
}

static void remove_two_at_once(weft_recorder *log, uint64_t tick) {
    (void)log;
    if (tick != 0) return;
    CHECK_OK(weft_sched_remove(live.sched, weft_sched_find(live.sched, "stir")));
    CHECK_OK(weft_sched_remove(live.sched, live.garnish));
}

RUNTIME_TEST(replay, systems_removed_before_the_first_tick_go_and_the_replays_own_stay) {
    record((weft_recorder_desc){0}, remove_two_at_once);
    check_agrees(1);
    CHECK_OK(play_on(rt.pool, (weft_replay_desc){.bytes = bytes.bytes, .size = bytes.size}));

    weft_replay *replay = open_log((weft_replay_desc){.bytes = bytes.bytes, .size = bytes.size});
    sim_open(&again, NULL, 0);
    weft_sched_add(again.sched, &(weft_system_desc){.name = "viewer", .run = run_nothing});
    CHECK_OK(weft_replay_run(replay, again.sched, 1));
    CHECK_EQ(weft_replay_get_report(replay)->ticks, 1);
    CHECK(weft_sched_count(again.sched) == 2 && weft_sched_find(again.sched, "viewer").id);
    weft_replay_close(replay);
    sim_close(&again);
}

RUNTIME_TEST(replay, early_removals_that_are_cut_or_malformed_replay_no_tick) {
    record((weft_recorder_desc){0}, remove_two_at_once);
    unsigned char *head = bytes.bytes + ends[0];
    CHECK_EQ(log_load(head, 4), RECORD_REMOVALS);
    const size_t size = log_load(head + RECORD_SIZE_AT, 8);
    CHECK(play(ends[0] + RECORD_HEAD_SIZE + size + RECORD_TAIL_SIZE) == WEFT_OK && seen.cut &&
          seen.ticks == 0);
    head[RECORD_HEAD_SIZE + size - 1] = '!'; // The last name loses its terminator.
    log_seal(head, size);
    CHECK(play(bytes.size) == WEFT_ERR_FORMAT && seen.ticks == 0);
    EXPECT_REPORT(WEFT_ERR_FORMAT, "removals");
}

static void double_digest(weft_ctx *ctx) {
    *sim_digest(weft_ctx_user(ctx)) *= 2;
}

static void add_latecomer(simulation *sim) {
    weft_sched_add(sim->sched,
                   &(weft_system_desc){
                       .name = "latecomer", .run = double_digest, .user = sim, .exclusive = true});
}

static void add_at_six(weft_recorder *log, uint64_t tick) {
    (void)log;
    if (tick == 6) add_latecomer(&live);
}

RUNTIME_TEST(replay, a_system_added_midway_is_asked_for_by_name) {
    record((weft_recorder_desc){0}, add_at_six);
    CHECK(play(bytes.size) == WEFT_ERR_DIVERGED && seen.tick == 6);
    EXPECT_REPORT(WEFT_ERR_DIVERGED, "latecomer");

    weft_replay *replay = open_log((weft_replay_desc){.bytes = bytes.bytes, .size = bytes.size});
    sim_open(&again, NULL, 0);
    CHECK_OK(weft_replay_run(replay, again.sched, 6));
    add_latecomer(&again);
    CHECK_EQ(weft_replay_run(replay, live.sched, 1), WEFT_ERR_FOREIGN);
    EXPECT_REPORT(WEFT_ERR_FOREIGN, "scheduler");
    CHECK_OK(weft_replay_run(replay, again.sched, UINT64_MAX));
    CHECK_EQ(weft_world_hash(again.world), weft_world_hash(live.world));
    weft_replay_close(replay);
    sim_close(&again);
}

static void fail_at_three(weft_recorder *log, uint64_t tick) {
    (void)log;
    (void)tick;
    live.fail_at = 4;
}

RUNTIME_TEST(replay, a_tick_must_fail_exactly_where_it_did) {
    record((weft_recorder_desc){.hash_every = 100}, fail_at_three);
    CHECK(play(bytes.size) == WEFT_ERR_DIVERGED && seen.tick == 3);
    EXPECT_REPORT(WEFT_ERR_DIVERGED, "\"failed\"");
    again.fail_at = 4;
    check_agrees(0);
    EXPECT_REPORT(WEFT_ERR_FAILED, "parsley");
}

static void shed_when_overloaded(const weft_room_state *state) {
    CHECK_OK(weft_sched_set_enabled(state->sched, live.garnish, !state->overloaded));
    CHECK_OK(weft_room_set_rate(state->runtime, state->room, state->overloaded ? 50 : 100));
    fx.n[0]++;
}

static void edit_in_a_hook(const weft_room_state *state) {
    if (state->tick == 3) WEFT_SPAWN(live.world, weft_zeroed(live.value));
}

RUNTIME_TEST(replay, a_rooms_inputs_overload_and_hooks_are_in_its_log) {
    weft_recorder *log = start((weft_recorder_desc){0});
    const weft_room_desc desc =
        sim_room(&live, (weft_room_desc){.recorder = log,
                                         .recover_after = 3,
                                         .before_tick = edit_in_a_hook,
                                         .on_overload = shed_when_overloaded});
    live.room = weft_room_add(rt.runtime, &desc);
    for (uint64_t i = 0; i < 30; i++) {
        CHECK_OK(sim_post(&live, i));
        rt_pass(i == 10 ? 20 * PERIOD : PERIOD);
    }
    CHECK(fx.n[0] == 2 && stats_of(&live).slips > 0);
    weft_room_remove(rt.runtime, live.room);
    rt_pass(0);
    CHECK_OK(weft_recorder_close(log));
    check_agrees(1);
    CHECK_EQ(seen.ticks, live.ticked);
}

static void record_three_to_six(const weft_room_state *state) {
    static weft_recorder *log;
    if (state->tick == 2)
        log = weft_recorder_create(state->sched,
                                   &(weft_recorder_desc){.sink = weft_buffer_sink(&bytes)});
    if (state->tick == 2 || state->tick == 6)
        CHECK_OK(
            weft_room_set_recorder(state->runtime, state->room, state->tick == 2 ? log : NULL));
    if (state->tick == 6) CHECK_OK(weft_recorder_close(log));
}

RUNTIME_TEST(replay, a_hook_starts_and_ends_a_running_rooms_log) {
    ADD_ROOM(&live, .after_tick = record_three_to_six);
    for (int i = 0; i < 9; i++) rt_pass(PERIOD);
    CHECK_EQ(weft_room_set_recorder(rt.runtime, live.room, NULL), WEFT_ERR_BUSY);
    EXPECT_REPORT(WEFT_ERR_BUSY, "hooks");
    CHECK_OK(play(bytes.size));
    CHECK(seen.first_tick == 3 && seen.ticks == 4 && seen.tick == 6 && !seen.cut);
}

RUNTIME_TEST(replay, a_log_cut_at_any_byte_ends_at_its_last_whole_tick) {
    record((weft_recorder_desc){0}, NULL);
    for (size_t size = 0, whole = 0; size < bytes.size; size++) {
        if (whole < TICKS && size == ends[whole + 1]) whole++;
        if (size < ends[0]) {
            CHECK_EQ(play(size), WEFT_ERR_FORMAT);
            recorder_clear(&rt.log);
        } else if (size < ends[2] + 2 || size > ends[TICKS - 1] - 2) {
            CHECK_OK(play(size));
            CHECK(seen.cut && seen.ended && seen.ticks == whole);
        }
    }
}

RUNTIME_TEST(replay, any_changed_byte_is_damage_and_the_ticks_before_it_replay) {
    record((weft_recorder_desc){0}, NULL);
    for (size_t at = 0; at < bytes.size; at = at + 1 == ends[2] ? ends[TICKS] : at + 1) {
        bytes.bytes[at] ^= 0x10;
        const bool in_version = at >= LOG_MAGIC_SIZE && at < LOG_HEADER_SIZE;
        CHECK_EQ(play(bytes.size), in_version ? WEFT_ERR_VERSION : WEFT_ERR_FORMAT);
        CHECK_EQ(seen.ticks, at >= ends[TICKS] ? TICKS : at >= ends[1]);
        recorder_clear(&rt.log);
        bytes.bytes[at] ^= 0x10;
    }
}

static size_t payload_size(size_t tick) {
    return ends[tick + 1] - ends[tick] - RECORD_HEAD_SIZE - RECORD_TAIL_SIZE;
}

RUNTIME_TEST(replay, a_hash_changed_as_the_format_describes_is_a_divergence) {
    record((weft_recorder_desc){0}, NULL);
    bytes.bytes[ends[9] - RECORD_TAIL_SIZE - 1] ^= 1;
    log_seal(bytes.bytes + ends[8], payload_size(8));
    CHECK(play(bytes.size) == WEFT_ERR_DIVERGED && seen.tick == 8);
    EXPECT_REPORT(WEFT_ERR_DIVERGED, "tick 8");
}

RUNTIME_TEST(replay, a_divergence_names_a_type_that_has_changed) {
    typedef struct {
        int32_t points;
    } Score;
    weft_world *const worlds[] = {weft_world_create(NULL), weft_world_create(NULL)};
    weft_sched *const old = weft_sched_create(worlds[0], NULL), *const new = weft_sched_create(
                                                                    worlds[1], NULL);
    const weft_component score = WEFT_COMPONENT_OF(worlds[0], Score, WEFT_I32, points);
    WEFT_SPAWN(worlds[0], WEFT_VALUE(score, (Score){7}));
    WEFT_COMPONENT_OF(worlds[1], Score, WEFT_F32, points);
    weft_recorder *const log =
        weft_recorder_create(old, &(weft_recorder_desc){.sink = weft_buffer_sink(&bytes)});
    CHECK_OK(weft_recorder_tick(log, 1, NULL, 0));
    CHECK_OK(weft_recorder_close(log));

    weft_replay *const replay =
        open_log((weft_replay_desc){.bytes = bytes.bytes, .size = bytes.size});
    CHECK_EQ(weft_replay_run(replay, new, 1), WEFT_ERR_DIVERGED);
    EXPECT_REPORT(WEFT_ERR_DIVERGED, "Score.points is converted");
    weft_replay_close(replay);
    weft_sched_destroy(old);
    weft_sched_destroy(new);
    for (int i = 0; i < 2; i++) weft_world_destroy(worlds[i]);
}

RUNTIME_TEST(replay, a_log_is_told_from_a_save) {
    record((weft_recorder_desc){0}, NULL);
    weft_world *const world =
        weft_world_create(&(weft_world_desc){.diagnostics = recorder_hooks(&rt.log)});
    CHECK_EQ(weft_world_load(world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size}),
             WEFT_ERR_FORMAT);
    EXPECT_REPORT(WEFT_ERR_FORMAT, "is a replay log, not a snapshot");
    weft_world_destroy(world);
}

RUNTIME_TEST(replay, sizes_are_checked_before_memory_is_taken) {
    const char *path = rt_path("log");
    record((weft_recorder_desc){0}, NULL);
    weft_replay_desc limited = {.bytes = bytes.bytes, .size = bytes.size};
    limited.max_record_size = ends[0] - LOG_HEADER_SIZE - RECORD_HEAD_SIZE - RECORD_TAIL_SIZE;
    CHECK_OK(play_on(NULL, limited));
    limited.max_record_size--;
    CHECK_EQ(play_on(NULL, limited), WEFT_ERR_LIMIT);
    EXPECT_REPORT(WEFT_ERR_LIMIT, "max_record_size");

    // A record that claims more than the file has, under a good check.
    unsigned char *head = bytes.bytes + ends[3];
    log_store(head + RECORD_SIZE_AT, 8, UINT64_MAX - 7);
    log_store(head + RECORD_CHECK_AT, 4, log_head_check(head));
    FILE *file = fopen(path, "wb");
    CHECK(fwrite(bytes.bytes, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
    CHECK_OK(play_on(NULL, (weft_replay_desc){.path = path}));
    CHECK(seen.cut && seen.ticks == 3);

    // A blob that claims more than its record has, under a good checksum.
    log_store(bytes.bytes + ends[1] + RECORD_HEAD_SIZE + 16, 8, UINT64_MAX);
    log_seal(bytes.bytes + ends[1], payload_size(1));
    CHECK(play(bytes.size) == WEFT_ERR_FORMAT && seen.ticks == 1);
    EXPECT_REPORT(WEFT_ERR_FORMAT, "well-formed");
}

static bool fill_up(void *user, const void *data, size_t size) {
    return fx.n[0]++ != 4 && weft_buffer_sink(user).write(user, data, size);
}

RUNTIME_TEST(replay, a_log_that_cannot_be_written_ends_whole_and_the_ticks_go_on) {
    sim_open(&live, NULL, 10);
    weft_recorder *log = weft_recorder_create(
        live.sched,
        &(weft_recorder_desc){.sink = {fill_up, &bytes}, .diagnostics = recorder_hooks(&rt.log)});
    const uint64_t nudge = 1;
    for (int i = 0; i < 6; i++)
        CHECK_OK(weft_recorder_tick(log, 1, &(weft_input){live.nudges, &nudge, 8}, 1));
    CHECK(weft_recorder_status(log) == WEFT_ERR_FAILED && *sim_digest(&live) == 1001001001001001);
    CHECK(weft_recorder_close(log) == WEFT_ERR_FAILED && rt.log.count == 1);
    EXPECT_REPORT(WEFT_ERR_FAILED, "sink");
    CHECK(play(bytes.size) == WEFT_OK && seen.cut && seen.ticks == 3);
}

RUNTIME_TEST(replay, a_refused_input_is_returned_and_left_out) {
    weft_recorder *log = start((weft_recorder_desc){0});
    const uint64_t nudge = 5;
    const weft_input inputs[] = {{live.nudges, &nudge, 4}, {live.nudges, &nudge, 8}};
    CHECK_EQ(weft_recorder_tick(log, 1, inputs, 2), WEFT_ERR_SIZE);
    EXPECT_REPORT(WEFT_ERR_SIZE, "Nudge");
    CHECK_OK(weft_recorder_close(log));
    CHECK_EQ(*sim_digest(&live), 5);
    check_agrees(0);
}

RUNTIME_TEST(replay, paths_that_are_no_logs_are_refused_with_the_reason) {
    CHECK(!start((weft_recorder_desc){.path = rt_path("no/folder")}));
    EXPECT_REPORT(WEFT_ERR_OS, "no/folder");
    CHECK(!open_log((weft_replay_desc){.path = rt_path("missing")}));
    EXPECT_REPORT(WEFT_ERR_OS, "no such file");
    CHECK(!open_log((weft_replay_desc){.path = rt.folder}));
    EXPECT_REPORT(WEFT_ERR_OS, "directory");
    CHECK_OK(weft_world_save_file(live.world, rt_path("snapshot")));
    CHECK(!open_log((weft_replay_desc){.path = rt_path("snapshot")}));
    EXPECT_REPORT(WEFT_ERR_FORMAT, "not a replay log");
}
