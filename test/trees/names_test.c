// Parents, the order of siblings, names and paths.

#include "test/trees/tree.h"

#include <stdio.h>

static void name_small_tree(void) {
    static const char *const names[] = {"ship", "deck", "hold", "gun", "hold"};
    grow_small_tree();
    for (int i = 0; i < 5; i++) CHECK_OK(weft_set_name(fx.world, fx.e[i], names[i]));
}

WORLD_TEST(names, a_world_that_uses_none_registers_nothing) {
    populate(1, ALPHA_ONLY);
    weft_pairs children = weft_children_of(fx.world, fx.e[0]);
    CHECK(!weft_pairs_next(&children) && !weft_parent_of(fx.world, fx.e[0]));
    CHECK(!weft_name_of(fx.world, fx.e[0]) && !weft_lookup(fx.world, 0, "a"));
    CHECK(weft_clone(fx.world, fx.e[0], NULL));
    CHECK(!weft_relation_find(fx.world, WEFT_PARENT_RELATION).id);
    CHECK(!weft_component_find(fx.world, WEFT_PREFAB_MARKER).id);
    const uint64_t hash = weft_world_hash(fx.world);
    CHECK(weft_parent_relation(fx.world).id && weft_prefab_marker(fx.world).id);
    CHECK(weft_world_hash(fx.world) == hash);
}

WORLD_TEST(names, a_path_finds_its_entity_and_the_converse) {
    name_small_tree();
    CHECK(weft_lookup(fx.world, 0, "ship/deck/hold") == fx.e[4]);
    CHECK(weft_lookup(fx.world, fx.e[0], "hold") == fx.e[2]);
    CHECK(weft_lookup(fx.world, fx.e[1], "") == fx.e[1]);
    static const char *const missing[] = {"deck",       "ship/",    "/ship",
                                          "ship//deck", "ship/gun", "Ship"};
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        CHECK(!weft_lookup(fx.world, 0, missing[i]));
    char path[14];
    CHECK_EQ(weft_path_of(fx.world, 0, fx.e[3], path, sizeof path), 13);
    CHECK(!strcmp(path, "ship/deck/gun"));
    CHECK_EQ(weft_path_of(fx.world, 0, fx.e[4], path, sizeof path), 14);
    CHECK(!*path);
    CHECK_EQ(weft_path_of(fx.world, fx.e[0], fx.e[4], path, sizeof path), 9);
    CHECK(!strcmp(path, "deck/hold"));
    CHECK_EQ(weft_path_of(fx.world, fx.e[2], fx.e[4], path, sizeof path), 0);
    CHECK_OK(weft_set_name(fx.world, fx.e[1], NULL));
    CHECK_EQ(weft_path_of(fx.world, 0, fx.e[4], NULL, 0), 0);
    CHECK(!weft_name_of(fx.world, fx.e[1]) && !weft_lookup(fx.world, 0, "ship/deck"));
}

WORLD_TEST(names, siblings_never_share_a_name) {
    name_small_tree();
    CHECK_REFUSED(weft_set_name(fx.world, fx.e[1], "hold"), WEFT_ERR_DUPLICATE, "hold|same parent");
    CHECK_REFUSED(weft_set_parent(fx.world, fx.e[4], fx.e[0]), WEFT_ERR_DUPLICATE, "hold");
    CHECK_OK(weft_set_parent(fx.world, fx.e[4], 0));
    CHECK_REFUSED(weft_set_parent(fx.world, fx.e[2], 0), WEFT_ERR_DUPLICATE, "hold|no parent");
    CHECK_REFUSED(weft_unrelate(fx.world, fx.relation, fx.e[2], fx.e[0]), WEFT_ERR_DUPLICATE,
                  "hold");
    CHECK_OK(weft_set_name(fx.world, fx.e[4], weft_name_of(fx.world, fx.e[4])));
    CHECK_OK(weft_despawn(fx.world, fx.e[4]));
    CHECK(!weft_lookup(fx.world, 0, "hold"));
    CHECK_OK(weft_set_parent(fx.world, fx.e[2], 0));
    CHECK(weft_lookup(fx.world, 0, "hold") == fx.e[2]);
}

