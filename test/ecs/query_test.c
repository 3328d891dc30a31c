// Standalone queries, their views and their cursors.
#include "test/support/fixture.h"

static void visit(const weft_query *query) {
    CHECK_OK(weft_query_each(query, trace_rows, NULL));
}

#define CHECK_MATCHES(rows, ...) (visit(QUERY(.terms = {__VA_ARGS__})), CHECK_TRACE(rows))

// Beta is absent on 0, enabled on 1 and disabled on 2. 1 is hot, 3 is Red, and 4 is inactive.
static void spawn_one_of_each(void) {
    fx.e[0] = SPAWN(INT(fx.a, 0));
    fx.e[1] = SPAWN(INT(fx.a, 1), INT(fx.b, 10));
    fx.e[2] = SPAWN(INT(fx.a, 2), INT(fx.b, 20));
    fx.e[3] = SPAWN(weft_zeroed(fx.red));
    fx.e[4] = SPAWN(INT(fx.b, 40), weft_zeroed(fx.red));
    CHECK_OK(weft_disable(fx.world, fx.e[2], fx.b));
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.hot));
    CHECK_OK(weft_set_active(fx.world, fx.e[4], false));
}

WORLD_TEST(query, each_term_matches_what_it_says) {
    spawn_one_of_each();
    CHECK_MATCHES("1", weft_reads(fx.b));
    CHECK_MATCHES("1", weft_writes(fx.b));
    CHECK_MATCHES("1", weft_required(fx.b));
    CHECK_MATCHES("0 3", weft_excluded(fx.b));
    CHECK_MATCHES("0 2 3", weft_disabled(fx.b));
    CHECK_MATCHES("1 2", weft_toggles(fx.b));
    CHECK_MATCHES("0 1 2 3", weft_optional_reads(fx.b));
    CHECK_MATCHES("1 3", weft_any_of(fx.b), weft_any_of(fx.red));
    CHECK_MATCHES("1", weft_tagged(fx.hot));
    CHECK_MATCHES("0 2", weft_not_tagged(fx.hot), weft_required(fx.a));
    CHECK_MATCHES("2", weft_toggles(fx.b), weft_disabled(fx.b));
    CHECK_MATCHES("", weft_required(fx.b), weft_excluded(fx.b));
    visit(weft_query_create(fx.world, NULL));
    CHECK_TRACE("0 1 2 3");
    visit(QUERY(.terms = {weft_reads(fx.b)}, .include_inactive = true));
    CHECK_TRACE("1 4");
}

WORLD_TEST(query, follows_the_world_after_it_was_made) {
    const weft_query *query = QUERY(.terms = {weft_reads(fx.a), weft_not_tagged(fx.cold)});
    CHECK_EQ(weft_query_count(query), 0);
    populate(MANY, fx.b);
    CHECK_OK(weft_disable(fx.world, fx.e[0], fx.a));
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.cold));
    CHECK_OK(weft_set_active(fx.world, fx.e[2], false));
    CHECK_OK(weft_remove(fx.world, fx.e[3], fx.a));
    CHECK_OK(weft_remove(fx.world, fx.e[4], fx.b));
    CHECK_EQ(weft_query_count(query), MANY - 4);
}

WORLD_TEST(query, bad_terms_are_refused) {
    CHECK_FAILS(!QUERY(.terms = {weft_reads((weft_component){0}), weft_reads(fx.a)}),
                WEFT_ERR_INVALID, "null");
    CHECK_FAILS(!QUERY(.terms = {weft_tagged((weft_tag){0})}), WEFT_ERR_INVALID, "null");
    CHECK_FAILS(!QUERY(.terms = {weft_emits(fx.hits)}), WEFT_ERR_INVALID, "query");
}

static void trace_optional(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *beta = WEFT_READ(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) {
        if (weft_view_has(view, 1, i))
            trace("%d", (int)beta[i]);
        else
            trace("%s", beta ? "disabled" : "absent");
    }
}

