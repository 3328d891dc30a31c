// Gates, change filters and stamps.
#include "test/support/fixture.h"

#define WATCH(...)                                                                                 \
    ADD(.name = "watch", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = trace_rows,       \
        __VA_ARGS__)
#define GATED .should_run = gate_is_open, .access = {weft_reads_resource(fx.score)}
#define CHECK_SEES(rows) (TICK(1), CHECK_TRACE(rows))

static void touch(int slot) {
    CHECK_OK(weft_set(fx.world, fx.e[slot], INT(fx.a, slot)));
}

// Writes the row of the entity in the slot that is this tick's number, modulo 4.
static void write_one_by_tick(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        if (weft_view_entity(view, i) == fx.e[weft_ctx_tick(ctx) % 4])
            ++*WEFT_WRITE_ROW(view, int64_t, 0, i);
    }
}

SCENARIO(change, a_new_watcher_sees_everything_once_and_then_sleeps) {
    populate(3, ALPHA_ONLY);
    TICK(2);
    WATCH(.stage = 0);
    CHECK_SEES("0 1 2");
    CHECK_SEES("");
    CHECK_EQ(report_of("watch")->outcome, WEFT_SKIPPED_UNCHANGED);
    touch(2), touch(0), touch(2);
    CHECK_SEES("0 2");
    CHECK_EQ(report_of("watch")->rows, 2);
}

SCENARIO(change, a_reader_gated_off_for_100_ticks_sees_each_change_once) {
    populate(6, ALPHA_ONLY);
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = write_one_by_tick, .parallel = true);
    WATCH(GATED);
    *score() = 1;
    CHECK_SEES("0 1 2 3 4 5");
    *score() = 0;
    touch(5);
    TICK(100);
    *score() = 1;
    CHECK_SEES("0 1 2 3 5");
    CHECK_SEES("2");
}

SCENARIO(change, a_write_counts_now_for_later_systems_and_next_tick_for_earlier_ones) {
    populate(4, ALPHA_ONLY);
    ADD(.name = "before", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = trace_rows);
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = write_one_by_tick, .parallel = true);
    WATCH(.stage = 0);
    CHECK_SEES("0 1 2 3 0 1 2 3");
    CHECK_SEES("0 1");
    CHECK_SEES("1 2");
}

static void only_read(weft_ctx *ctx, const weft_view *view) {
    CHECK(WEFT_READ(view, int64_t, 0) && WEFT_CTX_GET(ctx, fx.e[0], int64_t, fx.a));
}

SCENARIO(change, write_access_and_unrelated_edits_are_no_change) {
    populate(5, ALPHA_ONLY);
    ADD(.name = "could write", .query = {weft_writes(fx.a)}, .access = {weft_writes(fx.a)},
        .each = only_read);
    WATCH(.stage = 0);
    CHECK_SEES("0 1 2 3 4");
    CHECK_OK(weft_set(fx.world, fx.e[0], INT(fx.b, 1)));
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.hot));
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    CHECK_OK(weft_enable(fx.world, fx.e[3], fx.a));
    CHECK_OK(weft_add(fx.world, fx.e[3], fx.a));
    CHECK_SEES("");
    CHECK_OK(weft_remove(fx.world, fx.e[0], fx.b));
    CHECK_OK(weft_world_compact(fx.world));
    CHECK_SEES("");
}

SCENARIO(change, marks_move_with_their_entities) {
    populate(4, ALPHA_ONLY);
    WATCH(.stage = 0);
    CHECK_SEES("0 1 2 3");
    touch(0), touch(3);
    CHECK_OK(weft_add(fx.world, fx.e[0], fx.red));
    CHECK_OK(weft_world_compact(fx.world));
    CHECK_SEES("3 0");
}

static void trace_why(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) {
        trace("%d%s%s", slot_of(weft_view_entity(view, i)), weft_view_is_new(view, i) ? "n" : "",
              weft_view_was_written(view, i) ? "w" : "");
    }
}

