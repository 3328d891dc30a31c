// Membership hooks, on standalone queries and on systems.
#include "test/support/fixture.h"

#define TRACED .on_enter = trace_enter, .on_exit = trace_exit

WORLD_TEST(hook, fires_for_every_way_in_and_out) {
    CHECK(QUERY(.terms = {weft_reads(fx.a), weft_excluded(fx.red), weft_not_tagged(fx.cold)},
                TRACED));
    const weft_entity entity = fx.e[0] = SPAWN(INT(fx.b, 0));
    CHECK_OK(weft_add(fx.world, entity, fx.a));
    CHECK_TRACE("+0");
    CHECK_OK(weft_add(fx.world, entity, fx.red));
    CHECK_TRACE("-0");
    CHECK_OK(weft_remove(fx.world, entity, fx.red));
    CHECK_OK(weft_tag_add(fx.world, entity, fx.cold));
    CHECK_TRACE("+0 -0");
    CHECK_OK(weft_tag_remove(fx.world, entity, fx.cold));
    CHECK_OK(weft_disable(fx.world, entity, fx.a));
    CHECK_TRACE("+0 -0");
    CHECK_OK(weft_set(fx.world, entity, INT(fx.a, 1)));
    CHECK_OK(weft_set_active(fx.world, entity, false));
    CHECK_TRACE("+0 -0");
    CHECK_OK(weft_set_active(fx.world, entity, true));
    CHECK_OK(weft_add(fx.world, entity, fx.c));
    CHECK_OK(weft_tag_add(fx.world, entity, fx.hot));
    CHECK_OK(weft_set(fx.world, entity, INT(fx.a, 2)));
    CHECK_TRACE("+0");
    CHECK_OK(weft_despawn(fx.world, entity));
    CHECK_TRACE("-0");
}

WORLD_TEST(hook, present_matches_enter_at_creation_and_exit_at_destruction) {
    populate(3, ALPHA_ONLY);
    CHECK_OK(weft_disable(fx.world, fx.e[1], fx.a));
    CHECK_OK(weft_query_destroy(QUERY(.terms = {weft_reads(fx.a)}, TRACED)));
    CHECK_TRACE("+0 +2 -0 -2");
}

static void trace_last_value(weft_ctx *ctx, weft_entity entity) {
    const int64_t *value = WEFT_CTX_GET_RAW(ctx, entity, int64_t, fx.a);
    trace("%d", value ? (int)*value : MISSING);
}

WORLD_TEST(hook, an_exit_can_read_the_last_value) {
    populate(4, ALPHA_ONLY);
    weft_query *query = QUERY(.terms = {weft_reads(fx.a)}, .on_exit = trace_last_value);
    CHECK_OK(weft_remove(fx.world, fx.e[1], fx.a));
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    CHECK_OK(weft_disable(fx.world, fx.e[3], fx.a));
    CHECK_OK(weft_query_destroy(query));
    CHECK_TRACE("1 2 3 0");
}

static void despawn_self(weft_ctx *ctx, weft_entity entity) {
    trace_enter(ctx, entity);
    CHECK_OK(weft_despawn(weft_ctx_world(ctx), entity));
    CHECK(weft_ctx_alive(ctx, entity));
}

WORLD_TEST(hook, may_despawn_its_own_entity) {
    populate(2, ALPHA_ONLY);
    CHECK(QUERY(.terms = {weft_reads(fx.b)}, .on_enter = despawn_self, .on_exit = trace_exit));
    CHECK_OK(weft_add(fx.world, fx.e[0], fx.b));
    CHECK_TRACE("+0 -0");
    CHECK(!weft_alive(fx.world, fx.e[0]));
    CHECK_EQ(value_of(fx.e[1], fx.a), 1);
}

static void despawn_everyone(weft_ctx *ctx, weft_entity entity) {
    trace_exit(ctx, entity);
    for (int i = 0; i < 3; i++) weft_cmd_despawn(ctx, fx.e[i]);
}

