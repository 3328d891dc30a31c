// The world in format1.weft: its hashes, its bytes in every format, and a stored log of its ticks.
#include "test/pinned/pinned.h"
#include "test/snapshot/support.h"

#include <weft/replay.h>

static void open_saved(sample_world *sw, uint32_t workers) {
    open_sample_world(sw, (sample_world_desc){.workers = workers});
    const weft_load_desc file = {.path = WEFT_SOURCE_DIR "/test/snapshot/format1.weft"};
    CHECK_OK(weft_world_load(sw->world, &file));
}

WORLD_TEST(saved, hashes_and_bytes) {
    for (size_t i = 0; i < WORKER_COUNTS; i++) {
        sample_world sw;
        open_saved(&sw, worker_counts[i]);
        CHECK_PINNED(weft_world_hash(sw.world), 0xcbe2d460561ade33);
        CHECK_PINNED(checksum_and_free(bytes_of(sw.world)), 0x90e54e08a904f439);
        weft_snapshot *const from = take(sw.world);

        tick_sample_world(&sw, 20);
        weft_snapshot *const to = take(sw.world);
        const weft_delta_desc full = {.to = to}, changes = {.from = from, .to = to};
        const weft_selection all = {0};
        CHECK_PINNED(weft_world_hash(sw.world), 0x2cd86919ba3d1aa9);
        CHECK_PINNED(weft_snapshot_hash(to, &all), 0x651dc61420c6d8ff);
        CHECK_PINNED(checksum_and_free(bytes_of(sw.world)), 0x13bb214769018ab9);
        CHECK_PINNED(checksum_and_free(delta_of(&full)), 0xdb07c2fd8e273bf4);
        CHECK_PINNED(checksum_and_free(delta_of(&changes)), 0xe39df8a41d025d06);
        CHECK_PINNED(checksum_and_free(export_of(sw.world, &all)), 0xad5409360cd3a886);
        weft_snapshot_release(from);
        weft_snapshot_release(to);
        close_sample_world(&sw);
    }
}

/// The first four entities of format1.weft, under their ids in this world.
static void check_saved_entities(const sample_world *sw, const weft_entity *entities) {
    CHECK_EQ(weft_world_count(sw->world), 4);
    CHECK(strcmp(WEFT_GET(sw->world, entities[1], Name, sw->name)->text, "otter") == 0);
    CHECK(!WEFT_GET(sw->world, entities[2], int64_t, sw->count));
}

WORLD_TEST(saved, the_stored_deltas_apply) {
    sample_world server, client;
    weft_entity entities[6];
    open_sample_world(&server, (sample_world_desc){0});
    sample_world_make_saved_state(&server, entities);
    open_sample_world(&client, (sample_world_desc){.no_systems = true});
    weft_replica *const replica = weft_replica_create(client.world);
    weft_buffer delta = read_stored(PINNED_FOLDER "format1-full.delta");
    CHECK_OK(weft_replica_apply(replica, delta.bytes, delta.size));
    weft_entity mirrors[4];
    for (int i = 0; i < 4; i++) mirrors[i] = weft_replica_local(replica, entities[i]);
    check_saved_entities(&client, mirrors);
    CHECK_EQ(WEFT_GET(client.world, mirrors[0], Body, client.body)->buddy, entities[1]);

    sample_world_populate(&server, 20);
    for (int i = 0; i < 10; i++) CHECK_OK(weft_sched_tick(server.sched, 1));
    delta = read_stored(PINNED_FOLDER "format1-step.delta");
    CHECK_OK(weft_replica_apply(replica, delta.bytes, delta.size));
    CHECK_EQ(weft_world_count(client.world), weft_world_count(server.world));
    CHECK(weft_world_count(client.world) > 4);
    weft_replica_destroy(replica);
    close_sample_world(&client);
    close_sample_world(&server);
}

static void note_arrival(weft_entity exported, weft_entity imported, void *arrivals) {
    for (int i = 0; i < 4; i++) {
        if (fx.e[i] == exported) ((weft_entity *)arrivals)[i] = imported;
    }
}

WORLD_TEST(saved, the_stored_transfer_imports) {
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){0});
    sample_world_make_saved_state(&sw, fx.e);
    close_sample_world(&sw);
    open_sample_world(&sw, (sample_world_desc){.no_systems = true});
    weft_entity entities[4] = {0};
    const weft_buffer transfer = read_stored(PINNED_FOLDER "format1.transfer");
    CHECK_OK(weft_world_import(sw.world, &(weft_import_desc){.bytes = transfer.bytes,
                                                             .size = transfer.size,
                                                             .arrived = note_arrival,
                                                             .user = entities}));
    check_saved_entities(&sw, entities);
    CHECK_EQ(WEFT_GET(sw.world, entities[0], Body, sw.body)->buddy, entities[1]);
    weft_pairs pairs = weft_pairs_of(sw.world, sw.follows, entities[0], 0);
    CHECK(weft_pairs_next(&pairs) && pairs.target == entities[1]);
    close_sample_world(&sw);
}

enum { LOGGED_TICKS = 40 };

/// The log has inputs, changing steps, a direct edit, and systems that are disabled and removed.
WORLD_TEST(saved, recording_gives_the_stored_log) {
    sample_world sw;
    open_saved(&sw, 0);
    sample_world_populate(&sw, 40);
    weft_buffer bytes = {0};
    weft_recorder *const log = weft_recorder_create(
        sw.sched, &(weft_recorder_desc){.sink = weft_buffer_sink(&bytes), .label = "pinned"});
    CHECK(log);
    const weft_system drift = weft_sched_find(sw.sched, "drift");
    for (uint64_t tick = 0; tick < LOGGED_TICKS; tick++) {
        if (tick == 10 || tick == 15) CHECK_OK(weft_sched_set_enabled(sw.sched, drift, tick == 15));
        if (tick == 20) CHECK(sample_world_spawn(&sw, 77));
        if (tick == 30) CHECK_OK(weft_sched_remove(sw.sched, weft_sched_find(sw.sched, "flicker")));
        const weft_input hit = {sw.hits, &tick, sizeof tick};
        CHECK_OK(weft_recorder_tick(log, tick % 2 ? 0.25 : 0.125, &hit, tick % 3 == 0));
    }
    CHECK_OK(weft_recorder_close(log));
    check_pinned_file("format1.weftlog", bytes);
    weft_buffer_free(&bytes);
    close_sample_world(&sw);
}

WORLD_TEST(saved, the_stored_log_replays) {
    for (size_t i = 0; i < WORKER_COUNTS; i++) {
        sample_world sw;
        open_sample_world(&sw, (sample_world_desc){.workers = worker_counts[i], .reversed = i % 2});
        weft_replay *const log =
            weft_replay_open(&(weft_replay_desc){.path = PINNED_FOLDER "format1.weftlog"});
        CHECK(log);
        CHECK_OK(weft_replay_run(log, sw.sched, UINT64_MAX));
        const weft_replay_report *const report = weft_replay_get_report(log);
        CHECK(report->ended && !report->cut);
        CHECK_EQ(report->checked, LOGGED_TICKS);
        CHECK_EQ(report->snapshots, 2); // The edit and the removal.
        CHECK_PINNED(weft_world_hash(sw.world), 0x3b713e763f8ea387);
        weft_replay_close(log);
        close_sample_world(&sw);
    }
}
