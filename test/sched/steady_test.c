// A steady tick allocates nothing, whichever features it uses and whichever workers run it.
#include "test/support/fixture.h"

// Replaces every 8th entity by one just like it, so that each tick does the same work.
static void churn(weft_ctx *ctx, const weft_view *view) {
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    CHECK(weft_ctx_scratch(ctx, 256));
    WEFT_EACH_ROW(view, i) {
        WEFT_EMIT(ctx, fx.hits, alpha[i]);
        if (alpha[i] % 8) continue;
        weft_cmd_despawn(ctx, weft_view_entity(view, i));
        const weft_entity heir = WEFT_CMD_SPAWN(ctx, INT(fx.a, alpha[i]), INT(fx.b, 0));
        weft_cmd_relate(ctx, fx.relation, heir, fx.e[1], NULL, 0);
    }
}

static void blink(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i)
        (weft_ctx_tick(ctx) % 2 ? weft_view_enable : weft_view_disable)(view, 0, i);
}

static void count_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    *WEFT_PARTIAL(view, size_t) = weft_view_count(view);
}

static void add_counts(void *total, const void *partial, void *user) {
    (void)user;
    *(size_t *)total += *(const size_t *)partial;
}

static void visit_pair(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                       void *arg) {
    (void)ctx, (void)source, (void)target, (void)payload, (void)arg;
}

static void survey(weft_ctx *ctx) {
    size_t rows = 0;
    CHECK_OK(weft_ctx_pass(ctx, &(weft_pass_desc){.each = count_rows,
                                                  .parallel = true,
                                                  .ordinals = true,
                                                  .reduce = {sizeof rows, add_counts, NULL},
                                                  .total = &rows}));
    CHECK_EQ(weft_ctx_events(ctx, fx.hits, sizeof(int64_t)).count, rows);
    CHECK_OK(weft_ctx_pass_by_depth(ctx, fx.relation, visit_pair, NULL));
}

static void count_hook(weft_ctx *ctx, weft_entity entity) {
    (void)ctx, (void)entity;
    fx.n[0]++;
}

static void tick_without_hashing(int times) {
    while (times--) CHECK_OK(weft_sched_tick(fx.sched, 1));
}

SCENARIO(steady, a_steady_tick_allocates_nothing) {
    populate(MANY, fx.b);
    fx.relation = weft_relation_register(fx.world, &(weft_relation_desc){.name = "Serves"});
    ADD(.name = "blink", .query = {weft_toggles(fx.b)}, .each = blink, .parallel = true);
    ADD(.name = "react", .query = {weft_writes(fx.b)}, .changed = {fx.b}, .each = increment,
        .parallel = true, .on_enter = count_hook, .on_exit = count_hook);
    ADD(.name = "churn", .query = {weft_reads(fx.a)}, .access = {weft_emits(fx.hits)},
        .each = churn, .parallel = true);
    ADD(.name = "survey", .query = {weft_reads(fx.a)}, .run = survey,
        .access = {weft_consumes(fx.hits), weft_reads_relation(fx.relation)});
    ADD(.name = "mourn", .run = run_nothing, .access = {weft_consumes_removed(fx.a)}, .stage = 1);
    ADD(.name = "alone", .run = run_nothing, .exclusive = true, .stage = 1);
    tick_without_hashing(30);
    const size_t calls = fx.memory.calls;
    const int64_t hooks = fx.n[0];
    tick_without_hashing(60);
    CHECK_EQ(fx.memory.calls - calls, 0);
    CHECK(fx.n[0] > hooks && last_tick()->commands_applied > 100);
}
