// What reports, traces and plans say is whole.

#include "test/support/fixture.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

// A sleep is never shorter than asked, so these bounds hold on any machine.
enum { NAP_NS = 2000000 };

static void nap(weft_ctx *ctx) {
    (void)ctx;
    struct timespec left = {.tv_nsec = NAP_NS};
    while (thrd_sleep(&left, &left)) {
    }
}

WORLD_TEST(report, a_system_that_runs_rarely_is_timed) {
    ADD(.name = "often", .run = run_nothing, .access = {weft_no_access()});
    ADD(.name = "rare", .run = nap, .every = 64, .offset = 37, .access = {weft_no_access()});
    for (int tick = 0; tick < 256; tick++) {
        CHECK_OK(weft_sched_tick(fx.sched, 1));
        if (tick % 64 == 37) CHECK(report_of("rare")->work_ns >= NAP_NS);
    }
}

static void *allocate_slowly(void *user, size_t size, size_t alignment) {
    if (fx.n[0]) nap(NULL);
    return test_allocator_hooks(user).allocate(user, size, alignment);
}

static void send_and_slow_down(weft_ctx *ctx) {
    WEFT_EMIT(ctx, fx.hits, (int64_t){1});
    fx.n[0] = true;
}

static void speed_up(weft_ctx *ctx) {
    (void)ctx;
    fx.n[0] = false;
}

// The queue's first array is allocated by the merge, just before its reader runs.
Test(report, the_merge_of_events_counts_as_serial_work) {
    weft_allocator slow = test_allocator_hooks(&fx.memory);
    slow.allocate = allocate_slowly;
    fixture_open(&(fixture_desc){.world.allocator = slow, .sched.time_all = true});
    ADD(.name = "send", .run = send_and_slow_down, .access = {weft_emits(fx.hits)});
    ADD(.name = "receive", .run = speed_up, .access = {weft_consumes(fx.hits)});
    TICK(1);
    CHECK(last_tick()->serial_ns >= NAP_NS && last_tick()->work_ns >= NAP_NS);
    fixture_close();
}

static uint64_t trace_chain(void *user, const weft_zone *zone) {
    (void)user;
    if (zone->kind == WEFT_ZONE_SYSTEM) trace("%s", zone->name);
    return 0;
}

static void end_zone(void *user, uint64_t token) {
    (void)user, (void)token;
}

Test(report, a_chains_zone_names_its_systems) {
    fixture_open(&(fixture_desc){.workers = 1, .sched.profiler = {trace_chain, end_zone, NULL}});
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "one", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "two", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    TICK(1);
    CHECK_TRACE("one + two");
    fixture_close();
}

static bool is_utf8(const char *text) {
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    return mbstowcs(NULL, text, 0) != (size_t)-1;
}

/// So many ASCII letters, and then three-byte characters.
static const char *wide_name(int letters, int characters) {
    static char name[2048];
    int length = snprintf(name, sizeof name, "%.*s", letters, "abc");
    while (characters--) length += snprintf(name + length, sizeof name - (size_t)length, "\u754c");
    return name;
}

static void spawn_anew(weft_ctx *ctx) {
    (void)ctx;
    SPAWN(INT(fx.a, 0), weft_zeroed(fx.c), weft_zeroed(fx.d));
}

static void check_report(void *user, weft_status status, const char *message) {
    (void)user, (void)status;
    CHECK(is_utf8(message));
    fx.n[0]++;
}

static void fail_at_length(weft_ctx *ctx) {
    char message[6001] = "";
    for (int i = 0; i < 2000; i++) memcpy(message + 3 * i, "\u754c", 4);
    weft_ctx_fail(ctx, message);
}

Test(report, no_name_is_cut_inside_a_character) {
    for (int letters = 0; letters < 3; letters++) {
        fixture_open(&(fixture_desc){.workers = 1, .world.diagnostics = {check_report, NULL}});
        fx.c = weft_component_register_plain(fx.world, wide_name(letters, 50), 0, 0);
        fx.d = weft_component_register_plain(fx.world, wide_name(letters, 200), 0, 0);
        ADD(.name = wide_name(letters, 100), .run = spawn_anew, .exclusive = true);
        ADD(.name = wide_name(letters, 101), .query = {weft_writes(fx.a)}, .each = increment);
        ADD(.name = wide_name(letters, 102), .query = {weft_writes(fx.a)}, .each = increment);
        ADD(.name = wide_name(letters, 1), .run = fail_at_length, .access = {weft_no_access()});
        CHECK_EQ(try_tick(), WEFT_ERR_FAILED);
        CHECK(last_tick()->fell_back && is_utf8(last_tick()->fallback_reason));
        CHECK(is_utf8(plan_text(WEFT_PLAN_DOT)));
        CHECK_CONTAINS(plan_text(WEFT_PLAN_DOT), ", ...]");
        CHECK(!weft_tag_named(fx.world, wide_name(letters, 400)).id);
        CHECK_EQ(fx.n[0], 2);
        fixture_close();
    }
}