SCENARIO(change, an_entity_that_comes_back_is_reported_as_new) {
    populate(5, fx.b);
    ADD(.name = "why", .query = {weft_reads(fx.a), weft_required(fx.b), weft_not_tagged(fx.cold)},
        .changed = {fx.a}, .each = trace_why);
    CHECK_SEES("0n 1n 2n 3n 4n");
    for (int ticks_away = 0; ticks_away < 2; ticks_away++) {
        CHECK_OK(weft_disable(fx.world, fx.e[0], fx.a));
        CHECK_OK(weft_disable(fx.world, fx.e[1], fx.b));
        CHECK_OK(weft_set_active(fx.world, fx.e[2], false));
        CHECK_OK(weft_tag_add(fx.world, fx.e[3], fx.cold));
        TICK(ticks_away);
        CHECK_OK(weft_enable(fx.world, fx.e[0], fx.a));
        CHECK_OK(weft_enable(fx.world, fx.e[1], fx.b));
        CHECK_OK(weft_set_active(fx.world, fx.e[2], true));
        CHECK_OK(weft_tag_remove(fx.world, fx.e[3], fx.cold));
        touch(4);
        CHECK_SEES("0nw 1n 2n 3n 4w");
    }
}

SCENARIO(change, any_listed_component_counts) {
    populate(3, fx.b);
    ADD(.name = "either", .query = {weft_reads(fx.a)}, .changed = {fx.a, fx.b}, .each = trace_rows);
    CHECK_SEES("0 1 2");
    touch(0), touch(2);
    CHECK_OK(weft_set(fx.world, fx.e[1], INT(fx.b, 1)));
    CHECK_OK(weft_set(fx.world, fx.e[2], INT(fx.b, 1)));
    CHECK_SEES("0 1 2");
}

SCENARIO(change, a_column_write_marks_only_the_rows_of_its_view) {
    populate(MANY, ALPHA_ONLY);
    for (int i = 1; i < 4; i += 2) CHECK_OK(weft_tag_add(fx.world, fx.e[i], fx.hot));
    ADD(.name = "heat", .query = {weft_writes(fx.a), weft_tagged(fx.hot)}, .each = increment,
        .parallel = true, .grain = 1);
    ADD(.name = "count", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = each_nothing,
        .parallel = true);
    TICK(2);
    CHECK_EQ(report_of("count")->rows, 2);
}

SCENARIO(change, own_writes_count_next_time_unless_ignored) {
    populate(MANY, fx.b);
    ADD(.name = "restless", .query = {weft_writes(fx.a)}, .changed = {fx.a}, .each = increment,
        .parallel = true);
    ADD(.name = "calm", .query = {weft_writes(fx.b)}, .changed = {fx.b}, .each = increment,
        .parallel = true, .ignore_own_changes = true);
    TICK(3);
    CHECK_OK(weft_set(fx.world, fx.e[1], INT(fx.b, 10)));
    TICK(2);
    CHECK_EQ(value_of(fx.e[0], fx.a), 5);
    CHECK_EQ(value_of(fx.e[0], fx.b), 1);
    CHECK_EQ(value_of(fx.e[1], fx.b), 11);
}

SCENARIO_WITH(change, stamps_cross_32_bits, .world.first_stamp = UINT32_MAX - 20) {
    populate(4, ALPHA_ONLY);
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = write_one_by_tick);
    WATCH(.stage = 0);
    CHECK(weft_world_stamp(fx.world) < UINT32_MAX);
    CHECK_SEES("0 1 2 3");
    for (int tick = 1; tick < 40; tick++) CHECK_SEES(((char[]){(char)('0' + tick % 4), '\0'}));
    CHECK(weft_world_stamp(fx.world) > UINT32_MAX);
}

static void write_every_third(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (alpha[i] % 3 == 0) *WEFT_WRITE_ROW(view, int64_t, 0, i) += 3;
    }
}

