// Misuse in a tick is counted and told, without a flood of messages.

#include "test/support/fixture.h"

static void get_from_the_world(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) CHECK(!WEFT_GET(fx.world, weft_view_entity(view, i), int64_t, fx.a));
}

SCENARIO(misuse, calls_on_a_ticking_world_are_counted_and_few_are_reported) {
    populate(MANY, ALPHA_ONLY);
    const weft_system system = ADD(.name = "stray", .query = {weft_reads(fx.a)},
                                   .each = get_from_the_world, .parallel = true);
    for (int tick = 0; tick < 2; tick++) {
        CHECK_OK(try_tick());
        CHECK_EQ(last_tick()->calls_refused, MANY);
        CHECK_EQ(fx.log.count, 31);
        CHECK_CONTAINS(fx.log.messages[30], "300 calls on the world were refused");
        CHECK_REPORTED(WEFT_ERR_BUSY, "weft_get");
    }
    CHECK_OK(weft_sched_remove(fx.sched, system));
    TICK(1);
    CHECK_EQ(last_tick()->calls_refused, 0);
}

static void enable_what_is_absent(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) weft_cmd_enable(ctx, weft_view_entity(view, i), fx.b);
}

SCENARIO(misuse, a_tick_reports_a_thousand_failures_and_counts_the_rest) {
    ADD(.name = "enable", .query = {weft_reads(fx.a)}, .each = enable_what_is_absent,
        .parallel = true);
    for (size_t more = 1000, wanted = 1000; more; more /= 20, wanted = 1001) {
        populate(more, ALPHA_ONLY);
        CHECK_EQ(try_tick(), WEFT_ERR_ABSENT);
        CHECK_EQ(fx.log.count, wanted);
        CHECK_REPORTED(WEFT_ERR_ABSENT, "enable|Beta");
    }
}

#define RELOAD(...)                                                                                \
    weft_sched_reload(fx.sched, &(weft_system_desc){.name = "s", .each = increment, __VA_ARGS__})

SCENARIO(misuse, a_reload_may_repeat_the_query_but_not_give_another) {
    populate(1, fx.b);
    ADD(.name = "s", .query = {weft_writes(fx.a)}, .changed = {fx.a}, .each = each_nothing);
    CHECK_REFUSED(RELOAD(.query = {weft_writes(fx.b)}), WEFT_ERR_INVALID, "\"s\"|.query");
    CHECK_REFUSED(RELOAD(.query = {weft_reads(fx.a)}), WEFT_ERR_INVALID, ".query");
    CHECK_REFUSED(RELOAD(.query = {weft_writes(fx.a), weft_reads(fx.b)}), WEFT_ERR_INVALID,
                  ".query");
    CHECK_REFUSED(RELOAD(.changed = {fx.b}), WEFT_ERR_INVALID, ".changed");
    CHECK_OK(RELOAD(.query = {weft_writes(fx.a)}, .changed = {fx.a}));
    CHECK_OK(RELOAD(.user = NULL));
    TICK(1);
    CHECK_EQ(sum_of(fx.a), 1);
}

typedef struct Large {
    char bytes[100000];
} Large;

static void use_what_is_refused(weft_ctx *ctx, const weft_view *view) {
    (void)weft_ctx_world(ctx);
    test_allocator_refuse(&fx.memory, 0, SIZE_MAX);
    Large *const buffers[] = {WEFT_CTX_EDIT_RESOURCE(ctx, Large, fx.score),
                              WEFT_EDIT_LOCALS(ctx, Large), WEFT_WRITE(view, Large, 0),
                              WEFT_PARTIAL(view, Large)};
    for (size_t i = 0; i < 4; i++) CHECK(buffers[i] && buffers[i]->bytes[sizeof(Large) - 1]++ == 0);
    test_allocator_refuse(&fx.memory, 0, 0);
}

WORLD_TEST(misuse, a_refused_call_gets_a_buffer_when_the_allocator_has_none) {
    populate(1, ALPHA_ONLY);
    ADD(.name = "greedy", .query = {weft_reads(fx.a)}, .each = use_what_is_refused);
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "greedy");
}
