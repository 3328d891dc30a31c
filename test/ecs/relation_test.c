// Relations: lookups, cascades, and passes by depth.
#include "test/support/fixture.h"

#include <stdlib.h>

static void register_relation(bool despawn_sources) {
    fx.relation = weft_relation_register(
        fx.world,
        &(weft_relation_desc){.name = "ChildOf", .size = 8, .despawn_sources = despawn_sources});
    CHECK(fx.relation.id);
}

static void relate(int source, int target, int64_t payload) {
    CHECK_OK(weft_relate(fx.world, fx.relation, fx.e[source], fx.e[target], &payload, 8));
}

static void trace_pairs(weft_entity source, weft_entity target) {
    for (weft_pairs p = weft_pairs_of(fx.world, fx.relation, source, target);
         weft_pairs_next(&p);) {
        trace("%d>%d:%d", slot_of(p.source), slot_of(p.target), (int)*(const int64_t *)p.payload);
    }
}

WORLD_TEST(relation, lookups_give_pairs_in_the_order_they_were_made) {
    register_relation(false);
    populate(4, ALPHA_ONLY);
    const size_t archetypes = weft_world_get_stats(fx.world)->archetypes;
    relate(3, 0, 1), relate(1, 0, 2), relate(2, 0, 3), relate(1, 3, 4), relate(1, 2, 5);
    relate(3, 0, 6);
    trace_pairs(0, fx.e[0]);
    CHECK_TRACE("3>0:6 1>0:2 2>0:3");
    CHECK_OK(weft_unrelate(fx.world, fx.relation, fx.e[1], fx.e[0]));
    CHECK_OK(weft_unrelate(fx.world, fx.relation, fx.e[1], fx.e[0]));
    relate(1, 0, 7);
    CHECK_EQ(weft_world_get_stats(fx.world)->archetypes, archetypes);
    CHECK_OK(weft_world_compact(fx.world));
    trace_pairs(fx.e[1], 0);
    CHECK_TRACE("1>3:4 1>2:5 1>0:7");
    trace_pairs(fx.e[1], fx.e[2]);
    trace_pairs(fx.e[2], fx.e[1]);
    CHECK_TRACE("1>2:5");
}

WORLD_TEST(relation, pairs_end_with_either_entity) {
    register_relation(false);
    populate(3, ALPHA_ONLY);
    relate(0, 1, 1), relate(1, 2, 2), relate(0, 2, 3), relate(1, 1, 4);
    CHECK_OK(weft_despawn(fx.world, fx.e[1]));
    fx.e[3] = SPAWN(INT(fx.a, 3));
    for (int i = 0; i < 4; i++) trace_pairs(fx.e[i], 0), trace_pairs(0, fx.e[i]);
    CHECK_TRACE("0>2:3 0>2:3");
}

WORLD_TEST(relation, bad_pairs_are_refused) {
    register_relation(false);
    populate(3, ALPHA_ONLY);
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    CHECK_REFUSED(weft_relate(fx.world, fx.relation, fx.e[0], fx.e[2], NULL, 0), WEFT_ERR_STALE,
                  "entity");
    CHECK_REFUSED(weft_relate(fx.world, fx.relation, fx.e[2], fx.e[0], NULL, 0), WEFT_ERR_STALE,
                  "entity");
    CHECK_REFUSED(weft_relate(fx.world, fx.relation, fx.e[0], fx.e[1], "abc", 4), WEFT_ERR_SIZE,
                  "ChildOf");
}

WORLD_TEST(relation, sources_die_breadth_first_after_their_target) {
    register_relation(true);
    populate(6, ALPHA_ONLY);
    relate(2, 0, 0), relate(1, 0, 0), relate(3, 2, 0), relate(4, 1, 0), relate(4, 2, 0),
        relate(0, 5, 0);
    CHECK(QUERY(.on_exit = trace_exit));
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK_TRACE("-0 -2 -1 -3 -4");
    CHECK(weft_alive(fx.world, fx.e[5]));
}

WORLD_TEST(relation, a_cycle_of_deaths_ends) {
    register_relation(true);
    populate(4, ALPHA_ONLY);
    relate(0, 1, 0), relate(1, 2, 0), relate(2, 0, 0), relate(3, 3, 0);
    CHECK_OK(weft_despawn_many(fx.world, fx.e, 4));
    CHECK_EQ(weft_world_count(fx.world), 0);
}

Test(relation, a_chain_of_a_million_dies_with_its_root) {
    enum { LENGTH = UNDER_TSAN ? 10000 : 1000000 };
    fixture_open(&(fixture_desc){.world.chunk_size = 1 << 15});
    const weft_relation holds = weft_relation_register(
        fx.world, &(weft_relation_desc){.name = "Holds", .despawn_sources = true});
    weft_entity *chain = malloc(LENGTH * sizeof *chain);
    CHECK_OK(weft_spawn_many(fx.world, LENGTH, NULL, 0, chain));
    for (int i = 1; i < LENGTH; i++)
        CHECK_OK(weft_relate(fx.world, holds, chain[i], chain[i - 1], NULL, 0));
    CHECK_OK(weft_despawn(fx.world, chain[0]));
    CHECK_EQ(weft_world_count(fx.world), 0);
    free(chain);
    fixture_close();
}

