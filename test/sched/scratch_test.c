// Scratch memory shares a tape with commands and events, and must outlast their tidying.
#include "test/support/fixture.h"

#include <string.h>

enum { LONGEST_SCRATCH = 256, FILL = 0x5a };

static void emit_once(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)begin, (void)end, (void)arg;
    WEFT_EMIT(ctx, fx.hits, (int64_t){1});
}

static unsigned char *kept;

static void keep_scratch(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_for(ctx, 1, 1, emit_once, NULL));
    kept = memset(weft_ctx_scratch(ctx, (size_t)fx.n[0]), FILL, (size_t)fx.n[0]);
}

static void take_more_scratch(weft_ctx *ctx) {
    memset(weft_ctx_scratch(ctx, LONGEST_SCRATCH), 0, LONGEST_SCRATCH);
    for (int64_t i = 0; i < fx.n[0]; i++) CHECK_EQ(kept[i], FILL);
}

// For some size, the scratch ends just where the range's unused room for events did.
SCENARIO(scratch, any_size_taken_after_nested_work_lasts_the_tick) {
    ADD(.name = "keep", .run = keep_scratch, .access = {weft_emits(fx.hits)});
    ADD(.name = "take", .run = take_more_scratch, .access = {weft_no_access()}, .after = {"keep"});
    for (fx.n[0] = 1; fx.n[0] <= LONGEST_SCRATCH; fx.n[0]++) TICK(1);
}
