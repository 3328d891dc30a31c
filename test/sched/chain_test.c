// Chains: which systems form one, that they go chunk by chunk, and that they match linear mode.
#include "test/support/fixture.h"

#define LINK(label, function, ...)                                                                 \
    ADD(.name = (label), .each = (function), .parallel = true, __VA_ARGS__)

static bool chained(const char *first, const char *second) {
    CHECK_OK(weft_sched_compile(fx.sched));
    return report_of(first)->chain && report_of(first)->chain == report_of(second)->chain;
}

static void trace_view(weft_ctx *ctx, const weft_view *view) {
    increment(ctx, view);
    trace_user(ctx);
}

static void tick_three_over_three_chunks(uint32_t workers, bool no_chains, const char *order) {
    fixture_open(&(fixture_desc){.workers = workers, .sched.no_chains = no_chains});
    populate(2, fx.b), populate(2, fx.c), populate(2, fx.d);
    LINK("x", trace_view, .user = "x", .query = {weft_writes(fx.a)});
    LINK("y", trace_view, .user = "y", .query = {weft_writes(fx.a), weft_excluded(fx.c)});
    LINK("z", trace_view, .user = "z", .query = {weft_writes(fx.a)});
    TICK(1);
    CHECK_TRACE(order);
    CHECK_EQ(chained("x", "z"), workers && !no_chains);
    fixture_close();
}

Test(chain, one_worker_takes_each_chunk_through_the_whole_chain) {
    tick_three_over_three_chunks(1, false, "x y z x z x y z");
}

Test(chain, the_switch_and_linear_mode_go_system_by_system) {
    tick_three_over_three_chunks(1, true, "x x x y y z z z");
    tick_three_over_three_chunks(0, false, "x x x y y z z z");
}

// Whether two writers of Alpha, with these additions, form a chain.
static bool would_chain(weft_system_desc first, weft_system_desc second) {
    first.name = "first", second.name = "second";
    first.each = second.each = increment;
    first.query[0] = second.query[0] = weft_writes(fx.a);
    first.parallel = second.parallel = true;
    const weft_system one = weft_sched_add(fx.sched, &first),
                      two = weft_sched_add(fx.sched, &second);
    const bool result = chained("first", "second");
    CHECK_OK(weft_sched_remove(fx.sched, one));
    CHECK_OK(weft_sched_remove(fx.sched, two));
    return result;
}

#define WITH(...) ((weft_system_desc){__VA_ARGS__})

POOL_TEST(chain, forms_only_where_systems_depend_through_their_own_rows, 2) {
    populate(MANY, fx.b);
    const weft_system_desc plain = {0};
    CHECK(would_chain(plain, plain));
    CHECK(would_chain(plain, WITH(.changed = {fx.a})));
    CHECK(
        would_chain(WITH(.access = {weft_emits(fx.hits)}), WITH(.access = {weft_emits(fx.hits)})));
    CHECK(would_chain(WITH(.access = {weft_reads(fx.b)}), WITH(.access = {weft_reads(fx.b)})));
    CHECK(!would_chain(plain, WITH(.after = {"first"})));
    CHECK(!would_chain(plain, WITH(.stage = 1)));
    CHECK(!would_chain(plain, WITH(.flush = true)));
    CHECK(!would_chain(plain, WITH(.grain = 4)));
    CHECK(!would_chain(plain, WITH(.ordinals = true)));
    CHECK(!would_chain(WITH(.access = {weft_emits(fx.hits)}),
                       WITH(.access = {weft_receives(fx.hits)})));
    CHECK(!would_chain(WITH(.query[1] = weft_writes(fx.b)), WITH(.access = {weft_reads(fx.b)})));
    CHECK(!would_chain(WITH(.access = {weft_reads(fx.b)}), WITH(.query[1] = weft_writes(fx.b))));
}

