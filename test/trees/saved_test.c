// Trees in snapshots, files and transfers.

#include "test/trees/tree.h"

static weft_world *empty_twin(void) {
    weft_world *const twin = weft_world_create(&(weft_world_desc){
        .diagnostics = recorder_hooks(&fx.log), .chunk_size = FIXTURE_CHUNK_SIZE});
    weft_component_register(twin, weft_component_describe(fx.world, fx.a));
    weft_resource_register(twin, weft_resource_describe(fx.world, fx.score));
    return twin;
}

static void make_kit(void) {
    weft_sched_destroy(fx.sched);
    fx.sched = NULL;
    fx.e[0] = WEFT_PREFAB(fx.world, INT(fx.a, 1));
    fx.e[1] = WEFT_PREFAB(fx.world, INT(fx.a, 2));
    CHECK_OK(weft_set_parent(fx.world, fx.e[1], fx.e[0]));
    CHECK_OK(weft_set_name(fx.world, fx.e[0], "kit") | weft_set_name(fx.world, fx.e[1], "part"));
}

static void check_kit_and_destroy(weft_world *twin) {
    const weft_component alpha = weft_component_find(twin, "Alpha");
    const weft_query *const query =
        weft_query_create(twin, &(weft_query_desc){.terms = {weft_reads(alpha)}});
    CHECK_EQ(weft_query_count(query), 0);
    const weft_entity made = weft_instantiate(twin, weft_lookup(twin, 0, "kit"), NULL);
    CHECK_EQ(*WEFT_GET(twin, weft_lookup(twin, made, "part"), int64_t, alpha), 2);
    CHECK_EQ(weft_query_count(query), 2);
    CHECK_OK(weft_despawn(twin, made));
    CHECK_EQ(weft_query_count(query), 0);
    weft_world_destroy(twin);
}

static void count_rows(const weft_snapshot_view *view, void *user) {
    *(size_t *)user += view->count;
}

WORLD_TEST(saved, a_world_that_never_used_trees_takes_them_from_elsewhere) {
    make_kit();
    weft_world *twin = empty_twin();
    CHECK_OK(load_into(twin));
    check_kit_and_destroy(twin);

    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    size_t rows = 0;
    CHECK_OK(weft_snapshot_each(snapshot, &(weft_query_desc){.include_inactive = true}, count_rows,
                                &rows));
    CHECK_EQ(rows, 0);
    CHECK_OK(weft_world_restore(twin = empty_twin(), snapshot));
    check_kit_and_destroy(twin);

    weft_buffer bytes = {0};
    CHECK_OK(weft_snapshot_export(snapshot, NULL, weft_buffer_sink(&bytes)));
    const weft_import_desc import = {.bytes = bytes.bytes, .size = bytes.size};
    CHECK_OK(weft_world_import(twin = empty_twin(), &import));
    const weft_entity first = weft_lookup(twin, 0, "kit");
    CHECK_OK(weft_world_import(twin, &import));
    CHECK_REPORTED(WEFT_ERR_DUPLICATE, "kit");
    CHECK(weft_lookup(twin, 0, "kit") == first && weft_world_count(twin) == 4);
    check_kit_and_destroy(twin);
    weft_buffer_free(&bytes);
    weft_snapshot_release(snapshot);
}

/// What fleet.weft holds. The last ship is the first to get its parent.
static void make_fleet(void) {
    make_kit();
    const weft_entity fleet = SPAWN(INT(fx.a, 0));
    const weft_entity ships[] = {weft_instantiate(fx.world, fx.e[0], NULL), SPAWN(INT(fx.a, 2)),
                                 SPAWN(INT(fx.a, 3))};
    const char *const names[] = {"Heron", NULL, "Örn"};
    CHECK_OK(weft_set_name(fx.world, fleet, "fleet"));
    for (int i = 2; i < 5; i++) {
        CHECK_OK(weft_set_parent(fx.world, ships[i % 3], fleet));
        CHECK_OK(weft_set_name(fx.world, ships[i % 3], names[i % 3]));
    }
}

