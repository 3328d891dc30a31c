// Terms on relations: what they select, what watchers hear, and what the plan makes of them.

#include "test/trees/tree.h"

WORLD_TEST(terms, select_by_having_a_pair_and_by_its_target) {
    grow_small_tree();
    CHECK_OK(weft_query_each(QUERY(.terms = {weft_related(fx.relation)}), trace_rows, NULL));
    CHECK_TRACE("1 2 3 4");
    CHECK_OK(weft_query_each(QUERY(.terms = {weft_not_related(fx.relation)}), trace_rows, NULL));
    CHECK_TRACE("0");
    fx.query = QUERY(.terms = {weft_related_to(fx.relation, fx.e[1]), weft_reads(fx.a)});
    CHECK_OK(weft_disable(fx.world, fx.e[3], fx.a));
    CHECK_OK(weft_query_each(fx.query, trace_rows, NULL));
    CHECK_TRACE("4");
    CHECK_OK(weft_despawn(fx.world, fx.e[1]));
    CHECK_OK(weft_set_parent(fx.world, fx.e[2], SPAWN(INT(fx.a, 9)))); // In the same slot.
    CHECK_EQ(weft_query_count(fx.query), 0);
    CHECK_EQ(weft_world_get_stats(fx.world)->archetypes, 1);
}

WORLD_TEST(terms, bad_ones_are_refused) {
    fx.relation = RELATION(.name = "Likes");
    CHECK_FAILS(!QUERY(.terms = {weft_reads_target(fx.relation, fx.a)}), WEFT_ERR_INVALID,
                "Likes|exclusive");
    CHECK_FAILS(!QUERY(.terms = {weft_related_to(fx.relation, 0)}), WEFT_ERR_INVALID, "no target");
    CHECK_FAILS(!QUERY(.terms = {weft_reads_target(weft_parent_relation(fx.world), ALPHA_ONLY)}),
                WEFT_ERR_INVALID, "null component");
    CHECK_FAILS(!TRY_ADD(.name = "s", .run = run_nothing, .access = {weft_related(fx.relation)}).id,
                WEFT_ERR_INVALID, "only filters");
}

WORLD_TEST(terms, hooks_follow_pairs_and_the_death_of_a_target) {
    populate(4, ALPHA_ONLY);
    fx.relation = RELATION(.name = "Aims at", .exclusive = true);
    weft_query *const any = QUERY(.terms = {weft_related(fx.relation)}, .on_enter = trace_enter,
                                  .on_exit = trace_exit, .user = "any");
    fx.query = QUERY(.terms = {weft_related_to(fx.relation, fx.e[0])}, .on_enter = trace_enter,
                     .on_exit = trace_exit, .user = "zero");
    CHECK_OK(RELATE(1, 0));
    CHECK_OK(RELATE(1, 2));
    CHECK_OK(RELATE(3, 2));
    CHECK_TRACE("any+1 zero+1 zero-1 any+3");
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    CHECK_TRACE("any-1 any-3");
    CHECK_EQ(weft_query_count(any), 0);
}

static void trace_targets(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *const *const above = WEFT_READ_TARGETS(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) {
        CHECK(weft_view_has(view, 1, i) == (above[i] != NULL));
        trace("%d<%d:%d", slot_of(weft_view_entity(view, i)), slot_of(weft_view_target(view, 1, i)),
              above[i] ? (int)*above[i] : -1);
    }
}