POOL_TEST(chain, a_path_through_an_outside_system_breaks_it, 2) {
    populate(MANY, fx.b);
    LINK("first", increment, .query = {weft_writes(fx.a), weft_writes(fx.b)});
    ADD(.name = "outsider", .run = run_nothing,
        .access = {weft_reads(fx.b), weft_writes_resource(fx.score)});
    LINK("second", increment, .query = {weft_writes(fx.a)},
         .access = {weft_reads_resource(fx.score)});
    LINK("third", increment, .query = {weft_writes(fx.a)});
    CHECK(!chained("first", "second"));
    CHECK(chained("second", "third"));
    CHECK_CONTAINS(plan_text(WEFT_PLAN_TABLE), "chain");
}

static void stir(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const uint64_t roll = weft_ctx_random(ctx, weft_view_entity(view, i), 0);
        if (roll % 3 == 0) *WEFT_WRITE_ROW(view, int64_t, 0, i) += (int64_t)(roll % 100);
    }
}

static void mask_odd(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) (alpha[i] % 2 ? weft_view_disable : weft_view_enable)(view, 1, i);
}

static void blend(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    int64_t *to = WEFT_WRITE(view, int64_t, 0);
    const int64_t *from = WEFT_READ(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) to[i] = (to[i] * 3 + from[i]) % 1009;
}

static void replace_some(weft_ctx *ctx, const weft_view *view) {
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (weft_ctx_random(ctx, weft_view_entity(view, i), 0) % 16) continue;
        weft_cmd_despawn(ctx, weft_view_entity(view, i));
        WEFT_CMD_SPAWN(ctx, INT(fx.a, alpha[i]), INT(fx.b, 1));
        WEFT_EMIT(ctx, fx.hits, alpha[i]);
    }
}

static void observe_hits(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    for (size_t i = 0; i < hits.count; i++) observe(((const uint64_t *)hits.values)[i]);
}

static void run_a_long_chain(void) {
    populate(MANY, fx.b), populate(MANY, fx.c), populate(MANY, fx.red);
    const weft_term reads = weft_reads(fx.a), emits = weft_emits(fx.hits);
    LINK("stir", stir, .query = {weft_writes(fx.a)});
    LINK("early deaths", replace_some, .query = {reads}, .access = {emits});
    LINK("mask", mask_odd, .query = {reads, weft_toggles(fx.b)});
    LINK("masked", blend, .query = {weft_writes(fx.b), reads});
    LINK("reactive", blend, .query = {weft_writes(fx.c), reads}, .changed = {fx.a});
    LINK("rare", blend, .query = {weft_writes(fx.a), weft_reads(fx.b)}, .every = 2);
    LINK("late deaths", replace_some, .query = {reads, weft_excluded(fx.red)}, .access = {emits});
    ADD(.name = "listen", .run = observe_hits, .access = {weft_consumes(fx.hits)});
    TICK(8);
    CHECK(last_tick()->commands_applied > 0 && report_of("reactive")->rows > 0);
}

SCENARIO(chain, masks_change_filters_commands_and_events_match_linear_mode) {
    run_a_long_chain();
    if (fx.workers) CHECK(chained("stir", "late deaths") && chained("masked", "reactive"));
}

static void emit_round_numbers(weft_ctx *ctx, const weft_view *view) {
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (alpha[i] % 5000 == 0) WEFT_EMIT(ctx, fx.hits, alpha[i]);
    }
}

// With chunks this large, a tile is one chunk, and a dozen are enough to be worth prefetching.
SCENARIO_WITH(chain, tiles_and_trials_of_prefetching_match_linear_mode,
              .world.chunk_size = 256 << 10) {
    enum { ROWS = 12 * WEFT_MAX_CHUNK_ROWS - 5, TICKS = 64 };
    populate(ROWS, fx.b);
    CHECK_OK(weft_disable(fx.world, fx.e[1], fx.b));
    LINK("first", increment, .query = {weft_writes(fx.a)});
    LINK("masked", increment, .query = {weft_writes(fx.b), weft_reads(fx.a)});
    LINK("tells", emit_round_numbers, .query = {weft_reads(fx.a)}, .changed = {fx.b},
         .access = {weft_emits(fx.hits)});
    ADD(.name = "listen", .run = observe_hits, .access = {weft_consumes(fx.hits)});
    for (int tick = 1; tick < TICKS; tick++) CHECK_OK(weft_sched_tick(fx.sched, 1));
    TICK(1);
    CHECK_EQ(sum_of(fx.b), (ROWS - 1) * TICKS);
    CHECK_EQ(report_of("tells")->rows, ROWS - 1);
    if (fx.workers) CHECK(chained("first", "masked") && chained("masked", "tells"));
}

