// weft_ctx_random() for known seeds, ticks, system names, keys and draws.
#include "test/pinned/pinned.h"

static void draw(weft_ctx *ctx) {
    uint64_t *const numbers = weft_ctx_user(ctx);
    numbers[0] = weft_ctx_random(ctx, 0, 0);
    numbers[1] = weft_ctx_random(ctx, 0x300000007, 0);
    numbers[2] = weft_ctx_random(ctx, 0x300000007, UINT32_MAX);
}

SCENARIO_WITH(random, numbers, .world.seed = 0x123456789abcdef) {
    uint64_t first[3], second[3];
    ADD(.name = "first", .run = draw, .user = first, .access = {weft_no_access()});
    ADD(.name = "second", .run = draw, .user = second, .access = {weft_no_access()});
    TICK(1);
    CHECK_PINNED(first[0], 0xefdabf45cb39253b);
    CHECK_PINNED(first[1], 0x23c30ededd302bbc);
    CHECK_PINNED(first[2], 0x84005929a4621982);
    CHECK_PINNED(second[0], 0x2a5fe133807ef09c);
    TICK(99);
    CHECK_PINNED(first[0], 0xeeb4099e5ff2e70a);
    CHECK_PINNED(second[2], 0xf421f9d1636af43f);
}