// No target is traced as 4, the first empty slot.
SCENARIO(terms, gaining_changing_or_losing_a_target_is_a_change) {
    populate(4, ALPHA_ONLY);
    fx.relation = RELATION(.name = "Aims at", .exclusive = true);
    ADD(.name = "read", .query = {weft_reads(fx.a), weft_reads_target(fx.relation, fx.a)},
        .changed = {fx.b}, .each = trace_targets);
    fx.query =
        QUERY(.terms = {weft_reads(fx.a), weft_reads_target(fx.relation, fx.a)}, .changed = {fx.b});
    TICK(2);
    CHECK_TRACE("0<4:-1 1<4:-1 2<4:-1 3<4:-1");
    const uint64_t stamp = weft_world_stamp(fx.world);
    CHECK_OK(RELATE(0, 2));
    CHECK_OK(weft_query_each_since(fx.query, stamp, trace_targets, NULL));
    TICK(2);
    CHECK_TRACE("0<2:2 0<2:2");
    CHECK_OK(RELATE(0, 2));
    TICK(1);
    CHECK_OK(RELATE(0, 3));
    CHECK_OK(weft_disable(fx.world, fx.e[3], fx.a));
    weft_snapshot *const pending = weft_snapshot_take(fx.world);
    TICK(1);
    CHECK_OK(weft_world_restore(fx.world, pending));
    weft_snapshot_release(pending);
    TICK(1);
    CHECK_TRACE("0<3:-1 0<3:-1");
    CHECK_OK(weft_despawn(fx.world, fx.e[3]));
    TICK(2);
    CHECK_TRACE("0<4:-1");
}

static void copy_from_target(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    int64_t *const own = WEFT_WRITE(view, int64_t, 0);
    const int64_t *const *const above = WEFT_READ_TARGETS(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) own[i] = above[i] ? *above[i] : 0;
}

SCENARIO(terms, the_plan_orders_a_read_through_a_pair_after_any_writer) {
    fx.relation = weft_parent_relation(fx.world);
    for (int i = 0; i < MANY; i++)
        CHECK_OK(weft_set_parent(fx.world, SPAWN(INT(fx.b, 0)), SPAWN(INT(fx.a, i))));
    ADD(.name = "grow", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "read", .query = {weft_writes(fx.b), weft_reads_target(fx.relation, fx.a)},
        .each = copy_from_target, .parallel = true);
    ADD(.name = "other", .query = {weft_writes(fx.c)}, .each = increment, .parallel = true);
    TICK(2);
    CHECK(batch_of("read") > batch_of("grow") && (!fx.workers || !batch_of("other")));
    CHECK(!report_of("read")->chain);
    CHECK_EQ(sum_of(fx.b), sum_of(fx.a));
}

SCENARIO(terms, a_parallel_pass_may_not_read_through_a_pair_what_it_writes) {
    grow_small_tree();
    ADD(.name = "race", .query = {weft_writes(fx.a), weft_reads_target(fx.relation, fx.a)},
        .each = copy_from_target, .parallel = true);
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "race|Alpha|weft_ctx_pass_by_depth_with");
}

static weft_term uses_parents_alpha(void) {
    return weft_uses_query(
        QUERY(.terms = {weft_reads_target(weft_parent_relation(fx.world), fx.a)}));
}

POOL_TEST(terms, the_plan_orders_a_read_through_a_pair_in_a_further_query, 2) {
    ADD(.name = "grow", .query = {weft_writes(fx.a)}, .each = increment);
    ADD(.name = "read", .access = {uses_parents_alpha()}, .run = run_nothing);
    CHECK_EQ(batch_of("read"), 1);
}

// So many reads after so many writers would meet through a join, of which it is itself a source.
POOL_TEST(terms, a_writer_that_reads_through_many_pairs_does_not_wait_for_itself, 2) {
    enum { CROWD = 20 };
    weft_system_desc last = {"last", .query = {weft_writes(fx.a)}, .each = increment};
    for (int i = 0; i < CROWD; i++) {
        ADD(.name = (char[]){(char)('A' + i), 0}, .query = {weft_writes(fx.a)}, .each = increment);
        last.access[i] = uses_parents_alpha();
    }
    CHECK(weft_sched_add(fx.sched, &last).id);
    CHECK_EQ(batch_of("last"), 1);
    const weft_segment *segment = NULL;
    CHECK_OK(weft_sched_begin(fx.sched, 1));
    CHECK_OK(weft_sched_next_segment(fx.sched, &segment));
    CHECK_EQ(segment->edge_count, CROWD);
    CHECK_OK(weft_sched_end(fx.sched));
}