WORLD_TEST(names, a_bad_name_is_refused) {
    name_small_tree();
    char name[WEFT_MAX_ENTITY_NAME + 2] = {0};
    memset(name, 'x', WEFT_MAX_ENTITY_NAME);
    CHECK_OK(weft_set_name(fx.world, fx.e[0], name));
    CHECK(weft_lookup(fx.world, 0, name) == fx.e[0]);
    name[WEFT_MAX_ENTITY_NAME] = 'x';
    CHECK(!weft_lookup(fx.world, 0, name));
    CHECK_REFUSED(weft_set_name(fx.world, fx.e[0], name), WEFT_ERR_LIMIT, "WEFT_MAX_ENTITY_NAME");
    CHECK_REFUSED(weft_set_name(fx.world, fx.e[0], "a/b"), WEFT_ERR_INVALID, "a/b");
    const weft_relation names = weft_relation_find(fx.world, WEFT_NAME_RELATION);
    CHECK_REFUSED(weft_relate(fx.world, names, fx.e[0], fx.e[0], name, WEFT_MAX_ENTITY_NAME + 1),
                  WEFT_ERR_INVALID, "weft_set_name");
}

WORLD_TEST(names, many_survive_renaming_rollback_and_no_memory) {
    enum { COUNT = 3000 };
    static weft_entity all[COUNT];
    char name[48];
    CHECK_OK(weft_spawn_many(fx.world, COUNT, NULL, 0, all));
    weft_snapshot *first = NULL;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < COUNT; i++) {
            snprintf(name, sizeof name, "%d of round %d", i, round);
            CHECK_OK(weft_set_name(fx.world, all[i], name));
        }
        if (!first) first = weft_snapshot_take(fx.world);
    }
    CHECK_OK(weft_world_restore(fx.world, first));
    weft_snapshot_release(first);
    for (int i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "%d of round 0", i);
        CHECK(weft_lookup(fx.world, 0, name) == all[i]);
    }
    CHECK_OK(load_into(fx.world));
    test_allocator_refuse(&fx.memory, 0, SIZE_MAX);
    CHECK(weft_lookup(fx.world, 0, "7 of round 0") == all[7]);
    CHECK(!weft_lookup(fx.world, 0, "7 of round 2"));
    test_allocator_refuse(&fx.memory, 0, 0);
}

WORLD_TEST(names, files_and_clones_keep_the_order_of_siblings) {
    name_small_tree();
    CHECK_OK(weft_set_parent(fx.world, fx.e[3], fx.e[0]));
    CHECK_OK(weft_set_parent(fx.world, fx.e[1], 0));
    CHECK_OK(weft_set_parent(fx.world, fx.e[1], fx.e[0]));
    CHECK_OK(weft_set_parent(fx.world, fx.e[2], fx.e[0]));
    trace_children(fx.e[0]);
    CHECK_OK(load_into(fx.world));
    trace_children(fx.e[0]);
    trace_children(weft_clone(fx.world, fx.e[0], NULL));
    CHECK_TRACE("2 3 1 2 3 1 2 3 1");
}

static void name_each(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        char name[48];
        snprintf(name, sizeof name, "row %d", (int)alpha[i]);
        const weft_entity self = weft_view_entity(view, i);
        if (weft_ctx_tick(ctx)) {
            const weft_entity child = weft_ctx_lookup(ctx, weft_ctx_lookup(ctx, 0, name), "child");
            CHECK(child && weft_ctx_parent_of(ctx, child) == self);
            continue;
        }
        const weft_entity child = weft_cmd_spawn(ctx, NULL, 0);
        weft_cmd_set_name(ctx, self, name);
        weft_cmd_set_parent(ctx, child, self);
        weft_cmd_set_name(ctx, child, "child");
    }
}

SCENARIO(names, parallel_calls_name_by_command_and_look_up) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "name", .query = {weft_reads(fx.a)}, .each = name_each, .parallel = true,
        .access = {weft_reads_relation(weft_parent_relation(fx.world))});
    TICK(1);
    CHECK_OK(load_into(fx.world));
    TICK(1);
    CHECK_EQ(weft_world_count(fx.world), 2 * MANY);
}

WORLD_TEST(names, a_pair_with_bytes_after_its_terminator_is_no_name) {
    populate(1, ALPHA_ONLY);
    CHECK_OK(weft_set_name(fx.world, fx.e[0], "a"));
    const char name[WEFT_MAX_ENTITY_NAME + 1] = "b\0c";
    CHECK_REFUSED(weft_relate(fx.world, weft_relation_find(fx.world, WEFT_NAME_RELATION), fx.e[0],
                              fx.e[0], name, sizeof name),
                  WEFT_ERR_INVALID, "not a name");
}
