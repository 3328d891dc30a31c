// What runs at the same time, and what never does. Overlap is shown by meeting, not by timing.
#include "test/support/fixture.h"

#include <pthread.h>
#include <unistd.h>

enum { ARRIVED, INSIDE, RUNS, RELEASED };

// Returns only when `count` calls are here at once; serves any number of rounds.
static void meet(int64_t count) {
    const int64_t round = fx.n[ARRIVED]++ / count;
    CHECK(await_count(&fx.n[ARRIVED], (round + 1) * count));
}

static void meet_three(weft_ctx *ctx) {
    (void)ctx;
    meet(3);
}

static void meet_in_view(weft_ctx *ctx, const weft_view *view) {
    increment(ctx, view);
    meet(3);
}

static void add_three_that_meet(void) {
    populate(1, fx.red), populate(1, fx.blue);
    ADD(.name = "reds", .query = {weft_writes(fx.a), weft_required(fx.red)}, .each = meet_in_view);
    ADD(.name = "blues", .query = {weft_writes(fx.a), weft_required(fx.blue)},
        .each = meet_in_view);
    ADD(.name = "tally", .access = {weft_writes_resource(fx.score)}, .run = meet_three);
}

POOL_TEST(overlap, systems_of_one_batch_run_at_once, 3) {
    add_three_that_meet();
    TICK(5);
    CHECK_EQ(fx.n[ARRIVED], 15);
}

Test(overlap, work_of_unknown_cost_counts_as_large) {
    fixture_open(&(fixture_desc){.workers = 3, .default_spread = true});
    add_three_that_meet();
    TICK(1);
    CHECK_EQ(fx.n[ARRIVED], 3);
    fixture_close();
}

POOL_TEST(overlap, a_grain_spreads_one_chunk_over_the_workers, 3) {
    populate(3, ALPHA_ONLY);
    ADD(.name = "costly", .query = {weft_writes(fx.a)}, .each = meet_in_view, .parallel = true,
        .grain = 1);
    TICK(3);
    CHECK_EQ(fx.n[ARRIVED], 9);
}

static void meet_in_range(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)begin, (void)end, (void)arg;
    meet_three(ctx);
}

static void fork_three(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_for(ctx, 3, 1, meet_in_range, NULL));
}

POOL_TEST(overlap, nested_work_spreads_from_ordinary_and_exclusive_systems, 3) {
    ADD(.name = "ordinary", .access = {weft_no_access()}, .run = fork_three);
    ADD(.name = "exclusive", .exclusive = true, .run = fork_three);
    TICK(2);
    CHECK_EQ(fx.n[ARRIVED], 12);
}

// Lingers, so that anything wrongly allowed to start has time to.
static void be_alone(weft_ctx *ctx) {
    (void)ctx;
    CHECK_EQ(fx.n[INSIDE]++, 0);
    usleep(200);
    CHECK_EQ(--fx.n[INSIDE], 0);
    fx.n[RUNS]++;
}

static void be_alone_in_view(weft_ctx *ctx, const weft_view *view) {
    (void)view;
    be_alone(ctx);
}

SCENARIO(overlap, conflicting_systems_never_do) {
    populate(1, ALPHA_ONLY);
    ADD(.name = "write", .query = {weft_writes(fx.a)}, .each = be_alone_in_view);
    ADD(.name = "read", .query = {weft_reads(fx.a)}, .each = be_alone_in_view, .parallel = true);
    ADD(.name = "by id", .access = {weft_writes(fx.a), weft_reads_resource(fx.score)},
        .run = be_alone);
    ADD(.name = "tally", .access = {weft_writes_resource(fx.score)}, .run = be_alone);
    ADD(.name = "ordered", .access = {weft_no_access()}, .after = {"tally"}, .run = be_alone);
    ADD(.name = "staged", .access = {weft_no_access()}, .stage = 1, .run = be_alone);
    TICK(5);
    CHECK_EQ(fx.n[RUNS], 30);
}

SCENARIO(overlap, exclusive_phases_never_do) {
    ADD(.name = "idle 1", .access = {weft_no_access()}, .run = be_alone);
    ADD(.name = "exclusive", .exclusive = true, .run = be_alone);
    ADD(.name = "idle 2", .access = {weft_no_access()}, .run = be_alone);
    ADD(.name = "structural", .access = {weft_spawns()}, .run = be_alone);
    ADD(.name = "unknown", .run = be_alone);
    ADD(.name = "idle 3", .access = {weft_no_access()}, .run = be_alone);
    TICK(5);
    CHECK_EQ(fx.n[RUNS], 30);
    CHECK(report_of("structural")->alone && report_of("unknown")->alone &&
          !report_of("idle 2")->alone);
}