WORLD_TEST(saved, the_stored_file_opens_with_its_order_names_and_prefab) {
    make_fleet();
    weft_world *const twin = empty_twin();
    const weft_load_desc stored = {.path = WEFT_SOURCE_DIR "/test/trees/fleet.weft",
                                   .strict = true};
    CHECK_OK(weft_world_load(twin, &stored));
    const weft_entity fleet = weft_lookup(twin, 0, "fleet");
    for (weft_pairs p = weft_children_of(twin, fleet); weft_pairs_next(&p);) {
        const char *const name = weft_name_of(twin, p.source);
        trace("%s", name ? name : "-");
    }
    CHECK_TRACE("Örn Heron -");
    CHECK(weft_lookup(twin, fleet, "Heron/part") == weft_lookup(fx.world, 0, "fleet/Heron/part"));
    CHECK(weft_world_hash(twin) == weft_world_hash(fx.world));
    CHECK_OK(weft_despawn(twin, fleet));
    check_kit_and_destroy(twin);
}

static void note_arrival(weft_entity exported, weft_entity imported, void *user) {
    (void)user;
    fx.e[slot_of(exported) + 2] = imported;
}

WORLD_TEST(saved, an_import_keeps_its_own_keys_but_not_those_that_a_sync_gave) {
    const weft_component key = weft_key_component(fx.world);
    CHECK(weft_sched_add_sync(fx.sched, &(weft_sync_desc){.name = "keys"}).id);
    fx.e[0] = SPAWN(INT(key, 0));
    fx.e[1] = SPAWN(INT(key, ((int64_t)1 << 48) - 1));
    TICK(1);
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    weft_buffer bytes = {0};
    CHECK_OK(weft_snapshot_export(snapshot, NULL, weft_buffer_sink(&bytes)));
    CHECK_OK(weft_despawn(fx.world, fx.e[1]));
    CHECK_OK(weft_world_import(
        fx.world,
        &(weft_import_desc){.bytes = bytes.bytes, .size = bytes.size, .arrived = note_arrival}));
    TICK(1);
    CHECK_EQ(value_of(fx.e[2], key), value_of(fx.e[0], key) + 1);
    CHECK_EQ(value_of(fx.e[3], key), ((int64_t)1 << 48) - 1);
    weft_buffer_free(&bytes);
    weft_snapshot_release(snapshot);
}

WORLD_TEST(saved, a_snapshot_copies_only_the_pairs_near_a_change) {
    enum { COUNT = 60000 };
    static weft_entity all[COUNT];
    CHECK_OK(weft_spawn_many(fx.world, COUNT, NULL, 0, all));
    fx.relation = weft_parent_relation(fx.world);
    weft_snapshot *const rows = weft_snapshot_take(fx.world);
    for (int i = 2; i < COUNT; i++) CHECK_OK(weft_set_parent(fx.world, all[i], all[0]));
    const size_t start = fx.memory.live_bytes;
    weft_snapshot *const whole = weft_snapshot_take(fx.world);
    const size_t all_pairs = fx.memory.live_bytes - start;
    CHECK_OK(weft_set_parent(fx.world, all[COUNT / 2], all[1]));
    weft_snapshot *const moved = weft_snapshot_take(fx.world);
    CHECK(fx.memory.live_bytes - start - all_pairs < all_pairs / 10);
    const weft_snapshot *const visits[] = {whole, moved, rows, moved, whole};
    for (int i = 0; i < 5; i++) {
        CHECK_OK(weft_world_restore(fx.world, visits[i]));
        CHECK(weft_parent_of(fx.world, all[COUNT / 2]) ==
              (visits[i] == rows ? 0 : all[visits[i] == moved]));
        CHECK(weft_parent_of(fx.world, all[COUNT - 1]) == (visits[i] == rows ? 0 : all[0]));
    }
    for (int i = 0; i < 3; i++) weft_snapshot_release(visits[i]);
}
