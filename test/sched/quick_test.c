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
