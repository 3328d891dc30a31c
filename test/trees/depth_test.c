// Passes by depth, against plain walks, while trees change and go back.

#include "test/trees/tree.h"

enum { NODES = 1500, ROUNDS = UNDER_TSAN ? 6 : 24 };
static weft_entity nodes[NODES];

static void change_tree(uint64_t *random, uint32_t changes, bool only_leaves) {
    for (; changes; changes--) {
        const uint32_t nth = 1 + next_random(random, NODES - 1), choice = next_random(random, 8);
        const weft_entity node = nodes[nth], earlier = nodes[next_random(random, nth)];
        weft_pairs children = weft_pairs_of(fx.world, fx.relation, 0, node);
        if (only_leaves && weft_pairs_next(&children)) continue;
        weft_pairs own = weft_pairs_of(fx.world, fx.relation, node, 0);
        if (choice < 3 && weft_pairs_next(&own)) {
            CHECK_OK(weft_unrelate(fx.world, fx.relation, node, own.target));
        } else if (choice == 3) {
            CHECK_OK(weft_set(fx.world, node, weft_zeroed(fx.red))); // It moves to other chunks.
        } else {
            CHECK_OK(weft_relate(fx.world, fx.relation, node,
                                 only_leaves ? nodes[nth / 8] : earlier, NULL, 0));
        }
    }
}

static void grow_tree(void) {
    const weft_value values[] = {weft_zeroed(fx.a), weft_zeroed(fx.b)};
    CHECK_OK(weft_spawn_many(fx.world, NODES, values, 2, nodes));
    for (int i = 1; i < NODES; i++)
        CHECK_OK(weft_relate(fx.world, fx.relation, nodes[i], nodes[i / 8], NULL, 0));
}

static void count_depths(weft_ctx *ctx, const weft_view *view) {
    int64_t *const depth = WEFT_WRITE(view, int64_t, 0);
    const int64_t *const *const above = WEFT_READ_TARGETS(view, int64_t, 2);
    WEFT_EACH_ROW(view, i) depth[i] = above[i] ? *above[i] + 1 : (int64_t)weft_ctx_tick(ctx);
    WEFT_EMIT(ctx, fx.hits, (int64_t){(int64_t)weft_view_entity(view, weft_view_row(view, 0))});
}

static void count_sizes(weft_ctx *ctx, const weft_view *view) {
    int64_t *const size = WEFT_WRITE(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) {
        size[i] = 1;
        for (weft_pairs p = weft_ctx_children_of(ctx, weft_view_entity(view, i));
             weft_pairs_next(&p);)
            size[i] += *WEFT_CTX_GET(ctx, p.source, int64_t, fx.b);
    }
}

static void measure(weft_ctx *ctx) {
    weft_ctx_pass_by_depth_with(ctx, &(weft_depth_pass_desc){fx.relation, .each = count_depths});
    weft_ctx_pass_by_depth_with(
        ctx, &(weft_depth_pass_desc){fx.relation, .upward = true, .each = count_sizes});
}

static void observe_hits(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    for (size_t i = 0; i < hits.count; i++) observe(((const uint64_t *)hits.values)[i]);
}

static void check_measures(void) {
    const int64_t tick = (int64_t)weft_sched_next_tick(fx.sched) - 1;
    for (int i = 0; i < NODES; i++) {
        const weft_entity parent = weft_parent_of(fx.world, nodes[i]);
        CHECK_EQ(value_of(nodes[i], fx.a), parent ? value_of(parent, fx.a) + 1 : tick);
        int64_t size = 1;
        for (weft_pairs p = weft_children_of(fx.world, nodes[i]); weft_pairs_next(&p);)
            size += value_of(p.source, fx.b);
        CHECK_EQ(value_of(nodes[i], fx.b), size);
    }
}

