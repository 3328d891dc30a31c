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
