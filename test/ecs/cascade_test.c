// Despawns that take sources along, and hooks that fire more hooks.

#include "test/support/fixture.h"

#include <stdio.h>

static void relate_to_a_parent(bool tagged) {
    fx.relation = weft_relation_register(
        fx.world, &(weft_relation_desc){.name = "Child of", .despawn_sources = true});
    fx.e[0] = SPAWN(INT(fx.b, 0));
    weft_entity parent = fx.e[0];
    for (int i = 0; i < 100; i++) {
        const weft_entity child = SPAWN(INT(fx.a, i));
        CHECK_OK(weft_relate(fx.world, fx.relation, child, parent, NULL, 0));
        if (i % 10 == 0) parent = child;
    }
    CHECK_OK(weft_relate(fx.world, fx.relation, fx.e[0], parent, NULL, 0));
    // These fill the holes, and bring their tags to chunks that have none.
    for (int i = 0; i < 50; i++) {
        char name[16];
        snprintf(name, sizeof name, "tag %d", i);
        const weft_entity other = SPAWN(INT(fx.a, 1000));
        if (tagged) CHECK_OK(weft_tag_add(fx.world, other, weft_tag_named(fx.world, name)));
    }
}

static void starve_a_cascade(void) {
    const uint64_t before = weft_world_hash(fx.world);
    size_t granted = 0;
    for (;; granted++) {
        test_allocator_refuse(&fx.memory, granted, SIZE_MAX);
        const weft_status status = weft_despawn(fx.world, fx.e[0]);
        test_allocator_refuse(&fx.memory, 0, 0);
        if (!status) break;
        CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "despawn");
        CHECK(weft_world_hash(fx.world) == before);
    }
    CHECK(granted > 1);
    CHECK_EQ(weft_world_count(fx.world), 50);
    CHECK_EQ(sum_of(fx.a), 50000);
}

WORLD_TEST(cascade, without_memory_for_its_logs_it_changes_nothing) {
    weft_reader *const reader = weft_reader_create(fx.world, weft_consumes_removed(fx.a));
    relate_to_a_parent(false);
    starve_a_cascade();
    CHECK_EQ(weft_reader_take(reader, sizeof(int64_t)).count, 100);
}

WORLD_TEST(cascade, without_memory_for_tags_it_changes_nothing) {
    relate_to_a_parent(true);
    starve_a_cascade();
}

static bool copy_unless_seven(void *to, const void *from, void *user) {
    (void)user;
    return (*(int64_t *)to = *(const int64_t *)from) != 7;
}

WORLD_TEST(cascade, a_source_whose_copy_fails_is_not_left_behind) {
    fx.a = weft_component_register(fx.world, &(weft_component_desc){.name = "Copied",
                                                                    .size = sizeof(int64_t),
                                                                    .copy = copy_unless_seven});
    weft_reader *const reader = weft_reader_create(fx.world, weft_consumes_removed(fx.a));
    relate_to_a_parent(false);
    CHECK_EQ(weft_despawn(fx.world, fx.e[0]), WEFT_ERR_FAILED);
    CHECK_REPORTED(WEFT_ERR_FAILED, "copy hook|Copied");
    CHECK_EQ(weft_world_count(fx.world), 50);
    CHECK_EQ(weft_reader_take(reader, sizeof(int64_t)).count, 99);
}

static void add_user(weft_ctx *ctx, weft_entity entity) {
    weft_cmd_add(ctx, entity, *(const weft_component *)weft_ctx_user(ctx));
}

Test(cascade, hooks_that_end_may_pass_the_least_limit) {
    if (UNDER_TSAN) return;
    fixture_open(&(fixture_desc){.world.chunk_size = 32768});
    enum { COUNT = WEFT_MAX_CASCADE_CHANGES / 2 + 1 };
    QUERY(.terms = {weft_reads(fx.a)}, .on_enter = add_user, .user = &fx.b);
    QUERY(.terms = {weft_reads(fx.b)}, .on_enter = add_user, .user = &fx.red);
    QUERY(.terms = {weft_reads(fx.red)}, .on_enter = add_user, .user = &fx.blue);
    const weft_value zero = weft_zeroed(fx.a);
    CHECK_OK(weft_spawn_many(fx.world, COUNT, &zero, 1, NULL));
    CHECK_EQ(count_of(weft_reads(fx.blue)), COUNT);
    fixture_close();
}

static void disable_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) CHECK_OK(weft_view_disable(view, 0, i));
}

static void disable_all(weft_ctx *ctx, weft_entity entity) {
    (void)entity;
    CHECK_OK(weft_ctx_pass(
        ctx, &(weft_pass_desc){.query = fx.query, .each = disable_rows, .parallel = true}));
}

SCENARIO(cascade, a_toggle_in_a_parallel_pass_of_a_hook_fires_its_exits) {
    populate(3, ALPHA_ONLY);
    fx.query = QUERY(.terms = {weft_toggles(fx.a)});
    QUERY(.terms = {weft_reads(fx.a)}, .on_exit = trace_exit);
    QUERY(.terms = {weft_reads(fx.b)}, .on_enter = disable_all);
    SPAWN(INT(fx.b, 0));
    CHECK_TRACE("-0 -1 -2");
    CHECK_EQ(count_of(weft_reads(fx.a)), 0);
}