Test(chain, one_worker_takes_a_few_chunks_through_one_member_before_the_next) {
    fixture_open(&(fixture_desc){.workers = 1, .world.chunk_size = 128 << 10});
    populate(16 * WEFT_MAX_CHUNK_ROWS + 1, ALPHA_ONLY);
    LINK("x", trace_view, .user = "x", .query = {weft_writes(fx.a)});
    LINK("y", trace_view, .user = "y", .query = {weft_writes(fx.a)});
    TICK(1);
    CHECK_TRACE("x x y y x x y y x x y y x x y y x x y y x x y y x x y y x x y y x y");
    fixture_close();
}

SCENARIO_WITH(chain, turning_chains_off_matches_linear_mode, .sched.no_chains = true) {
    run_a_long_chain();
    CHECK(!chained("stir", "mask"));
}

static void fail_on_the_last(weft_ctx *ctx, const weft_view *view) {
    int64_t *alpha = WEFT_WRITE(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (alpha[i]++ == MANY - 1) weft_ctx_fail(ctx, "too far");
        weft_cmd_add(ctx, weft_view_entity(view, i), fx.red);
    }
}

SCENARIO(chain, members_fail_and_skip_on_their_own) {
    populate(MANY, fx.b);
    LINK("fails", fail_on_the_last, .query = {weft_writes(fx.a)});
    LINK("gated", increment, .query = {weft_writes(fx.a)},
         .access = {weft_reads_resource(fx.score)}, .should_run = gate_is_open);
    LINK("quiet", each_nothing, .query = {weft_reads(fx.a)}, .changed = {fx.b});
    LINK("runs", increment, .query = {weft_writes(fx.a)});
    if (fx.workers) CHECK(chained("fails", "runs"));
    CHECK_EQ(try_tick(), WEFT_ERR_FAILED);
    CHECK_REPORTED(WEFT_ERR_FAILED, "fails|too far");
    CHECK_EQ(count_of(weft_required(fx.red)), 0);
    CHECK_EQ(sum_of(fx.a), MANY * (MANY - 1) / 2 + 2 * MANY);
    CHECK_EQ(report_of("gated")->outcome, WEFT_SKIPPED_SHOULD_RUN);
    CHECK_OK(weft_sched_set_enabled(fx.sched, weft_sched_find(fx.sched, "fails"), false));
    TICK(1);
    CHECK_EQ(report_of("quiet")->outcome, WEFT_SKIPPED_UNCHANGED);
    CHECK_EQ(report_of("runs")->rows, MANY);
}

static void fold_nothing(void *total, const void *partial, void *user) {
    (void)total, (void)partial, (void)user;
}

static void count_matches(weft_ctx *ctx, const void *total) {
    (void)total;
    fx.n[0] = (int64_t)weft_ctx_count(ctx, NULL);
}

SCENARIO(chain, a_reductions_finish_sees_nothing_of_later_systems) {
    populate(MANY, fx.b);
    LINK("first", increment, .query = {weft_writes(fx.b)});
    LINK("census", each_nothing, .query = {weft_reads(fx.b)},
         .reduce = {1, fold_nothing, count_matches});
    LINK("mask", mask_odd, .query = {weft_reads(fx.a), weft_toggles(fx.b)});
    TICK(1);
    CHECK_EQ(fx.n[0], MANY);
    if (fx.workers) CHECK(chained("first", "census"));
}

SCENARIO(chain, with_fewer_chunks_than_workers_each_member_runs_once) {
    populate(1, ALPHA_ONLY);
    LINK("x", increment, .query = {weft_writes(fx.a)});
    LINK("y", increment, .query = {weft_writes(fx.a)});
    LINK("z", increment, .query = {weft_writes(fx.a)});
    TICK(3);
    CHECK_EQ(value_of(fx.e[0], fx.a), 9);
}