WORLD_TEST(hook, may_despawn_siblings_and_each_exits_once) {
    populate(3, ALPHA_ONLY);
    CHECK(QUERY(.terms = {weft_reads(fx.a)}, .on_exit = despawn_everyone));
    CHECK_OK(weft_despawn(fx.world, fx.e[1]));
    CHECK_TRACE("-1 -0 -2");
    CHECK_EQ(weft_world_count(fx.world), 0);
}

static void spawn_a_smaller_one(weft_ctx *ctx, weft_entity entity) {
    const int64_t left = *WEFT_CTX_GET(ctx, entity, int64_t, fx.a);
    fx.n[0]++;
    if (left > 0) CHECK(WEFT_SPAWN(weft_ctx_world(ctx), INT(fx.a, left - 1)));
}

WORLD_TEST(hook, may_spawn_and_a_long_cascade_finishes) {
    CHECK(QUERY(.terms = {weft_reads(fx.a)}, .on_enter = spawn_a_smaller_one));
    CHECK(SPAWN(INT(fx.a, 20000)));
    CHECK_EQ(fx.n[0], 20001);
    CHECK_EQ(weft_world_count(fx.world), 20001);
}

static void take_away(weft_ctx *ctx, weft_entity entity) {
    CHECK_EQ(fx.n[0]++ % 2, 0);
    weft_cmd_remove(ctx, entity, fx.b);
}

static void give_back(weft_ctx *ctx, weft_entity entity) {
    CHECK_EQ(fx.n[0]++ % 2, 1);
    if (!fx.n[1]) weft_cmd_add(ctx, entity, fx.b);
}

WORLD_TEST(hook, an_endless_cascade_ends_in_an_error) {
    populate(1, ALPHA_ONLY);
    CHECK(QUERY(.terms = {weft_reads(fx.b)}, .on_enter = take_away, .on_exit = give_back));
    CHECK_EQ(weft_add(fx.world, fx.e[0], fx.b), WEFT_ERR_CYCLE);
    CHECK_REPORTED(WEFT_ERR_CYCLE, "hook");
    fx.n[1] = true;
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK_EQ(fx.n[0] % 2, 0);
}

static void trace_init(weft_ctx *ctx) {
    trace("init:%zu", weft_world_count(weft_ctx_world(ctx)));
}

static void trace_shutdown(weft_ctx *ctx) {
    trace("shutdown:%zu", weft_world_count(weft_ctx_world(ctx)));
}

SCENARIO(hook, a_systems_life_brackets_its_entries_and_exits) {
    populate(2, ALPHA_ONLY);
    const weft_system_desc desc = {.name = "life",
                                   .query = {weft_reads(fx.a)},
                                   .each = each_nothing,
                                   .on_init = trace_init,
                                   .on_shutdown = trace_shutdown,
                                   TRACED};
    const weft_system system = weft_sched_add(fx.sched, &desc);
    CHECK_TRACE("init:2 +0 +1");
    TICK(2);
    CHECK_OK(weft_sched_set_enabled(fx.sched, system, false));
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK_TRACE("-0");
    CHECK_OK(weft_sched_remove(fx.sched, system));
    CHECK_TRACE("-1 shutdown:1");
    CHECK(weft_sched_add(fx.sched, &desc).id);
    weft_sched_destroy(fx.sched);
    fx.sched = NULL;
    CHECK_TRACE("init:1 +1 -1 shutdown:1");
}

SCENARIO(hook, systems_hooks_fire_in_plan_order) {
    populate(1, ALPHA_ONLY);
    ADD(.name = "z", .user = "z", .stage = WEFT_STAGE_LAST, .query = {weft_reads(fx.b)},
        .each = each_nothing, TRACED);
    ADD(.name = "y", .user = "y", .after = {"x"}, .query = {weft_reads(fx.b)}, .each = each_nothing,
        TRACED);
    ADD(.name = "x", .user = "x", .query = {weft_reads(fx.b)}, .each = each_nothing, TRACED);
    CHECK_OK(weft_add(fx.world, fx.e[0], fx.b));
    CHECK_TRACE("x+0 y+0 z+0");
    TICK(1);
    CHECK_OK(weft_remove(fx.world, fx.e[0], fx.b));
    CHECK_TRACE("x-0 y-0 z-0");
}

