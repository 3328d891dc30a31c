// Opening bytes with none of their types.
#include "test/support/fixture.h"

static weft_buffer bytes;

static weft_file *open_bytes(void) {
    return weft_file_open(&(weft_file_desc){bytes.bytes, bytes.size, "a.weft",
                                            test_allocator_hooks(&fx.memory),
                                            recorder_hooks(&fx.log)});
}

static void write_kind(weft_file_kind kind) {
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    const weft_sink sink = weft_buffer_sink(&bytes);
    bytes.size = 0;
    CHECK_OK(kind == WEFT_FILE_SAVE    ? weft_snapshot_save(snapshot, sink)
             : kind == WEFT_FILE_DELTA ? weft_delta_write(&(weft_delta_desc){.to = snapshot}, sink)
                                       : weft_snapshot_export(snapshot, NULL, sink));
    weft_snapshot_release(snapshot);
}

static void fill_world(void) {
    populate(20, fx.red);
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], fx.hot));
    CHECK_OK(weft_set_parent(fx.world, fx.e[1], fx.e[0]));
}

WORLD_TEST(file, the_parts_of_each_kind_add_up_to_its_size) {
    fill_world();
    for (weft_file_kind kind = WEFT_FILE_SAVE; kind <= WEFT_FILE_TRANSFER; kind++) {
        write_kind(kind);
        weft_file *const file = open_bytes();
        CHECK(file);
        const weft_file_report *const report = weft_file_get_report(file);
        CHECK(report->kind == kind && report->entities == 20 && report->version == bytes.bytes[5]);
        CHECK(!report->snapshot == (kind != WEFT_FILE_SAVE));
        uint64_t total = 0;
        const weft_file_part *part;
        for (size_t i = 0; (part = weft_file_part_at(file, i)); i++) {
            total += part->bytes;
            if (part->item.id && part->item.kind != WEFT_KIND_RESOURCE)
                trace("%s:%d:%d", part->item.name, (int)part->count, (int)part->bytes);
        }
        CHECK_EQ(total, bytes.size);
        CHECK_TRACE(kind == WEFT_FILE_DELTA ? "Alpha:20:160 Red:20:0 hot:0:0"
                                            : "Alpha:20:160 Red:20:0 hot:0:0 weft.ChildOf:1:16");
        weft_file_close(file);
    }
    weft_buffer_free(&bytes);
}

WORLD_TEST(file, damage_and_a_lack_of_memory_leave_nothing) {
    fill_world();
    for (weft_file_kind kind = WEFT_FILE_SAVE; kind <= WEFT_FILE_TRANSFER; kind++) {
        weft_file *file = NULL;
        write_kind(kind);
        for (size_t granted = 0; !file; granted++) {
            test_allocator_refuse(&fx.memory, granted, SIZE_MAX);
            file = open_bytes();
            test_allocator_refuse(&fx.memory, 0, 0);
            if (!file) CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
        }
        weft_file_close(file);
        bytes.size--;
        CHECK_FAILS(!open_bytes(), WEFT_ERR_FORMAT, "a.weft|truncated");
    }
    weft_buffer_free(&bytes);
}

static weft_status trace_tick(const weft_logged_tick *tick, void *user) {
    (void)user;
    trace("%d:%d:%zu", (int)tick->number, tick->snapshot != NULL, tick->input_count);
    return WEFT_OK;
}

WORLD_TEST(file, a_log_is_scanned_in_place_of_a_replay) {
    weft_recorder *const log =
        weft_recorder_create(fx.sched, &(weft_recorder_desc){.sink = weft_buffer_sink(&bytes)});
    CHECK_OK(weft_recorder_tick(log, 1, &(weft_input){fx.hits, &(int64_t){1}, 8}, 1));
    fill_world();
    CHECK_OK(weft_recorder_tick(log, 1, NULL, 0));
    CHECK_OK(weft_recorder_close(log));
    weft_replay *const replay = weft_replay_open(&(weft_replay_desc){
        .bytes = bytes.bytes, .size = bytes.size, .diagnostics = recorder_hooks(&fx.log)});
    CHECK_OK(weft_replay_scan(replay, trace_tick, NULL));
    CHECK_TRACE("0:1:0 0:0:1 1:1:0");
    const weft_replay_report *const report = weft_replay_get_report(replay);
    CHECK(report->ticks == 2 && report->ended && !report->cut && report->version == 1);
    CHECK_REFUSED(weft_replay_run(replay, fx.sched, 1), WEFT_ERR_ORDER, "open the log again");
    CHECK_REFUSED(weft_replay_scan(replay, trace_tick, NULL), WEFT_ERR_ORDER, "open the log again");
    weft_replay_close(replay);
    weft_buffer_free(&bytes);
}
