// Helpers that stay between jobs, with gaps and shares on both sides of how long they wait.
#include <stdio.h>

#include "test/support/fixture.h"

enum { SYSTEMS = 24, MOST_ROUNDS = 1 << 16 };

static void dawdle(uint64_t dice) {
    for (volatile uint64_t round = (uint64_t)MOST_ROUNDS >> dice % 16; round; round--) {
    }
}

// The order of the systems shows in the values, and a job that ended early would lose some.
static void mix(weft_ctx *ctx, const weft_view *view) {
    int64_t *const values = WEFT_WRITE(view, int64_t, 0);
    const uint64_t dice = weft_ctx_random(ctx, weft_view_entity(view, 0), 0);
    if (!(dice >> 8 & 7)) dawdle(dice);
    WEFT_EACH_ROW(view, row) values[row] = (values[row] * 3 + (int64_t)(dice >> 40)) % 1000003;
    weft_cmd_set(ctx, weft_view_entity(view, 0), INT(fx.b, values[0]));
}

static void pause_between(weft_ctx *ctx) {
    dawdle(weft_ctx_random(ctx, 0, 0));
}

SCENARIO_WITH(staying, jobs_handed_to_waiting_helpers_run_whole_and_in_order,
              .sched.no_chains = true) {
    populate(MANY, fx.b);
    for (int i = 0; i < SYSTEMS; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "system %d", i);
        if (i % 3 == 2) {
            ADD(.name = name, .access = {weft_writes(fx.a)}, .run = pause_between);
        } else {
            ADD(.name = name, .query = {weft_writes(fx.a)}, .each = mix, .parallel = true);
        }
    }
    TICK(UNDER_TSAN ? 10 : 30);
    CHECK_EQ(report_of("system 0")->rows, MANY);
}
