// A tiny query system keeps its view between untimed ticks. Whatever happens to the world in
// between, its next call must be the one that a full turn would make.
#include "test/support/fixture.h"

// Only some ticks are untimed, so each change is made many times, with quiet ticks in between.
enum { ROUNDS = 10, QUIET_TICKS = 6 };

/// Checks that each tick adds 1 to just these entities. Unlike sum_of(), it makes no query, which
/// would outdate every kept view.
static void tick_and_check(const weft_entity *entities, size_t count) {
    for (int tick = 0; tick < QUIET_TICKS; tick++) {
        int64_t sum = 0;
        for (size_t i = 0; i < count; i++) sum -= value_of(entities[i], fx.a);
        TICK(1);
        for (size_t i = 0; i < count; i++) sum += value_of(entities[i], fx.a);
        CHECK_EQ(sum, count);
        CHECK_EQ(report_of("count")->rows, count);
    }
}

static void add_counter(void) {
    ADD(.name = "count", .query = {weft_writes(fx.a)}, .each = increment);
}

SCENARIO_WITH(kept_view, follows_growth_removal_and_compaction, .world.chunk_size = 1024) {
    weft_entity entities[80];
    add_counter();
    for (size_t count = 0; count < 80;) {
        entities[count++] = SPAWN(INT(fx.a, 0));
        tick_and_check(entities, count);
    }
    for (size_t count = 80; count--;) {
        CHECK_OK(weft_despawn(fx.world, entities[0]));
        entities[0] = entities[count];
        if (count % 7 == 0) CHECK_OK(weft_world_compact(fx.world));
        tick_and_check(entities, count);
    }
}

SCENARIO(kept_view, follows_rows_to_other_archetypes_and_masks) {
    add_counter();
    populate(3, ALPHA_ONLY);
    for (int round = 0; round < ROUNDS; round++) {
        tick_and_check(fx.e, 3);
        CHECK_OK(weft_disable(fx.world, fx.e[2], fx.a));
        tick_and_check(fx.e, 2);
        CHECK_OK(weft_despawn(fx.world, fx.e[2]));
        fx.e[2] = SPAWN(INT(fx.a, 0), INT(fx.b, 0));
        tick_and_check(fx.e, 3);
        for (int i = 0; i < 2; i++) CHECK_OK(weft_set(fx.world, fx.e[i], INT(fx.b, 0)));
        tick_and_check(fx.e, 3);
        for (int i = 0; i < 3; i++) {
            CHECK_OK(weft_remove(fx.world, fx.e[i], fx.b));
            tick_and_check(fx.e, 3);
        }
        if (round % 2) CHECK_OK(weft_world_compact(fx.world));
    }
}

SCENARIO(kept_view, its_writes_reach_snapshots_and_a_restore_reaches_it) {
    add_counter();
    populate(2, ALPHA_ONLY);
    for (int round = 0; round < ROUNDS; round++) {
        weft_snapshot *const early = weft_snapshot_take(fx.world);
        tick_and_check(fx.e, 2);
        weft_snapshot *const late = weft_snapshot_take(fx.world);
        const uint64_t hash = weft_world_hash(fx.world);
        CHECK_OK(weft_despawn(fx.world, fx.e[1]));
        tick_and_check(fx.e, 1);
        CHECK_OK(weft_world_restore(fx.world, early));
        tick_and_check(fx.e, 2);
        CHECK_EQ(weft_world_hash(fx.world), hash);
        CHECK_OK(weft_world_restore(fx.world, late));
        CHECK_EQ(weft_world_hash(fx.world), hash);
        weft_snapshot_release(early), weft_snapshot_release(late);
    }
}

SCENARIO(kept_view, a_new_watcher_sees_its_writes) {
    add_counter();
    populate(1, ALPHA_ONLY);
    for (int round = 0; round < ROUNDS; round++) {
        tick_and_check(fx.e, 1);
        weft_query *const watcher = QUERY(.terms = {weft_reads(fx.a)}, .changed = {fx.a});
        const uint64_t stamp = weft_world_stamp(fx.world);
        TICK(1);
        CHECK(weft_query_stamp(watcher, fx.e[0]) > stamp);
        CHECK_OK(weft_query_destroy(watcher));
    }
}

static void count_call(weft_ctx *ctx, const weft_view *view) {
    (void)view;
    ++*(_Atomic int64_t *)weft_ctx_user(ctx);
}

SCENARIO(kept_view, a_reloaded_system_runs_its_new_function) {
    add_counter();
    populate(1, ALPHA_ONLY);
    for (int round = 0; round < ROUNDS; round++) {
        tick_and_check(fx.e, 1);
        weft_system_desc desc = {.name = "count", .each = count_call, .user = (void *)&fx.n[0]};
        CHECK_OK(weft_sched_reload(fx.sched, &desc));
        TICK(QUIET_TICKS);
        desc.each = increment;
        CHECK_OK(weft_sched_reload(fx.sched, &desc));
    }
    CHECK_EQ(fx.n[0], ROUNDS * QUIET_TICKS);
}

/// Does what `fx.n[0]` says, which is mostly nothing.
static void act_when_told(weft_ctx *ctx, const weft_view *view) {
    CHECK(weft_ctx_user(ctx) == &fx && weft_view_ordinal(view) == 0);
    if (fx.n[0] == 1) {
        const weft_entity pending = WEFT_CMD_SPAWN(ctx, INT(fx.c, 1));
        observe(pending);
        WEFT_EMIT(ctx, fx.hits, (int64_t){1});
    }
    if (fx.n[0] == 2) CHECK_OK(weft_ctx_pass(ctx, &(weft_pass_desc){.each = each_nothing}));
    if (fx.n[0] == 3) (void)WEFT_WRITE(view, int64_t, 0);
}

static void count_hits(weft_ctx *ctx) {
    fx.n[1] += (int64_t)weft_ctx_events(ctx, fx.hits, sizeof(int64_t)).count;
}

SCENARIO(kept_view, a_call_may_record_nest_and_fail) {
    populate(2, ALPHA_ONLY);
    SPAWN(INT(fx.b, 0)), SPAWN(INT(fx.c, 0));
    ADD(.name = "before", .query = {weft_writes(fx.b)}, .each = increment, .parallel = true);
    ADD(.name = "acts", .query = {weft_reads(fx.a)}, .access = {weft_emits(fx.hits)},
        .each = act_when_told, .user = &fx);
    add_counter();
    ADD(.name = "listens", .run = count_hits, .access = {weft_consumes(fx.hits)});
    for (int round = 0; round < 3 * ROUNDS; round++) {
        tick_and_check(fx.e, 2);
        const int act = 1 + round % 3;
        fx.n[0] = act;
        CHECK_EQ(try_tick(), act == 3 ? WEFT_ERR_ACCESS : WEFT_OK);
        if (act == 3) CHECK_REPORTED(WEFT_ERR_ACCESS, "acts|Alpha");
        CHECK_EQ(report_of("acts")->rows, act == 2 ? 4 : 2);
        CHECK_EQ(last_tick()->commands_applied, act == 1);
        fx.n[0] = 0;
    }
    CHECK_EQ(fx.n[1], ROUNDS);
    CHECK_EQ(sum_of(fx.b), 3 * ROUNDS * (QUIET_TICKS + 1));
}
