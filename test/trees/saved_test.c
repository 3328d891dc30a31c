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
