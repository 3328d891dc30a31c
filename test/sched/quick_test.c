// A tiny system's turn takes a short way in untimed ticks, which must leave the same report.
#include "test/support/fixture.h"

static void despawn_again(weft_ctx *ctx, weft_entity entity) {
    weft_cmd_despawn(ctx, entity);
}

static void despawn_rows(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) weft_cmd_despawn(ctx, weft_view_entity(view, i));
}

SCENARIO(quick, commands_that_hooks_dropped_are_counted_for_one_tick) {
    ADD(.name = "runs", .query = {weft_required(fx.a)}, .run = run_nothing,
        .on_exit = despawn_again);
    ADD(.name = "skips", .query = {weft_required(fx.a)}, .run = run_nothing,
        .on_exit = despawn_again, .should_run = gate_is_open,
        .access = {weft_reads_resource(fx.score)});
    ADD(.name = "reaps", .query = {weft_required(fx.a)}, .each = despawn_rows);
    for (int tick = 0; tick < 50; tick++) {
        SPAWN(INT(fx.a, tick));
        TICK(1);
        CHECK_EQ(report_of("runs")->commands_dropped, 1);
        CHECK_EQ(report_of("skips")->commands_dropped, 1);
    }
}

// A system's turns are quick only while it is cheap and the tick is untimed, so each test below
// repeats its misuse many times, with well-behaved ticks in between.
enum { ROUNDS = 20, QUIET_TICKS = 20 };

/// What a system does with resources, and what the test tells it to do wrong.
typedef struct resource_user {
    weft_resource own, other;
    bool misbehaves;
} resource_user;

static resource_user user_of(const char *resource) {
    return (resource_user){.own = weft_resource_register_plain(fx.world, resource, 8, 0)};
}

static int64_t value_in(weft_resource resource) {
    return *WEFT_EDIT_RESOURCE(fx.world, int64_t, resource);
}

static void count_turn(weft_ctx *ctx) {
    const resource_user *const user = weft_ctx_user(ctx);
    ++*WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, user->misbehaves ? user->other : user->own);
}

static bool look_and_decline(weft_ctx *ctx) {
    const resource_user *const user = weft_ctx_user(ctx);
    if (user->misbehaves) ++*WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, user->other);
    return *WEFT_CTX_RESOURCE(ctx, int64_t, user->own) < 0;
}

static void check_misuse_fails(resource_user *user, const char *system, const char *names) {
    for (int round = 0; round < ROUNDS; round++) {
        TICK(QUIET_TICKS);
        user->misbehaves = true;
        CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
        CHECK_REPORTED(WEFT_ERR_ACCESS, names);
        CHECK_EQ(report_of(system)->outcome, WEFT_FAILED);
        CHECK_EQ(last_tick()->systems_failed, 1);
        user->misbehaves = false;
    }
}

SCENARIO(quick, a_system_gets_only_its_own_resources) {
    resource_user first = user_of("First"), second = user_of("Second"), third = user_of("Third");
    second.other = first.own;
    ADD(.name = "one", .run = count_turn, .user = &first,
        .access = {weft_writes_resource(first.own)});
    ADD(.name = "two", .run = count_turn, .user = &second,
        .access = {weft_writes_resource(second.own)});
    ADD(.name = "three", .run = count_turn, .user = &third,
        .access = {weft_writes_resource(third.own)});
    check_misuse_fails(&second, "two", "two|First");
    CHECK_EQ(value_in(first.own), ROUNDS * (QUIET_TICKS + 1));
    CHECK_EQ(value_in(second.own), ROUNDS * QUIET_TICKS);
    CHECK_EQ(value_in(third.own), ROUNDS * (QUIET_TICKS + 1));
}

SCENARIO(quick, should_run_can_edit_no_resource) {
    resource_user first = user_of("First"), second = user_of("Second");
    ADD(.name = "one", .run = count_turn, .user = &first,
        .access = {weft_writes_resource(first.own)});
    ADD(.name = "two", .run = count_turn, .should_run = look_and_decline, .user = &second,
        .access = {weft_writes_resource(second.own)});
    second.other = second.own;
    check_misuse_fails(&second, "two", "two|should_run");
    second.other = first.own;
    check_misuse_fails(&second, "two", "two|First");
    CHECK_EQ(value_in(first.own), 2 * ROUNDS * (QUIET_TICKS + 1));
    CHECK_EQ(value_in(second.own), 0);
}