SCENARIO_WITH(change, no_number_of_changes_loses_one, .world.chunk_size = 1 << 15) {
    populate(15000, ALPHA_ONLY);
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = write_every_third, .parallel = true,
        .grain = 100);
    ADD(.name = "count", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = each_nothing,
        .parallel = true, .every = 2);
    TICK(3);
    CHECK_EQ(report_of("count")->rows, 5000);
}

static void check_stamps(weft_ctx *ctx) {
    const uint64_t tick = weft_ctx_tick(ctx);
    const uint64_t fresh = weft_ctx_stamp(ctx, fx.e[tick % 4], fx.a);
    CHECK(fresh > weft_ctx_stamp(ctx, fx.e[(tick + 3) % 4], fx.a) &&
          fresh < weft_ctx_own_stamp(ctx));
    CHECK_EQ(weft_ctx_stamp(ctx, fx.e[0], fx.b), 0);
    observe(fresh);
}

SCENARIO(change, a_stamp_tells_when_a_value_was_written) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = write_one_by_tick, .parallel = true);
    ADD(.name = "stamps", .access = {weft_reads_stamp(fx.a), weft_reads_stamp(fx.b)},
        .run = check_stamps);
    TICK(6);
    CHECK_EQ(report_of("stamps")->outcome, WEFT_RAN);
}

static void observe_stamps(weft_ctx *ctx) {
    for (int i = 0; i < 4; i++) observe(weft_ctx_stamp(ctx, fx.e[i], fx.a));
}

static uint64_t digest_when_watched(bool watched) {
    fixture_open(NULL);
    populate(4, ALPHA_ONLY);
    const weft_query *spy = watched ? QUERY(.terms = {weft_reads(fx.a)}, .changed = {fx.a}) : NULL;
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = write_one_by_tick);
    for (int tick = 0; tick < 6; tick++) {
        if (tick == 2) WATCH(.stage = 0);
        if (tick == 3)
            ADD(.name = "stamps", .access = {weft_reads_stamp(fx.a)}, .run = observe_stamps);
        CHECK_OK(weft_sched_tick(fx.sched, 1));
        if (spy)
            CHECK_OK(
                weft_query_each_since(spy, weft_world_stamp(fx.world) - 1, each_nothing, NULL));
    }
    return fixture_close();
}

Test(change, watching_from_outside_alters_nothing_that_systems_see) {
    CHECK(digest_when_watched(true) == digest_when_watched(false));
}

SCENARIO(change, a_cursor_and_a_second_scheduler_see_a_ticks_writes) {
    populate(4, ALPHA_ONLY);
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = write_one_by_tick, .parallel = true);
    const weft_query *query = QUERY(.terms = {weft_reads(fx.a)}, .changed = {fx.a});
    weft_sched *render = weft_sched_create(fx.world, &(weft_sched_desc){.name = "render"});
    CHECK(weft_sched_add(render, &(weft_system_desc){.name = "draw",
                                                     .query = {weft_reads(fx.a)},
                                                     .changed = {fx.a},
                                                     .each = trace_rows})
              .id);
    CHECK_OK(weft_sched_tick(render, 1));
    const uint64_t cursor = weft_world_stamp(fx.world);
    TICK(2);
    CHECK_OK(weft_sched_tick(render, 1));
    CHECK_OK(weft_query_each_since(query, cursor, trace_rows, NULL));
    CHECK_TRACE("0 1 2 3 0 1 0 1");
    weft_sched_destroy(render);
}

static bool count_and_ask(weft_ctx *ctx) {
    fx.n[0]++;
    return gate_is_open(ctx);
}

static void check_gate(weft_outcome outcome, int64_t times_asked) {
    TICK(1);
    CHECK_EQ(report_of("gated")->outcome, outcome);
    CHECK_EQ(fx.n[0], times_asked);
    CHECK_EQ(report_of("successor")->outcome, WEFT_RAN);
}

