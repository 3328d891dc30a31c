// Loading the locals of a system that has changed.
#include "test/snapshot/support.h"

static void count_ticks(weft_ctx *ctx) {
    fx.n[0] = ++*WEFT_EDIT_LOCALS(ctx, int32_t);
}

static void count_more_ticks(weft_ctx *ctx) {
    fx.n[0] = ++*WEFT_EDIT_LOCALS(ctx, int64_t);
}

WORLD_TEST(locals, a_load_reports_those_that_it_drops_and_a_strict_one_refuses) {
    weft_system system = ADD(.name = "timers", .run = run_nothing);
    weft_buffer none = bytes_of(fx.world);
    CHECK_OK(weft_sched_remove(fx.sched, system));
    system = ADD(.name = "timers", .run = count_ticks, .locals_size = sizeof(int32_t));
    TICK(5);
    weft_buffer small = bytes_of(fx.world);
    CHECK_OK(weft_sched_remove(fx.sched, system));
    ADD(.name = "timers", .run = count_more_ticks, .locals_size = sizeof(int64_t));
    TICK(2);
    const weft_load_desc strict = {.bytes = small.bytes, .size = small.size, .strict = true};
    CHECK_REFUSED(weft_world_load(fx.world, &strict), WEFT_ERR_SIZE, "timers|locals");
    TICK(1);
    CHECK_EQ(fx.n[0], 3);
    CHECK_OK(load_bytes(fx.world, small));
    CHECK_REPORTED(WEFT_ERR_SIZE, "timers|dropped");
    TICK(1);
    CHECK_EQ(fx.n[0], 1);
    CHECK_OK(weft_world_load(
        fx.world, &(weft_load_desc){.bytes = none.bytes, .size = none.size, .strict = true}));
    weft_buffer_free(&none);
    weft_buffer_free(&small);
}
