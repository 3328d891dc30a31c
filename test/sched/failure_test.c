// What a failed system keeps, loses and takes with it.
#include "test/support/fixture.h"

#include <stdio.h>

#include <pthread.h>

#define NOTHING .access = {weft_no_access()}

static void fail_with_user_text(weft_ctx *ctx) {
    weft_ctx_fail(ctx, weft_ctx_user(ctx));
}

static void work_then_fail_in_the_first_tick(weft_ctx *ctx, const weft_view *view) {
    int64_t *alpha = WEFT_WRITE(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        weft_cmd_add(ctx, weft_view_entity(view, i), fx.red);
        WEFT_EMIT(ctx, fx.hits, alpha[i]);
        if (alpha[i]++ % 100 != 50 || weft_ctx_tick(ctx) > 0) continue;
        char message[32];
        snprintf(message, sizeof message, "row %d is 100%%s bad", (int)alpha[i] - 1);
        weft_ctx_fail(ctx, message);
    }
}

static void count_hits(weft_ctx *ctx) {
    fx.n[0] += (int64_t)weft_ctx_events(ctx, fx.hits, sizeof(int64_t)).count;
}

SCENARIO(failure, keeps_direct_writes_and_drops_commands_and_events) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "flaky", .query = {weft_writes(fx.a)}, .access = {weft_emits(fx.hits)},
        .each = work_then_fail_in_the_first_tick, .parallel = true);
    ADD(.name = "listen", .access = {weft_receives(fx.hits)}, .run = count_hits);
    CHECK_EQ(try_tick(), WEFT_ERR_FAILED);
    CHECK_REPORTED(WEFT_ERR_FAILED, "flaky|row 50 is 100%s bad");
    CHECK_EQ(sum_of(fx.a), MANY * (MANY + 1) / 2);
    CHECK_EQ(count_of(weft_required(fx.red)), 0);
    CHECK_EQ(fx.n[0], 0);
    CHECK_EQ(report_of("listen")->outcome, WEFT_RAN);
    TICK(1);
    CHECK_EQ(count_of(weft_required(fx.red)), MANY);
    CHECK_EQ(fx.n[0], MANY);
}

SCENARIO(failure, skips_only_the_systems_ordered_after_it) {
    ADD(.name = "broken", .run = fail_with_user_text, .user = "oops", .access = {weft_writes(fx.a)},
        .before = {"child"});
    ADD(.name = "child", .run = run_nothing, NOTHING);
    ADD(.name = "grandchild", .run = run_nothing, NOTHING, .after = {"child"}, .stage = 1);
    ADD(.name = "rival", .run = run_nothing, .access = {weft_writes(fx.a)});
    ADD(.name = "later", .run = run_nothing, .exclusive = true, .stage = 2);
    CHECK_REFUSED(try_tick(), WEFT_ERR_FAILED, "broken|oops");
    CHECK_EQ(report_of("broken")->outcome, WEFT_FAILED);
    CHECK_EQ(report_of("child")->outcome, WEFT_SKIPPED_AFTER_FAILURE);
    CHECK_EQ(report_of("grandchild")->outcome, WEFT_SKIPPED_AFTER_FAILURE);
    CHECK_EQ(last_tick()->status, WEFT_ERR_FAILED);
    CHECK_EQ(last_tick()->systems_run, 3);
    CHECK_EQ(last_tick()->systems_skipped, 2);
    CHECK_EQ(last_tick()->systems_failed, 1);
}

static void fail_at_once(weft_ctx *ctx) {
    weft_ctx_fail(ctx, "at once");
    fx.n[0]++;
}

static void violate_last(weft_ctx *ctx) {
    if (fx.workers > 1) CHECK(await_count(&fx.n[0], 1));
    weft_ctx_alive(ctx, 1);
}

SCENARIO(failure, the_first_in_plan_order_is_returned_whichever_happened_first) {
    ADD(.name = "slow", .run = violate_last, NOTHING);
    ADD(.name = "quick", .run = fail_at_once, NOTHING);
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_EQ(fx.log.count, 2);
    CHECK_CONTAINS(fx.log.messages[1], "quick");
    CHECK_REPORTED(WEFT_ERR_ACCESS, "slow");
}

static void trace_report(void *user, weft_status status, const char *message) {
    (void)message;
    CHECK(pthread_equal(pthread_self(), *(const pthread_t *)user));
    trace("%s", weft_status_name(status));
}

static void fail_then_finish(void) {
    ADD(.name = "one", .run = fail_with_user_text, .user = "one", NOTHING);
    ADD(.name = "two", .run = fail_with_user_text, .user = "two", NOTHING);
    ADD(.name = "end", .run = trace_user, .user = "end", .stage = WEFT_STAGE_LAST);
    CHECK_EQ(try_tick(), WEFT_ERR_FAILED);
    CHECK_TRACE("end failed failed");
}

Test(failure, diagnostics_arrive_at_the_end_on_the_ticking_thread) {
    pthread_t self = pthread_self();
    fixture_compare(&(fixture_desc){.world.diagnostics = {trace_report, &self}}, fail_then_finish);
}

SCENARIO(failure, consumes_its_changes_and_events) {
    populate(3, ALPHA_ONLY);
    ADD(.name = "doomed", .query = {weft_reads(fx.a)}, .changed = {fx.a},
        .access = {weft_consumes(fx.hits)}, .run = fail_with_user_text, .user = "oops");
    CHECK_OK(weft_emit(fx.world, fx.hits, &(int64_t){1}, 8));
    CHECK_EQ(try_tick(), WEFT_ERR_FAILED);
    CHECK_REPORTED(WEFT_ERR_FAILED, "doomed");
    TICK(1);
    CHECK_EQ(report_of("doomed")->outcome, WEFT_SKIPPED_UNCHANGED);
}

static void fail_from_seven(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)end, (void)arg;
    fx.n[0]++;
    WEFT_CMD_SPAWN(ctx, INT(fx.a, 0));
    if (begin >= 7) weft_ctx_fail(ctx, begin == 7 ? "seventh" : "later");
}

static void fork_failures(weft_ctx *ctx) {
    CHECK_EQ(weft_ctx_for(ctx, 40, 1, fail_from_seven, NULL), WEFT_ERR_FAILED);
}

SCENARIO(failure, in_nested_work_fails_its_system_with_the_first_range) {
    ADD(.name = "parent", .run = fork_failures, NOTHING);
    CHECK_REFUSED(try_tick(), WEFT_ERR_FAILED, "parent|seventh");
    CHECK_EQ(fx.n[0], 40);
}

WORLD_TEST(failure, in_on_init_keeps_the_system_out) {
    populate(1, ALPHA_ONLY);
    CHECK_FAILS(!TRY_ADD(.name = "stillborn", .query = {weft_reads(fx.a)}, .each = each_nothing,
                         .user = "no licence", .on_init = fail_with_user_text,
                         .on_enter = trace_enter, .on_shutdown = trace_user)
                     .id,
                WEFT_ERR_FAILED, "stillborn|no licence");
    CHECK_TRACE("");
    ADD(.name = "stillborn", .run = run_nothing);
}
