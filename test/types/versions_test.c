// One save, taken through five successive versions of a game's types.
#include "test/support/game.h"
#include "test/types/support.h"

#include <stdio.h>

enum { COUNT = 200, STORED_COUNT = 12 };

static void open_game(game *g, int version) {
    game_open(g,
              weft_world_create(&(weft_world_desc){.allocator = test_allocator_hooks(&fx.memory),
                                                   .diagnostics = recorder_hooks(&fx.log),
                                                   .chunk_size = 1024}),
              version);
}

static void close_game(game *g) {
    game_close(g);
    weft_world_destroy(g->world);
}

static void check_entity(const game *g, int i) {
    static const int16_t moods[] = {MOOD_CALM, MOOD_FURIOUS, MOOD_ASLEEP};
    const weft_entity entity = in_slot((uint32_t)i), foe = i ? entity - 1 : 0;
    const Vitals *const vitals = WEFT_GET(g->world, entity, Vitals, g->life);
    char name[16];
    (void)snprintf(name, sizeof name, "no. %d", i);
    CHECK(vitals->most == 1024 && vitals->share * 1024 == (float)(i - 50));
    CHECK(vitals->mood == moods[i % 3] && vitals->alive == i % 2 && vitals->foe == foe);
    CHECK(strcmp(vitals->name, name) == 0);
    const Transform *const place = WEFT_GET(g->world, entity, Transform, g->place);
    CHECK(i % 7 ? place->at.x == i && place->at.y == i / -4.0 && place->at.z == 1.5 : !place);
    const Bag *const bag = WEFT_GET_RAW(g->world, entity, Bag, g->bag);
    CHECK_EQ(weft_presence_of(g->world, entity, g->bag), i % 10 == 1 ? WEFT_DISABLED
                                                         : i % 5     ? WEFT_ENABLED
                                                                     : WEFT_ABSENT);
    CHECK(!bag || (bag->count == 1 && WEFT_ELEMENTS(bag)->kind == i &&
                   WEFT_ELEMENTS(bag)->count == 65535 && !WEFT_ELEMENTS(bag)->maker));
    CHECK_EQ(weft_has_tag(g->world, entity, g->angry), i % 4 == 0);
    CHECK_EQ(weft_active(g->world, entity), i != 2);
    weft_pairs pairs = weft_pairs_of(g->world, g->likes, entity, 0);
    CHECK_EQ(weft_pairs_next(&pairs), i != 0);
    CHECK(!i || (pairs.target == foe && *(const float *)pairs.payload == (float)i));
}

static void check_game(game *g, int count) {
    CHECK_EQ(weft_world_count(g->world), count);
    for (int i = 0; i < count; i++) check_entity(g, i);
    CHECK(!weft_tag_at(g->world, 1).id);
    const Rules *const rules = WEFT_EDIT_RESOURCE(g->world, Rules, g->rules);
    CHECK(rules->gravity == -10 && rules->speed == 7);
    weft_reader *const reader = weft_reader_create(g->world, weft_consumes(g->hits));
    const weft_events waiting = weft_reader_take(reader, sizeof(Damage));
    CHECK(waiting.count == 1 && ((const Damage *)waiting.values)->amount == -300);
    weft_reader_destroy(reader);
    // The renamed system goes on with its locals, its unread event and its one unseen change.
    CHECK_OK(weft_sched_tick(g->sched, 1));
    CHECK_EQ(g->tally.ticks, GAME_TICKS + 1);
    CHECK_EQ(g->tally.events, GAME_TICKS + 1);
    CHECK_EQ(g->tally.changed, count - 1 + GAME_TICKS);
}

WORLD_TEST(versions, every_save_opens_in_every_later_version_and_loses_nothing) {
    weft_buffer saves[GAME_VERSIONS + 1];
    for (int version = 1; version <= GAME_VERSIONS; version++) {
        saves[version] = game_save_as(version, COUNT);
        CHECK_EQ(saves[version].bytes[5], version == 1 ? 1 : 2);
    }
    for (int from = 1; from <= GAME_VERSIONS; from++) {
        for (int to = from; to <= GAME_VERSIONS; to++) {
            game g, last;
            open_game(&g, to);
            open_game(&last, GAME_VERSIONS);
            CHECK_OK(load_noting(g.world, saves[from], (weft_load_desc){.strict = true}));
            CHECK_EQ(*changes != 0, from != to);
            weft_buffer again = bytes_of(g.world);
            CHECK_EQ(again.size, saves[to].size);
            CHECK(from != to || memcmp(again.bytes, saves[to].bytes, again.size) == 0);
            CHECK_OK(load_noting(last.world, again, (weft_load_desc){.strict = true}));
            check_game(&last, COUNT);
            weft_buffer_free(&again);
            close_game(&g);
            close_game(&last);
        }
        weft_buffer_free(&saves[from]);
    }
}