WORLD_TEST(query, optional_presence_is_asked_per_row) {
    spawn_one_of_each();
    const weft_query *query = QUERY(.terms = {weft_required(fx.a), weft_optional_reads(fx.b)});
    CHECK_OK(weft_query_each(query, trace_optional, NULL));
    CHECK_TRACE("absent 10 disabled");
}

static void skip_one_and_stop_at_four(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (alpha[i] == 1) continue;
        if (alpha[i] == 4) break;
        trace("%d", (int)alpha[i]);
    }
}

WORLD_TEST(query, break_and_continue_work_in_dense_and_masked_views) {
    populate(8, ALPHA_ONLY);
    const weft_query *query = QUERY(.terms = {weft_reads(fx.a)});
    CHECK_OK(weft_query_each(query, skip_one_and_stop_at_four, NULL));
    CHECK_OK(weft_disable(fx.world, fx.e[2], fx.a));
    CHECK_OK(weft_query_each(query, skip_one_and_stop_at_four, NULL));
    CHECK_TRACE("0 2 3 0 3");
}

static void despawn_at_once(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    CHECK_EQ(weft_despawn(fx.world, weft_view_entity(view, 0)), WEFT_ERR_BUSY);
    CHECK_REPORTED(WEFT_ERR_BUSY, "weft_cmd_");
    CHECK(!SPAWN(INT(fx.a, 0)));
    CHECK_EQ(weft_add(fx.world, weft_view_entity(view, 0), fx.b), WEFT_ERR_BUSY);
    CHECK_EQ(weft_world_compact(fx.world), WEFT_ERR_BUSY);
    CHECK_EQ(weft_query_destroy(fx.query), WEFT_ERR_BUSY);
}

WORLD_TEST(query, structure_cannot_change_under_an_iteration) {
    populate(3, ALPHA_ONLY);
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    CHECK_FAILS((weft_query_each(fx.query, despawn_at_once, NULL), fx.log.count == 4),
                WEFT_ERR_BUSY, "weft_cmd_");
}

static void despawn_by_command(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) weft_cmd_despawn(ctx, weft_view_entity(view, i));
}

static void iterate_again(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)view;
    CHECK_OK(weft_query_each(fx.query, despawn_by_command, NULL));
    CHECK_EQ(weft_world_count(fx.world), 3);
}

WORLD_TEST(query, commands_apply_when_the_outermost_iteration_ends) {
    populate(3, ALPHA_ONLY);
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    CHECK_OK(weft_query_each(fx.query, iterate_again, NULL));
    CHECK_EQ(weft_world_count(fx.world), 0);
}

static uint64_t catch_up(uint64_t cursor) {
    CHECK_OK(weft_query_each_since(fx.query, cursor, trace_rows, NULL));
    return weft_world_stamp(fx.world);
}

WORLD_TEST(cursor, each_client_sees_what_changed_since_its_own_stamp) {
    populate(4, fx.b);
    const uint64_t too_early = weft_world_stamp(fx.world);
    fx.query = QUERY(.terms = {weft_reads(fx.a)}, .changed = {fx.a});
    uint64_t fast = catch_up(too_early), slow = catch_up(0);
    CHECK_TRACE("0 1 2 3 0 1 2 3");

    CHECK_OK(weft_set(fx.world, fx.e[2], INT(fx.a, 5)));
    CHECK_OK(weft_set(fx.world, fx.e[3], INT(fx.b, 5)));
    CHECK(weft_query_stamp(fx.query, fx.e[2]) > fast &&
          weft_query_stamp(fx.query, fx.e[3]) <= fast);
    fast = catch_up(fast);
    CHECK_TRACE("2");
    *WEFT_EDIT(fx.world, fx.e[0], int64_t, fx.a) = 6;
    catch_up(catch_up(fast));
    CHECK_TRACE("0");
    slow = catch_up(slow);
    CHECK_TRACE("0 2");

    CHECK_OK(weft_set_active(fx.world, fx.e[1], false));
    CHECK_EQ(weft_query_stamp(fx.query, fx.e[1]), 0);
    CHECK_OK(weft_set_active(fx.world, fx.e[1], true));
    catch_up(slow);
    CHECK_TRACE("1");
}