SCENARIO_WITH(depth, views_go_down_and_up_a_changing_tree, .world.chunk_size = 2048) {
    fx.relation = weft_parent_relation(fx.world);
    grow_tree();
    ADD(.name = "measure", .run = measure,
        .query = {weft_writes(fx.a), weft_writes(fx.b), weft_reads_target(fx.relation, fx.a)},
        .access = {weft_reads_relation(fx.relation), weft_reads(fx.b), weft_emits(fx.hits)});
    ADD(.name = "observe", .run = observe_hits, .access = {weft_consumes(fx.hits)});
    uint64_t random = 1;
    for (int round = 0; round < ROUNDS / 3; round++) {
        change_tree(&random, round % 2 ? 400 : 5, false);
        weft_snapshot *const before = weft_snapshot_take(fx.world);
        change_tree(&random, 20, false);
        TICK(1);
        check_measures();
        CHECK_EQ(report_of("measure")->rows, 2 * NODES);
        CHECK_OK(weft_world_restore(fx.world, before));
        weft_snapshot_release(before);
        TICK(1);
        check_measures();
    }
}

static void read_a_sibling(weft_ctx *ctx, const weft_view *view) {
    if (weft_view_entity(view, weft_view_row(view, 0)) == fx.e[1])
        CHECK(!WEFT_CTX_GET(ctx, fx.e[2], int64_t, fx.a));
}

static void pass_views(weft_ctx *ctx) {
    weft_ctx_pass_by_depth_with(ctx, &(weft_depth_pass_desc){fx.relation, .each = read_a_sibling});
}

WORLD_TEST(depth, views_need_a_tree_and_may_not_read_their_own_depth) {
    grow_small_tree();
    const weft_system system = ADD(.name = "peek", .run = pass_views, .query = {weft_writes(fx.a)},
                                   .access = {weft_reads_relation(fx.relation), weft_reads(fx.a)});
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "peek|Alpha");
    CHECK_OK(weft_sched_remove(fx.sched, system));
    fx.relation = RELATION(.name = "Needs", .acyclic = true);
    CHECK_REFUSED(weft_world_run(fx.world, pass_views, NULL), WEFT_ERR_INVALID, "Needs|exclusive");
}

static void add_to_target(weft_ctx *ctx, weft_entity source, weft_entity target,
                          const void *payload, void *arg) {
    (void)payload, (void)arg;
    *WEFT_CTX_EDIT(ctx, target, int64_t, fx.b) += 1 + *WEFT_CTX_GET(ctx, source, int64_t, fx.b);
}

static void count_paths(weft_ctx *ctx) {
    weft_ctx_pass_by_depth_with(
        ctx, &(weft_depth_pass_desc){fx.relation, .upward = true, .visit = add_to_target});
}

SCENARIO(depth, pairs_go_up_a_graph_and_edit_their_targets) {
    fx.relation = RELATION(.name = "Needs");
    grow_tree();
    CHECK_OK(weft_relate(fx.world, fx.relation, nodes[NODES - 1], nodes[0], NULL, 0));
    ADD(.name = "count", .run = count_paths,
        .access = {weft_reads_relation(fx.relation), weft_writes(fx.b)});
    TICK(1);
    CHECK_EQ(value_of(nodes[0], fx.b), NODES);
}

static void stir_pair(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                      void *arg) {
    (void)ctx, (void)payload;
    *(uint64_t *)arg = (*(uint64_t *)arg * 31 + source) * 37 + target;
}

static void stir_pairs(weft_ctx *ctx) {
    const weft_relation relation = weft_relation_find(weft_ctx_world(ctx), "Link");
    weft_ctx_pass_by_depth(ctx, relation, stir_pair, weft_ctx_user(ctx));
}

/// The order that the world has kept up is the one that a world which has just loaded it finds.
static void check_order(weft_world *fresh) {
    uint64_t kept = 0, found = 0;
    CHECK_OK(load_into(fresh));
    CHECK_OK(weft_world_run(fx.world, stir_pairs, &kept));
    CHECK_OK(weft_world_run(fresh, stir_pairs, &found));
    CHECK(kept == found && weft_world_hash(fresh) == weft_world_hash(fx.world));
}

