// Exclusive and acyclic relations, and sources that die first.

#include "test/trees/tree.h"

WORLD_TEST(rules, relating_again_replaces_an_exclusive_target) {
    populate(3, ALPHA_ONLY);
    fx.relation = RELATION(.name = "Aims at", sizeof(int), .exclusive = true);
    CHECK_OK(weft_relate(fx.world, fx.relation, fx.e[0], fx.e[1], &(int){7}, sizeof(int)));
    weft_pairs p = weft_pairs_of(fx.world, fx.relation, fx.e[0], 0);
    CHECK(weft_pairs_next(&p));
    CHECK_OK(weft_relate(fx.world, fx.relation, fx.e[0], fx.e[2], p.payload, sizeof(int)));
    p = weft_pairs_of(fx.world, fx.relation, fx.e[0], 0);
    CHECK(weft_pairs_next(&p) && p.target == fx.e[2] && *(const int *)p.payload == 7);
    CHECK(!weft_pairs_next(&p));
    p = weft_pairs_of(fx.world, fx.relation, 0, fx.e[1]);
    CHECK(!weft_pairs_next(&p));
}

WORLD_TEST(rules, an_acyclic_relation_takes_a_diamond_and_refuses_a_cycle) {
    populate(5, ALPHA_ONLY);
    fx.relation = RELATION(.name = "Needs", .acyclic = true);
    CHECK_OK(RELATE(0, 1) | RELATE(0, 2) | RELATE(2, 3) | RELATE(1, 3) | RELATE(3, 4));
    CHECK_REFUSED(RELATE(4, 0), WEFT_ERR_CYCLE, "Needs|cycle");
    CHECK_REFUSED(RELATE(3, 2), WEFT_ERR_CYCLE, "Needs");
    CHECK_REFUSED(RELATE(0, 0), WEFT_ERR_CYCLE, "Needs");
    CHECK_OK(RELATE(1, 2));
}

static void adopt_the_root(weft_ctx *ctx) {
    weft_cmd_set_parent(ctx, fx.e[0], fx.e[4]);
    weft_cmd_relate(ctx, fx.relation, fx.e[4], fx.e[2], NULL, 0);
    weft_cmd_set_parent(ctx, fx.e[3], weft_cmd_spawn(ctx, NULL, 0));
}

SCENARIO(rules, a_command_that_would_close_a_cycle_fails_alone) {
    grow_small_tree();
    CHECK_REFUSED(weft_set_parent(fx.world, fx.e[1], fx.e[3]), WEFT_ERR_CYCLE, "weft.ChildOf");
    ADD(.name = "adopt", .run = adopt_the_root, .access = {weft_no_access()});
    CHECK_EQ(try_tick(), WEFT_ERR_CYCLE);
    CHECK_REPORTED(WEFT_ERR_CYCLE, "adopt|weft.ChildOf");
    CHECK(!weft_parent_of(fx.world, fx.e[0]) && weft_parent_of(fx.world, fx.e[4]) == fx.e[2]);
    CHECK_EQ(slot_of(weft_parent_of(fx.world, fx.e[3])), -1);
    CHECK(weft_alive(fx.world, weft_parent_of(fx.world, fx.e[3])));
}

static void trace_parent(weft_ctx *ctx, weft_entity entity) {
    const int64_t *const above = WEFT_CTX_GET(ctx, weft_ctx_parent_of(ctx, entity), int64_t, fx.a);
    trace("%d<%d", slot_of(entity), above ? (int)*above : -1);
}

WORLD_TEST(rules, children_die_first_and_their_exits_see_the_parent) {
    grow_small_tree();
    QUERY(.terms = {weft_reads(fx.a)}, .on_exit = trace_parent);
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK_TRACE("3<1 4<1 1<0 2<0 0<-1");
    const uint64_t hash = weft_world_hash(fx.world);

    CHECK_OK(weft_world_restore(fx.world, before));
    weft_transaction *const transaction = weft_transaction_create(before);
    CHECK_OK(weft_transaction_despawn(transaction, fx.e[0]));
    CHECK_OK(weft_transaction_commit(transaction, fx.world));
    weft_transaction_destroy(transaction);
    weft_snapshot_release(before);
    CHECK_TRACE("3<1 4<1 1<0 2<0 0<-1");
    CHECK(weft_world_hash(fx.world) == hash);
}

WORLD_TEST(rules, both_orders_of_death_mix_and_survive_cycles) {
    populate(6, ALPHA_ONLY);
    fx.relation = RELATION(.name = "First", .despawn_sources_first = true);
    CHECK_OK(RELATE(1, 0) | RELATE(2, 1) | RELATE(0, 2) | RELATE(5, 4));
    fx.relation = RELATION(.name = "After", .despawn_sources = true);
    CHECK_OK(RELATE(3, 0) | RELATE(4, 2) | RELATE(0, 3));
    QUERY(.terms = {weft_reads(fx.a)}, .on_exit = trace_exit);
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK_TRACE("-2 -1 -0 -5 -4 -3");
}

WORLD_TEST(rules, a_deep_chain_dies_whole_or_not_at_all) {
    fx.e[0] = SPAWN(INT(fx.a, 0));
    weft_entity last = fx.e[0];
    for (int i = 0; i < 20000; i++) {
        const weft_entity child = SPAWN(INT(fx.a, 0));
        CHECK_OK(weft_set_parent(fx.world, child, last));
        last = child;
    }
    size_t granted = 0;
    for (;; granted += 3) {
        test_allocator_refuse(&fx.memory, granted, SIZE_MAX);
        const weft_status status = weft_despawn(fx.world, fx.e[0]);
        test_allocator_refuse(&fx.memory, 0, 0);
        if (!status) break;
        CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "despawn");
        CHECK(weft_alive(fx.world, fx.e[0]) && weft_world_count(fx.world) == 20001);
    }
    CHECK(granted && !weft_world_count(fx.world));
}

static void refuse_load(weft_relation_desc desc, weft_status status, const char *subject) {
    weft_world *const other = weft_world_create(&(weft_world_desc){
        .diagnostics = recorder_hooks(&fx.log), .chunk_size = FIXTURE_CHUNK_SIZE});
    weft_relation_register(other, &desc);
    weft_resource_register_plain(other, "Score", 8, 8);
    CHECK_EQ(load_into(other), status);
    CHECK_REPORTED(status, subject);
    CHECK_EQ(weft_world_count(other), 0);
    weft_world_destroy(other);
}

WORLD_TEST(rules, a_file_that_breaks_this_worlds_rules_is_refused) {
    weft_sched_destroy(fx.sched);
    fx.sched = NULL;
    CHECK_OK(weft_spawn_many(fx.world, 3, NULL, 0, fx.e));
    fx.relation = RELATION(.name = "Likes");
    CHECK_OK(RELATE(0, 1) | RELATE(0, 2) | RELATE(2, 0));
    refuse_load((weft_relation_desc){"Likes", .exclusive = true}, WEFT_ERR_FORMAT,
                "several targets|Likes");
    refuse_load((weft_relation_desc){"Likes", .acyclic = true}, WEFT_ERR_CYCLE, "Likes");
}