static void adopt(weft_ctx *ctx) {
    const weft_entity child = WEFT_CMD_SPAWN(ctx, INT(fx.a, 7));
    CHECK_OK(weft_cmd_relate(ctx, fx.relation, child, fx.e[0], &(int64_t){8}, 8));
    CHECK_OK(weft_cmd_unrelate(ctx, fx.relation, fx.e[1], fx.e[0]));
    CHECK_OK(weft_cmd_despawn(ctx, fx.e[2]));
    CHECK_OK(weft_cmd_relate(ctx, fx.relation, child, fx.e[2], NULL, 0));
}

SCENARIO(relation, commands_make_and_end_pairs) {
    register_relation(false);
    populate(3, ALPHA_ONLY);
    relate(1, 0, 1);
    ADD(.name = "adopt", .run = adopt, .access = {weft_no_access()});
    TICK(1);
    trace_pairs(0, fx.e[0]);
    CHECK_TRACE("-1>0:8");
    CHECK_EQ(report_of("adopt")->commands_dropped, 1);
}

static void double_payload(weft_ctx *ctx) {
    int64_t *payload = weft_ctx_edit_pair(ctx, fx.relation, fx.e[1], fx.e[0], 8);
    if (payload) *payload *= 2;
}

static void read_payloads(weft_ctx *ctx) {
    for (weft_pairs p = weft_ctx_pairs_of(ctx, fx.relation, 0, fx.e[0]); weft_pairs_next(&p);) {
        trace("%d", (int)*(const int64_t *)p.payload);
    }
}

SCENARIO(relation, systems_use_them_as_declared) {
    register_relation(false);
    populate(2, ALPHA_ONLY);
    relate(1, 0, 3);
    ADD(.name = "double", .run = double_payload, .access = {weft_writes_relation(fx.relation)});
    ADD(.name = "read", .run = read_payloads, .access = {weft_reads_relation(fx.relation)});
    CHECK_EQ(batch_of("read"), 1);
    TICK(1);
    ADD(.name = "sneak", .run = double_payload, .access = {weft_reads_relation(fx.relation)});
    ADD(.name = "peek", .run = read_payloads, .access = {weft_no_access()});
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK(recorder_has(&fx.log, WEFT_ERR_ACCESS, "peek"));
    CHECK_REPORTED(WEFT_ERR_ACCESS, "sneak|ChildOf");
    trace_pairs(0, fx.e[0]);
    CHECK_TRACE("6 12 1>0:12");
}

static void inherit(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                    void *arg) {
    (void)arg;
    *WEFT_CTX_EDIT(ctx, source, int64_t, fx.b) +=
        *WEFT_CTX_GET(ctx, target, int64_t, fx.b) + *(const int64_t *)payload;
    WEFT_CMD_SPAWN(ctx, INT(fx.c, (int64_t)source));
}

static void propagate(weft_ctx *ctx) {
    weft_ctx_pass_by_depth(ctx, fx.relation, inherit, NULL);
}

static void add_propagate(void) {
    ADD(.name = "propagate", .run = propagate,
        .access = {weft_reads_relation(fx.relation), weft_writes(fx.b)});
}

SCENARIO(relation, a_pass_by_depth_visits_parents_before_children) {
    enum { NODES = 1024 };
    weft_entity tree[NODES];
    register_relation(false);
    for (int i = NODES - 1; i > 0; i--) tree[i] = SPAWN(INT(fx.b, 0));
    for (int i = NODES - 1; i > 1; i--)
        CHECK_OK(weft_relate(fx.world, fx.relation, tree[i], tree[i / 2], &(int64_t){1}, 8));
    add_propagate();
    TICK(1);
    for (unsigned i = 1; i < NODES; i++) CHECK_EQ(value_of(tree[i], fx.b), 31 - __builtin_clz(i));
}

SCENARIO(relation, a_source_waits_for_all_of_its_targets) {
    register_relation(false);
    populate(4, fx.b);
    relate(3, 0, 100), relate(3, 2, 0), relate(2, 1, 10), relate(1, 0, 1);
    add_propagate();
    TICK(1);
    CHECK_EQ(value_of(fx.e[3], fx.b), 111);
}

SCENARIO(relation, a_pass_by_depth_refuses_a_cycle_and_visits_nothing) {
    register_relation(false);
    populate(4, fx.b);
    relate(3, 0, 1), relate(1, 2, 1), relate(2, 1, 1);
    add_propagate();
    CHECK_REFUSED(try_tick(), WEFT_ERR_CYCLE, "propagate|ChildOf");
}

static void edit_target(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                        void *arg) {
    (void)source, (void)payload, (void)arg;
    int64_t *value = WEFT_CTX_EDIT(ctx, target, int64_t, fx.b);
    if (value) *value = 1;
}

static void propagate_upwards(weft_ctx *ctx) {
    weft_ctx_pass_by_depth(ctx, fx.relation, edit_target, NULL);
}

SCENARIO(relation, a_pass_by_depth_may_not_edit_a_target) {
    register_relation(false);
    populate(3, fx.b);
    relate(1, 0, 0), relate(2, 0, 0);
    ADD(.name = "upwards", .run = propagate_upwards,
        .access = {weft_reads_relation(fx.relation), weft_writes(fx.b)});
    CHECK_REFUSED(try_tick(), WEFT_ERR_ACCESS, "upwards|Beta");
}