static void compare_orders(bool exclusive) {
    weft_sched_destroy(fx.sched);
    fx.sched = NULL;
    weft_world *const fresh =
        weft_world_create(&(weft_world_desc){.chunk_size = FIXTURE_CHUNK_SIZE});
    for (size_t i = 0; weft_component_at(fx.world, i).id; i++)
        weft_component_register(fresh,
                                weft_component_describe(fx.world, weft_component_at(fx.world, i)));
    weft_resource_register(fresh, weft_resource_describe(fx.world, fx.score));
    fx.relation = RELATION(.name = "Link", .exclusive = exclusive);
    weft_relation_register(fresh, &(weft_relation_desc){.name = "Link"});
    grow_tree();
    uint64_t random = 2;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        change_tree(&random, 1 + next_random(&random, 6), round % 8);
        check_order(fresh);
        weft_snapshot *const before = weft_snapshot_take(fx.world);
        const uint64_t hash = weft_world_hash(fx.world);
        change_tree(&random, 3, round % 3);
        if (round % 2) check_order(fresh);
        CHECK_OK(weft_world_restore(fx.world, before));
        weft_snapshot_release(before);
        CHECK(weft_world_hash(fx.world) == hash);
    }
    weft_world_destroy(fresh);
}

WORLD_TEST(depth, the_kept_order_of_a_graph_is_a_fresh_one) {
    compare_orders(false);
}

WORLD_TEST(depth, the_kept_order_of_a_tree_is_a_fresh_one) {
    compare_orders(true);
}

static void trace_source(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                         void *arg) {
    (void)ctx, (void)target, (void)payload, (void)arg;
    trace("%d", slot_of(source));
}

static void trace_sources(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_pass_by_depth(ctx, fx.relation, trace_source, NULL));
}

#define CHECK_ORDER(wanted)                                                                        \
    (CHECK_OK(weft_world_run(fx.world, trace_sources, NULL)), CHECK_TRACE(wanted))

/// 2 follows 1, which follows 0. There is room for more pairs.
static void grow_line(void) {
    populate(8, ALPHA_ONLY);
    fx.relation = RELATION(.name = "Link");
    for (int i = 1; i < 8; i++) CHECK_OK(RELATE(i, i - 1));
    for (int i = 3; i < 8; i++)
        CHECK_OK(weft_unrelate(fx.world, fx.relation, fx.e[i], fx.e[i - 1]));
}

WORLD_TEST(depth, a_new_leaf_is_visited_though_its_sibling_has_gone) {
    grow_line();
    CHECK_ORDER("1 2");
    CHECK_OK(RELATE(3, 1));
    CHECK_OK(weft_unrelate(fx.world, fx.relation, fx.e[2], fx.e[1]));
    CHECK_ORDER("1 3");
}

WORLD_TEST(depth, a_new_leaf_does_not_follow_a_sibling_that_is_deeper) {
    grow_line();
    CHECK_OK(RELATE(3, 1));
    CHECK_OK(RELATE(3, 2));
    CHECK_ORDER("1 2 3 3");
    CHECK_OK(RELATE(4, 1));
    CHECK_ORDER("1 2 4 3 3");
}

WORLD_TEST(depth, is_right_after_moves_that_cost_more_than_a_fresh_start) {
    fx.relation = weft_parent_relation(fx.world);
    grow_tree();
    const weft_entity *const spare = nodes + NODES - 6;
    for (int i = 0; i < 6; i++)
        CHECK_OK(weft_set_parent(fx.world, spare[i], i == 5 ? spare[4] : 0));
    ADD(.name = "measure", .run = measure,
        .query = {weft_writes(fx.a), weft_writes(fx.b), weft_reads_target(fx.relation, fx.a)},
        .access = {weft_reads_relation(fx.relation), weft_reads(fx.b), weft_emits(fx.hits)});
    TICK(1);
    CHECK_OK(weft_set_parent(fx.world, nodes[0], spare[0]));
    CHECK_OK(weft_set_parent(fx.world, spare[0], spare[1]));
    CHECK_OK(weft_set_parent(fx.world, spare[4], spare[3]));
    TICK(1);
    check_measures();
}