SCENARIO(overlap, views_of_a_serial_system_never_do) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "serial", .query = {weft_reads(fx.a)}, .each = be_alone_in_view);
    TICK(1);
    CHECK(fx.n[RUNS] > 4);
}

static void summon(weft_ctx *ctx) {
    CHECK(WEFT_SPAWN(weft_ctx_world(ctx), INT(fx.b, 0)));
}

POOL_TEST(overlap, the_fallback_runs_one_system_at_a_time_but_spreads_each, 3) {
    populate(3, ALPHA_ONLY);
    ADD(.name = "summon", .exclusive = true, .run = summon);
    ADD(.name = "newly matched", .query = {weft_reads(fx.b)}, .each = be_alone_in_view);
    ADD(.name = "idle 1", .access = {weft_no_access()}, .run = be_alone);
    ADD(.name = "idle 2", .access = {weft_no_access()}, .run = be_alone);
    ADD(.name = "costly", .query = {weft_writes(fx.a)}, .each = meet_in_view, .parallel = true,
        .grain = 1);
    TICK(1);
    CHECK(last_tick()->fell_back);
    CHECK_CONTAINS(last_tick()->fallback_reason, "Beta");
    CHECK_EQ(fx.n[RUNS], 3);
    CHECK_EQ(fx.n[ARRIVED], 3);
}

static void wait_for_release(weft_ctx *ctx) {
    fx.n[INSIDE]++;
    CHECK(await_count(&fx.n[RELEASED], (int64_t)weft_ctx_tick(ctx) + 1));
}

static void release(weft_ctx *ctx) {
    CHECK(await_count(&fx.n[INSIDE], (int64_t)weft_ctx_tick(ctx) + 1));
    fx.n[RELEASED]++;
}

POOL_TEST(overlap, a_successor_starts_while_an_unrelated_earlier_batch_still_runs, 2) {
    ADD(.name = "slow", .access = {weft_writes(fx.a)}, .run = wait_for_release);
    ADD(.name = "quick", .access = {weft_writes(fx.b)}, .run = run_nothing);
    ADD(.name = "successor", .access = {weft_reads(fx.b)}, .run = release);
    CHECK_EQ(batch_of("slow"), 0);
    CHECK_EQ(batch_of("successor"), 1);
    TICK(5);
    CHECK_EQ(fx.n[RELEASED], 5);
}

static void *intrude(void *other_sched) {
    CHECK(await_count(&fx.n[INSIDE], 1));
    CHECK_EQ(weft_set(fx.world, fx.e[0], INT(fx.a, 9)), WEFT_ERR_BUSY);
    CHECK(!SPAWN(INT(fx.a, 9)));
    CHECK(!WEFT_GET(fx.world, fx.e[0], int64_t, fx.a));
    CHECK_EQ(weft_sched_tick(fx.sched, 1), WEFT_ERR_BUSY);
    CHECK_EQ(weft_sched_tick(other_sched, 1), WEFT_ERR_BUSY);
    fx.n[RELEASED]++;
    return NULL;
}

static void tick_with_an_intruder(bool exclusive) {
    populate(1, ALPHA_ONLY);
    weft_sched *other = weft_sched_create(fx.world, &(weft_sched_desc){.name = "other"});
    ADD(.name = "hold", .access = {weft_no_access()}, .exclusive = exclusive,
        .run = wait_for_release);
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, intrude, other), 0);
    TICK(1);
    pthread_join(thread, NULL);
    CHECK_EQ(fx.log.count, 5);
    CHECK_REPORTED(WEFT_ERR_BUSY, "tick");
    CHECK_EQ(sum_of(fx.a), 0);
    weft_sched_destroy(other);
}

SCENARIO(overlap, an_outside_thread_cannot_touch_a_ticking_world) {
    tick_with_an_intruder(false);
}

SCENARIO(overlap, an_outside_thread_cannot_join_an_exclusive_phase) {
    tick_with_an_intruder(true);
}

static void note_thread(weft_ctx *ctx, const weft_view *view) {
    const pthread_t *ticker = weft_ctx_user(ctx);
    increment(ctx, view);
    if (!pthread_equal(pthread_self(), *ticker)) fx.n[INSIDE]++;
}

WORLD_TEST(overlap, linear_mode_stays_on_the_calling_thread) {
    pthread_t self = pthread_self();
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "count", .query = {weft_writes(fx.a)}, .each = note_thread, .parallel = true,
        .user = &self);
    TICK(3);
    CHECK_EQ(report_of("count")->rows, MANY);
    CHECK_EQ(fx.n[INSIDE], 0);
}
