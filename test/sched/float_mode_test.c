// A tick runs in the floating-point mode of the thread that began it, on every thread.

#include "test/support/fixture.h"

#include <fenv.h>
#include <pthread.h>

// 1/3 lies between two floats, and the nearer is the upper.
static bool rounds_down(void) {
    volatile float one = 1, three = 3;
    return one / three < 0x1.555556p-2F;
}

static void note_rounding(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    int64_t *alpha = WEFT_WRITE(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) alpha[i] = rounds_down();
    // Holds the first view until another worker has had one.
    if (++fx.n[0] == 1 && fx.workers > 1 && fx.n[1]) CHECK(await_count(&fx.n[0], 2));
}

POOL_TEST(float_mode, workers_follow_the_ticking_thread_from_tick_to_tick, 4) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "round", .query = {weft_writes(fx.a)}, .each = note_rounding, .parallel = true);
    fx.n[1] = true;
    for (int tick = 0; tick < 4; tick++) {
        fx.n[0] = 0;
        fesetround(tick % 2 ? FE_TONEAREST : FE_DOWNWARD);
        TICK(1);
        CHECK_EQ(sum_of(fx.a), tick % 2 ? 0 : MANY);
    }
}

static void *call_rounding_to_nearest(void *function) {
    fesetround(FE_TONEAREST);
    (*(void (**)(void))function)();
    CHECK(!rounds_down() && fegetround() == FE_TONEAREST);
    return NULL;
}

static void on_another_thread(void (*function)(void)) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, call_rounding_to_nearest, (void *)&function));
    CHECK(!pthread_join(thread, NULL));
}

static void run_whole(void) {
    CHECK_OK(weft_node_run(fx.sched, 0));
}

static void run_in_parts(void) {
    size_t parts = 0;
    CHECK_OK(weft_node_open(fx.sched, 0, &parts));
    CHECK_OK(weft_node_run_parts(fx.sched, 0, 0, parts));
    CHECK_OK(weft_node_close(fx.sched, 0));
}

static void run_the_stage(void) {
    CHECK_OK(weft_sched_run_stage(fx.sched, 0));
}

static void check_host_thread(void (*function)(void)) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "round", .query = {weft_writes(fx.a)}, .each = note_rounding, .parallel = true);
    fesetround(FE_DOWNWARD);
    const weft_segment *segment = NULL;
    CHECK_OK(weft_sched_begin(fx.sched, 1));
    CHECK_OK(weft_sched_next_segment(fx.sched, &segment));
    on_another_thread(function);
    CHECK_OK(weft_sched_end(fx.sched));
    fesetround(FE_TONEAREST);
    CHECK_EQ(sum_of(fx.a), MANY);
}

SCENARIO(float_mode, a_host_thread_takes_it_for_a_node_and_gets_its_own_back) {
    check_host_thread(run_whole);
}

SCENARIO(float_mode, a_host_thread_takes_it_for_parts) {
    check_host_thread(run_in_parts);
}

SCENARIO(float_mode, a_thread_that_goes_on_with_the_tick_takes_it) {
    check_host_thread(run_the_stage);
}
