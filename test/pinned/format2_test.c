// Stored deltas, a transfer and a log in format 2, of the game that test/types/format2.weft holds.
#include "test/pinned/pinned.h"
#include "test/snapshot/support.h"
#include "test/support/game.h"

enum { ENTITIES = 12, LOGGED_TICKS = 4 };

static const weft_entity first = (weft_entity)1 << 32;

static void open_game(game *g) {
    game_open(g,
              weft_world_create(&(weft_world_desc){.allocator = test_allocator_hooks(&fx.memory),
                                                   .diagnostics = recorder_hooks(&fx.log),
                                                   .chunk_size = 1024}),
              GAME_VERSIONS);
}

static void open_saved(game *g) {
    open_game(g);
    const weft_load_desc file = {.path = WEFT_SOURCE_DIR "/test/types/format2.weft"};
    CHECK_OK(weft_world_load(g->world, &file));
}

static void close_game(game *g) {
    game_close(g);
    weft_world_destroy(g->world);
}

static void check_written(const char *name, weft_buffer bytes) {
    CHECK_EQ(bytes.bytes[5], 2);
    check_pinned_file(name, bytes);
    weft_buffer_free(&bytes);
}

static void check_third(const game *g, weft_entity entity, const char *name, uint32_t stacks) {
    const Vitals *const vitals = WEFT_GET(g->world, entity, Vitals, g->life);
    CHECK(vitals->alive && vitals->mood == MOOD_CALM && strcmp(vitals->name, name) == 0);
    const Bag *const bag = WEFT_GET(g->world, entity, Bag, g->bag);
    CHECK(bag->count == stacks && WEFT_ELEMENTS(bag)[0].kind == 3);
    CHECK_EQ(WEFT_ELEMENTS(bag)[stacks - 1].count, stacks == 1 ? 65535 : 9);
}

WORLD_TEST(format2, the_stored_deltas_and_transfer_are_still_what_is_written) {
    game g;
    open_saved(&g);
    weft_snapshot *const from = take(g.world);
    check_written("format2.transfer", export_of(g.world, NULL));
    strcpy(WEFT_EDIT(g.world, first + 3, Vitals, g.life)->name, "third");
    Bag *const bag = WEFT_EDIT(g.world, first + 3, Bag, g.bag);
    CHECK(WEFT_PUSH(g.world, bag, (Stack){.count = 9}));
    CHECK_OK(weft_despawn(g.world, first + 11));
    weft_snapshot *const to = take(g.world);
    check_written("format2-full.delta", delta_of(&(weft_delta_desc){.to = from}));
    check_written("format2-step.delta", delta_of(&(weft_delta_desc){.from = from, .to = to}));
    weft_snapshot_release(from);
    weft_snapshot_release(to);
    close_game(&g);
}

WORLD_TEST(format2, the_stored_deltas_apply) {
    game g;
    open_game(&g);
    weft_replica *const replica = weft_replica_create(g.world);
    weft_buffer delta = read_stored(PINNED_FOLDER "format2-full.delta");
    CHECK_OK(weft_replica_apply(replica, delta.bytes, delta.size));
    CHECK_EQ(weft_world_count(g.world), ENTITIES);
    check_third(&g, weft_replica_local(replica, first + 3), "no. 3", 1);
    delta = read_stored(PINNED_FOLDER "format2-step.delta");
    CHECK_OK(weft_replica_apply(replica, delta.bytes, delta.size));
    CHECK(weft_world_count(g.world) == ENTITIES - 1 && !weft_replica_local(replica, first + 11));
    check_third(&g, weft_replica_local(replica, first + 3), "third", 2);
    weft_replica_destroy(replica);
    close_game(&g);
}

static void note_arrival(weft_entity exported, weft_entity imported, void *entities) {
    ((weft_entity *)entities)[exported - first] = imported;
}

WORLD_TEST(format2, the_stored_transfer_imports) {
    game g;
    open_game(&g);
    CHECK(weft_spawn(g.world, NULL, 0)); // So that no entity gets its old id.
    weft_entity entities[ENTITIES] = {0};
    const weft_buffer transfer = read_stored(PINNED_FOLDER "format2.transfer");
    CHECK_OK(weft_world_import(g.world, &(weft_import_desc){.bytes = transfer.bytes,
                                                            .size = transfer.size,
                                                            .arrived = note_arrival,
                                                            .user = entities}));
    CHECK_EQ(weft_world_count(g.world), ENTITIES + 1);
    check_third(&g, entities[3], "no. 3", 1);
    CHECK_EQ(WEFT_GET(g.world, entities[3], Vitals, g.life)->foe, entities[2]);
    weft_pairs pairs = weft_pairs_of(g.world, g.likes, entities[3], 0);
    CHECK(weft_pairs_next(&pairs) && pairs.target == entities[2]);
    close_game(&g);
}

static weft_system add_intro(const game *g) {
    return weft_sched_add(g->sched, &(weft_system_desc){.name = "intro", .run = run_nothing});
}

/// The log starts with a waiting timer, and has a record of the system that goes before any tick.
WORLD_TEST(format2, the_stored_log_is_still_what_is_recorded) {
    game g;
    open_saved(&g);
    const weft_system intro = add_intro(&g);
    CHECK_OK(weft_emit_after(g.world, g.hits, 2, 7, &(Damage){5}, sizeof(Damage)));
    weft_buffer bytes = {0};
    weft_recorder *const log =
        weft_recorder_create(g.sched, &(weft_recorder_desc){.sink = weft_buffer_sink(&bytes)});
    CHECK_OK(weft_sched_remove(g.sched, intro));
    for (int tick = 0; tick < LOGGED_TICKS; tick++) {
        const weft_input hit = {g.hits, &(Damage){tick}, sizeof(Damage)};
        CHECK_OK(weft_recorder_tick(log, 1, &hit, 1));
    }
    CHECK_OK(weft_recorder_close(log));
    check_pinned_file("format2.weftlog", bytes);
    weft_buffer_free(&bytes);
    close_game(&g);
}

WORLD_TEST(format2, the_stored_log_replays) {
    game g;
    open_game(&g);
    CHECK(add_intro(&g).id);
    weft_replay *const log =
        weft_replay_open(&(weft_replay_desc){.path = PINNED_FOLDER "format2.weftlog"});
    CHECK_OK(weft_replay_run(log, g.sched, UINT64_MAX));
    const weft_replay_report *const report = weft_replay_get_report(log);
    CHECK(report->ended && !report->cut && report->checked == LOGGED_TICKS);
    CHECK(!weft_sched_find(g.sched, "intro").id);
    // The system wakes only in the first tick, and reads the save's event and that tick's input.
    CHECK_EQ(g.tally.events, GAME_TICKS + 2);
    CHECK_EQ(weft_queue_depth(g.world, g.hits), LOGGED_TICKS); // The other inputs, and the timer's.
    weft_replay_close(log);
    close_game(&g);
}