WORLD_TEST(versions, a_dry_run_lists_the_changes_and_makes_none) {
    weft_buffer bytes = game_save_as(2, COUNT);
    game g;
    open_game(&g, 3);
    const uint64_t state = state_of(g.world);
    CHECK_OK(load_noting(g.world, bytes, (weft_load_desc){.dry_run = true}));
    CHECK_EQ(state_of(g.world), state);
    const char *const wanted[] = {
        "renamed Vitals<Life;",   "renamed Vitals.points<hp;", "converted Vitals.mood;",
        "converted Vitals.name;", "upgraded Vitals;",          "dropped Vitals.legacy;",
        "dropped Debug;",         "dropped selected;",         "renamed furious<angry;",
        "renamed Damage<Blow;",   "converted Damage.amount;",  "converted Vitals.points;",
        "renamed tally<count;"};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) CHECK_CONTAINS(changes, wanted[i]);
    CHECK_EQ(fx.n[0], sizeof wanted / sizeof *wanted);
    close_game(&g);

    open_game(&g, 2);
    weft_snapshot *snapshot;
    CHECK_OK(weft_snapshot_load(
        g.world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size, .dry_run = true},
        &snapshot));
    CHECK(!snapshot && !weft_tag_at(g.world, 1).id);
    close_game(&g);
    weft_buffer_free(&bytes);
}

WORLD_TEST(versions, a_load_that_runs_out_of_memory_changes_nothing) {
    for (int version = 1; version < GAME_VERSIONS; version += 1 + UNDER_TSAN) {
        weft_buffer bytes = game_save_as(version, STORED_COUNT);
        game g;
        open_game(&g, GAME_VERSIONS);
        const uint64_t hash = weft_world_hash(g.world);
        for (size_t granted = 0;; granted++) {
            test_allocator_refuse(&fx.memory, granted, 1);
            const weft_status status = load_bytes(g.world, bytes);
            test_allocator_refuse(&fx.memory, 0, 0);
            if (!status) break;
            CHECK_EQ(status, WEFT_ERR_NO_MEMORY);
            CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "");
            CHECK_EQ(weft_world_hash(g.world), hash);
        }
        check_game(&g, STORED_COUNT);
        close_game(&g);
        weft_buffer_free(&bytes);
    }
}

WORLD_TEST(versions, format_2_still_opens_and_is_still_what_is_written) {
    const char *const path = WEFT_SOURCE_DIR "/test/types/format2.weft";
    game g;
    open_game(&g, GAME_VERSIONS);
    CHECK_OK(weft_world_load(g.world, &(weft_load_desc){.path = path, .strict = true}));
    check_game(&g, STORED_COUNT);
    close_game(&g);

    weft_buffer bytes = game_save_as(4, STORED_COUNT);
    unsigned char stored[4096];
    FILE *const file = fopen(path, "rb");
    CHECK(file && fread(stored, 1, sizeof stored, file) == bytes.size && fclose(file) == 0);
    CHECK(memcmp(stored, bytes.bytes, bytes.size) == 0);
    weft_buffer_free(&bytes);
}

WORLD_TEST(versions, deltas_and_transfers_of_an_older_build_convert_too) {
    game old, replicated, imported;
    weft_entity entities[COUNT];
    open_game(&old, 1);
    open_game(&replicated, GAME_VERSIONS);
    open_game(&imported, GAME_VERSIONS);
    game_begin(&old, entities, COUNT);
    weft_buffer transfer = export_of(old.world, NULL);
    CHECK_OK(import_bytes(imported.world, transfer));
    for (int i = 0; i < COUNT; i++) check_entity(&imported, i);

    weft_snapshot *const before = take(old.world);
    weft_replica *const replica = weft_replica_create(replicated.world);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.to = before}));
    CHECK_OK(weft_remove(old.world, entities[1], old.debug));
    CHECK_OK(weft_remove(old.world, entities[1], old.place));
    weft_snapshot *const after = take(old.world);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.from = before, .to = after}));
    const weft_entity mirror = weft_replica_local(replica, entities[1]);
    CHECK_EQ(WEFT_GET(replicated.world, mirror, Vitals, replicated.life)->mood, MOOD_FURIOUS);
    CHECK_EQ(weft_presence_of(replicated.world, mirror, replicated.place), WEFT_ABSENT);

    weft_replica_destroy(replica);
    weft_snapshot_release(before);
    weft_snapshot_release(after);
    weft_buffer_free(&transfer);
    close_game(&old);
    close_game(&replicated);
    close_game(&imported);
}
