// Events that the workers copy into their queue are those of linear mode, also when it overflows.
#include "test/support/fixture.h"

enum { EACH = 40, BOUND = MANY * EACH * 3 / 2 };

static weft_queue queue;

static void emit_many(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        for (int64_t n = 0; n < EACH; n++)
            WEFT_EMIT(ctx, queue,
                      (int64_t){((int64_t)weft_ctx_tick(ctx) * MANY + alpha[i]) * EACH + n});
    }
}

static void expect_in_order(weft_ctx *ctx) {
    const weft_events events = weft_ctx_events(ctx, queue, sizeof(int64_t));
    fx.n[0] += (int64_t)events.lost;
    fx.n[1] += (int64_t)events.lost;
    for (size_t i = 0; i < events.count; i++)
        CHECK_EQ(((const int64_t *)events.values)[i], fx.n[0]++);
}

static void run_with_reader_in(int32_t stage) {
    queue = weft_queue_register(fx.world,
                                &(weft_queue_desc){"Many", sizeof(int64_t), .capacity = BOUND});
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "emit", .query = {weft_reads(fx.a)}, .access = {weft_emits(queue)},
        .each = emit_many, .parallel = true);
    const weft_system reader = ADD(.name = "read", .stage = stage, .access = {weft_consumes(queue)},
                                   .run = expect_in_order);
    TICK(1);
    CHECK_OK(weft_sched_set_enabled(fx.sched, reader, false));
    TICK(1);
    CHECK_OK(weft_sched_set_enabled(fx.sched, reader, true));
    TICK(1);
    CHECK_EQ(fx.n[0], 3 * MANY * EACH);
    CHECK_EQ(fx.n[1], 2 * MANY * EACH - BOUND);
}

SCENARIO(merge, before_the_turn_of_a_queues_one_reader) {
    run_with_reader_in(0);
}

SCENARIO(merge, at_the_end_of_a_stage) {
    run_with_reader_in(1);
}