static void disable_below_six(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    for (size_t nth = weft_view_count(view); nth--;) {
        const size_t row = weft_view_row(view, nth);
        if (alpha[row] < 6) CHECK_OK(weft_view_disable(view, 0, row));
    }
}

static void enable_even(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (alpha[i] % 2 == 0) CHECK_OK(weft_view_enable(view, 0, i));
    }
}

SCENARIO(hook, direct_toggles_report_their_net_effect_before_the_next_exclusive_phase) {
    populate(MANY, ALPHA_ONLY);
    weft_query *query = QUERY(.terms = {weft_disabled(fx.a)}, TRACED);
    ADD(.name = "off", .query = {weft_toggles(fx.a)}, .each = disable_below_six, .parallel = true,
        .grain = 4);
    ADD(.name = "on", .query = {weft_toggles(fx.a)}, .each = enable_even, .parallel = true);
    ADD(.name = "alone", .exclusive = true, .run = trace_user, .user = "alone");
    TICK(2);
    CHECK_TRACE("+1 +3 +5 alone alone");
    CHECK_OK(weft_query_destroy(query));
}

static void churn(weft_ctx *ctx) {
    weft_cmd_add(ctx, fx.e[1], fx.b);
    weft_cmd_remove(ctx, fx.e[1], fx.b);
    weft_cmd_set(ctx, fx.e[0], INT(fx.b, 1));
    weft_cmd_add(ctx, fx.e[1], fx.b);
    weft_cmd_despawn(ctx, fx.e[0]);
}

SCENARIO(hook, commands_fire_what_single_changes_would) {
    populate(2, ALPHA_ONLY);
    CHECK(QUERY(.terms = {weft_reads(fx.b)}, TRACED));
    ADD(.name = "churn", .run = churn, .access = {weft_no_access()});
    TICK(1);
    CHECK_TRACE("+1 -1 +0 +1 -0");
}

static void spawn_a_match(weft_ctx *ctx) {
    fx.e[fx.n[0]++] = WEFT_SPAWN(weft_ctx_world(ctx), INT(fx.a, 0));
}

SCENARIO(hook, what_on_init_spawns_enters_after_it_and_what_on_shutdown_spawns_never_does) {
    const weft_system system =
        ADD(.name = "founder", .query = {weft_reads(fx.a)}, .each = each_nothing,
            .on_init = spawn_a_match, .on_shutdown = spawn_a_match, TRACED);
    CHECK_TRACE("+0");
    CHECK_OK(weft_sched_remove(fx.sched, system));
    CHECK_TRACE("-0");
    CHECK_EQ(weft_world_count(fx.world), 2);
}

static void despawn_entity(weft_ctx *ctx, weft_entity entity) {
    weft_cmd_despawn(ctx, entity);
}

SCENARIO(hook, of_a_direct_toggle_may_despawn_in_mid_tick) {
    populate(MANY, ALPHA_ONLY);
    CHECK(QUERY(.terms = {weft_disabled(fx.a)}, .on_enter = despawn_entity));
    ADD(.name = "off", .query = {weft_toggles(fx.a)}, .each = disable_below_six, .parallel = true);
    ADD(.name = "count", .query = {weft_toggles(fx.a)}, .each = each_nothing, .stage = 1);
    TICK(1);
    CHECK_EQ(report_of("count")->rows, MANY - 6);
}

static void refuse_entry(weft_ctx *ctx, weft_entity entity) {
    weft_cmd_despawn(ctx, entity);
    weft_ctx_fail(ctx, "not welcome");
}

WORLD_TEST(hook, a_failure_reaches_the_caller_and_drops_only_the_hooks_changes) {
    populate(1, ALPHA_ONLY);
    CHECK(QUERY(.terms = {weft_reads(fx.b)}, .on_enter = refuse_entry));
    CHECK_EQ(weft_set(fx.world, fx.e[0], INT(fx.b, 1)), WEFT_ERR_FAILED);
    CHECK_REPORTED(WEFT_ERR_FAILED, "not welcome");
    CHECK_EQ(value_of(fx.e[0], fx.b), 1);
}