SCENARIO(gate, order_is_enabled_rate_should_run_then_changes) {
    populate(MANY, ALPHA_ONLY);
    const weft_system gated =
        ADD(.name = "gated", .query = {weft_reads(fx.a)}, .each = each_nothing, .parallel = true,
            .disabled = true, .every = 2, .offset = 1, .should_run = count_and_ask,
            .changed = {fx.a}, .access = {weft_reads_resource(fx.score)});
    ADD(.name = "successor", .run = run_nothing, .access = {weft_no_access()}, .after = {"gated"});
    check_gate(WEFT_SKIPPED_DISABLED, 0);
    CHECK_OK(weft_sched_set_enabled(fx.sched, gated, true));
    check_gate(WEFT_SKIPPED_SHOULD_RUN, 1);
    *score() = 1;
    check_gate(WEFT_SKIPPED_RATE, 1);
    check_gate(WEFT_RAN, 2);
    CHECK_EQ(report_of("gated")->rows, MANY);
    check_gate(WEFT_SKIPPED_RATE, 2);
    check_gate(WEFT_SKIPPED_UNCHANGED, 3);
}

static void open_in_odd_ticks(weft_ctx *ctx) {
    *WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, fx.score) = (int64_t)weft_ctx_tick(ctx) % 2;
}

SCENARIO(gate, should_run_sees_this_ticks_resources) {
    populate(MANY, fx.b);
    ADD(.name = "count", .query = {weft_writes(fx.b)}, .each = increment, .parallel = true);
    ADD(.name = "switch", .run = open_in_odd_ticks, .access = {weft_writes_resource(fx.score)});
    ADD(.name = "gated", .query = {weft_writes(fx.b)}, .each = increment, .parallel = true, GATED);
    for (int tick = 1; tick <= 6; tick++) {
        TICK(1);
        CHECK_EQ(sum_of(fx.b), (tick + tick / 2) * MANY);
    }
}

static void trace_time(weft_ctx *ctx) {
    trace("%d:%g/%g", (int)weft_ctx_tick(ctx), weft_ctx_dt(ctx), weft_ctx_elapsed(ctx));
}

SCENARIO(gate, a_rate_runs_every_nth_tick_with_the_time_since) {
    ADD(.name = "slow", .run = trace_time, .every = 3, .offset = 1);
    for (int tick = 0; tick < 8; tick++) CHECK_OK(weft_sched_tick(fx.sched, tick + 1));
    CHECK_TRACE("1:2/3 4:5/12 7:8/21");
    CHECK_EQ(weft_sched_next_tick(fx.sched), 8);
}

static void reshuffle_then_look(weft_ctx *ctx) {
    if (weft_ctx_tick(ctx) == 0) return;
    CHECK_OK(weft_add(weft_ctx_world(ctx), fx.e[1], fx.red));
    CHECK_OK(weft_despawn(weft_ctx_world(ctx), fx.e[0]));
    CHECK_OK(weft_ctx_pass(ctx, &(weft_pass_desc){.each = trace_rows}));
}

SCENARIO(change, a_structural_system_may_move_its_own_changed_rows) {
    populate(5, ALPHA_ONLY);
    ADD(.name = "shuffle", .query = {weft_reads(fx.a)}, .changed = {fx.a},
        .access = {weft_adds(fx.red), weft_despawns()}, .run = reshuffle_then_look);
    TICK(1);
    touch(0), touch(1), touch(4);
    CHECK_SEES("4 1");
    CHECK_SEES("");
}

static void set_by_command(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) weft_cmd_set(ctx, weft_view_entity(view, i), INT(fx.a, 1));
}

SCENARIO(change, ignoring_own_changes_covers_commands_and_hides_nothing_from_others) {
    populate(2, ALPHA_ONLY);
    WATCH(.stage = 0);
    ADD(.name = "calm", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = set_by_command,
        .ignore_own_changes = true);
    TICK(4);
    CHECK_TRACE("0 1 0 1");
}
