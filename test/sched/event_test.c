// Event queues and removal logs.
#include "test/support/fixture.h"

#include <stdlib.h>

#define READER(label, ...) ADD(.name = (label), .user = (label), .run = trace_hits, __VA_ARGS__)
#define CONSUMES .access = {weft_consumes(fx.hits)}
#define GATED                                                                                      \
    .should_run = gate_is_open, .access = {weft_consumes(fx.hits), weft_reads_resource(fx.score)}

static void trace_events(const char *label, weft_events events) {
    const int64_t *values = events.values;
    if (events.lost) trace("%slost%d", label, (int)events.lost);
    for (size_t i = 0; i < events.count; i++) {
        if (events.entities)
            trace("%s%d=%d", label, slot_of(events.entities[i]), (int)values[i]);
        else
            trace("%s%d", label, (int)values[i]);
    }
}

static void trace_hits(weft_ctx *ctx) {
    trace_events(weft_ctx_user(ctx), weft_ctx_events(ctx, fx.hits, sizeof(int64_t)));
}

static void emit_tick(weft_ctx *ctx) {
    CHECK_OK(WEFT_EMIT(ctx, fx.hits, (int64_t){(int64_t)weft_ctx_tick(ctx)}));
}

static void add_tick_emitter(void) {
    ADD(.name = "emit", .run = emit_tick, .access = {weft_emits(fx.hits)});
}

static void emit(int64_t value) {
    CHECK_OK(weft_emit(fx.world, fx.hits, &value, sizeof value));
}

SCENARIO(event, later_readers_get_it_this_tick_and_earlier_ones_the_next) {
    READER("early", CONSUMES);
    add_tick_emitter();
    READER("late", CONSUMES);
    TICK(3);
    CHECK_TRACE("late0 early0 late1 early1 late2");
}

static void emit_two_per_row(weft_ctx *ctx, const weft_view *view) {
    const int64_t *base = weft_ctx_user(ctx), *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        WEFT_EMIT(ctx, fx.hits, (int64_t){*base + 2 * alpha[i]});
        weft_ctx_emit(ctx, fx.hits, &(int64_t){*base + 2 * alpha[i] + 1}, sizeof(int64_t));
    }
}

static void check_all_in_order(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    CHECK_EQ(hits.count, 4 * MANY);
    for (size_t i = 0; i < hits.count; i++) CHECK_EQ(((const int64_t *)hits.values)[i], i);
    fx.n[0]++;
}

SCENARIO(event, every_reader_gets_plan_then_view_then_emission_order) {
    populate(MANY, ALPHA_ONLY);
    const weft_term reads = weft_reads(fx.a), emits = weft_emits(fx.hits);
    ADD(.name = "first", .query = {reads}, .access = {emits}, .each = emit_two_per_row,
        .parallel = true, .grain = 3, .user = &(int64_t){0});
    ADD(.name = "second", .query = {reads}, .access = {emits}, .each = emit_two_per_row,
        .parallel = true, .user = &(int64_t){2 * MANY});
    ADD(.name = "one", .run = check_all_in_order, CONSUMES);
    ADD(.name = "two", .run = check_all_in_order, CONSUMES);
    ADD(.name = "alone", .run = check_all_in_order, CONSUMES, .exclusive = true);
    TICK(3);
    CHECK_EQ(fx.n[0], 9);
    CHECK_EQ(weft_queue_depth(fx.world, fx.hits), 0);
}

SCENARIO(event, a_skipped_reader_keeps_its_events_unless_it_drops_them) {
    add_tick_emitter();
    READER("keep", GATED);
    READER("drop", GATED, .drop_skipped_events = true, .after = {"keep"});
    TICK(3);
    CHECK_EQ(weft_queue_depth(fx.world, fx.hits), 3);
    *score() = 1;
    TICK(1);
    CHECK_TRACE("keep0 keep1 keep2 keep3 drop3");
}

SCENARIO(event, a_consumer_sleeps_until_an_event_or_a_change) {
    populate(2, ALPHA_ONLY);
    ADD(.name = "either", .run = trace_user, .user = "either", .query = {weft_reads(fx.a)},
        .changed = {fx.a}, CONSUMES);
    ADD(.name = "always", .run = run_nothing, .access = {weft_receives(fx.hits)});
    TICK(3);
    CHECK_TRACE("either");
    CHECK_EQ(report_of("either")->outcome, WEFT_SKIPPED_UNCHANGED);
    CHECK_EQ(report_of("always")->outcome, WEFT_RAN);
    emit(1);
    TICK(3);
    CHECK_TRACE("either");
    CHECK_OK(weft_set(fx.world, fx.e[0], INT(fx.a, 1)));
    TICK(3);
    CHECK_TRACE("either");
}

static void count_down(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    for (size_t i = 0; i < hits.count; i++) {
        const int64_t left = ((const int64_t *)hits.values)[i];
        if (left > 1) WEFT_EMIT(ctx, fx.hits, (int64_t){left - 1});
    }
    trace_hits(ctx);
}

SCENARIO(event, a_system_gets_its_own_events_next_tick) {
    ADD(.name = "echo", .user = "", .run = count_down,
        .access = {weft_consumes(fx.hits), weft_emits(fx.hits)});
    emit(3);
    TICK(1);
    CHECK_TRACE("3");
    TICK(4);
    CHECK_TRACE("2 1");
}

static void bound_the_queue(size_t capacity) {
    fx.hits = weft_queue_register(
        fx.world, &(weft_queue_desc){.name = "Bounded", .size = 8, .capacity = capacity});
}

SCENARIO(event, over_the_bound_the_oldest_go_and_each_reader_is_told) {
    bound_the_queue(3);
    add_tick_emitter();
    READER("slow", GATED);
    ADD(.name = "prompt", .run = run_nothing, CONSUMES);
    TICK(4);
    *score() = 1;
    TICK(1);
    CHECK_TRACE("slowlost2 slow2 slow3 slow4");
    CHECK_EQ(report_of("slow")->events_lost, 2);
    CHECK_EQ(report_of("prompt")->events_lost, 0);
    TICK(1);
    CHECK_TRACE("slow5");
}

SCENARIO(event, the_bound_applies_as_writers_merge_and_emitting_never_fails) {
    bound_the_queue(2);
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "flood", .query = {weft_reads(fx.a)}, .access = {weft_emits(fx.hits)},
        .each = emit_two_per_row, .parallel = true, .user = &(int64_t){0});
    READER("a", CONSUMES);
    add_tick_emitter();
    READER("b", CONSUMES);
    TICK(1);
    CHECK_TRACE("alost598 a598 a599 blost599 b599 b0");
}

SCENARIO(event, the_host_writes_and_reads_between_ticks) {
    emit(7);
    weft_reader *reader = weft_reader_create(fx.world, weft_consumes(fx.hits));
    READER("system", CONSUMES);
    add_tick_emitter();
    TICK(2);
    CHECK_TRACE("system7 system0");
    CHECK_FAILS(weft_reader_take(reader, 4).count == 0, WEFT_ERR_SIZE, "Hit");
    trace_events("host", weft_reader_take(reader, 8));
    trace_events("again", weft_reader_take(reader, 8));
    CHECK_TRACE("host7 host0 host1");
    weft_reader_destroy(reader);
}

SCENARIO(event, a_queue_without_readers_does_not_grow) {
    add_tick_emitter();
    const weft_system reader = READER("gone", GATED);
    TICK(3);
    CHECK_OK(weft_sched_remove(fx.sched, reader));
    TICK(3);
    CHECK_EQ(weft_queue_depth(fx.world, fx.hits), 0);
}

static void trace_removed(weft_ctx *ctx) {
    trace_events("", weft_ctx_removed(ctx, fx.a, sizeof(int64_t)));
}

static void remove_fourth(weft_ctx *ctx) {
    weft_cmd_remove(ctx, fx.e[4], fx.a);
}

SCENARIO(removal, a_reader_gets_each_last_value_once_however_late) {
    populate(6, fx.b);
    ADD(.name = "mourn", .run = trace_removed, .should_run = gate_is_open,
        .access = {weft_consumes_removed(fx.a), weft_reads_resource(fx.score)});
    CHECK_OK(weft_set(fx.world, fx.e[2], INT(fx.a, 20)));
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    CHECK_OK(weft_disable(fx.world, fx.e[1], fx.a));
    CHECK_OK(weft_remove(fx.world, fx.e[1], fx.a));
    CHECK_OK(weft_disable(fx.world, fx.e[3], fx.a));
    CHECK_OK(weft_remove(fx.world, fx.e[5], fx.b));
    TICK(50);
    CHECK_OK(weft_world_compact(fx.world));
    *score() = 1;
    ADD(.name = "remove", .run = remove_fourth, .stage = -1, .access = {weft_no_access()});
    TICK(2);
    CHECK_TRACE("2=20 1=1 4=4");
    CHECK_EQ(report_of("mourn")->outcome, WEFT_SKIPPED_UNCHANGED);
}

WORLD_TEST(removal, nothing_is_logged_when_nobody_reads) {
    weft_reader_destroy(weft_reader_create(fx.world, weft_consumes_removed(fx.a)));
    populate(2, ALPHA_ONLY);
    CHECK_OK(weft_despawn(fx.world, SPAWN(INT(fx.a, 0))));
    const size_t bytes = fx.memory.live_bytes;
    for (int i = 0; i < 5000; i++) CHECK_OK(weft_despawn(fx.world, SPAWN(INT(fx.a, i))));
    CHECK_EQ(fx.memory.live_bytes, bytes);
    weft_reader *reader = weft_reader_create(fx.world, weft_consumes_removed(fx.a));
    CHECK_OK(weft_despawn(fx.world, fx.e[1]));
    trace_events("", weft_reader_take(reader, 8));
    CHECK_TRACE("1=1");
}

static int *box(int number) {
    int *boxed = malloc(sizeof *boxed);
    *boxed = number;
    fx.n[0]++;
    return boxed;
}

static void free_box(void *value, weft_entity entity, void *user) {
    (void)entity, (void)user;
    **(int **)value = MISSING;
    free(*(int **)value);
    fx.n[0]--;
}

static bool copy_box(void *to, const void *from, void *user) {
    (void)user;
    *(int **)to = box(**(int *const *)from);
    return true;
}

Test(removal, the_log_holds_its_own_copy) {
    fixture_open(NULL);
    weft_component_desc desc = {.name = "Unique", .size = sizeof(int *), .on_detach = free_box};
    const weft_component unique = weft_component_register(fx.world, &desc);
    CHECK_FAILS(!weft_reader_create(fx.world, weft_consumes_removed(unique)), WEFT_ERR_INVALID,
                "Unique|copy");
    desc.name = "Boxed", desc.copy = copy_box;
    const weft_component boxed = weft_component_register(fx.world, &desc);
    weft_reader *reader = weft_reader_create(fx.world, weft_consumes_removed(boxed));
    CHECK_OK(weft_despawn(fx.world, SPAWN(WEFT_VALUE(boxed, (int *){box(42)}))));
    const weft_events removed = weft_reader_take(reader, sizeof(int *));
    CHECK(removed.count == 1 && **(int *const *)removed.values == 42);
    CHECK_OK(weft_despawn(fx.world, SPAWN(WEFT_VALUE(boxed, (int *){box(43)}))));
    fixture_close();
    CHECK_EQ(fx.n[0], 0);
}

enum { QUEUES = 9 };

static void emit_to_all(weft_ctx *ctx, const weft_view *view) {
    const weft_queue *queues = weft_ctx_user(ctx);
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        for (int64_t q = 0; q < QUEUES; q++)
            WEFT_EMIT(ctx, queues[(q + alpha[i]) % QUEUES], alpha[i]);
    }
}

SCENARIO(event, interleaved_queues_each_keep_their_order) {
    weft_queue queues[QUEUES];
    weft_reader *readers[QUEUES];
    weft_system_desc desc = {.name = "all",
                             .query = {weft_reads(fx.a)},
                             .each = emit_to_all,
                             .parallel = true,
                             .user = queues};
    for (int q = 0; q < QUEUES; q++) {
        queues[q] = weft_queue_register_plain(fx.world, (char[]){(char)('a' + q), '\0'}, 8, 8);
        readers[q] = weft_reader_create(fx.world, weft_consumes(queues[q]));
        desc.access[q] = weft_emits(queues[q]);
    }
    populate(MANY, ALPHA_ONLY);
    CHECK(weft_sched_add(fx.sched, &desc).id);
    TICK(1);
    for (int q = 0; q < QUEUES; q++) {
        const weft_events events = weft_reader_take(readers[q], 8);
        CHECK_EQ(events.count, MANY);
        for (size_t i = 0; i < MANY; i++) CHECK_EQ(((const int64_t *)events.values)[i], i);
    }
}

static void emit_index(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)end, (void)arg;
    WEFT_EMIT(ctx, fx.hits, (int64_t){(int64_t)begin + 1});
}

static void emit_around_ranges(weft_ctx *ctx) {
    WEFT_EMIT(ctx, fx.hits, (int64_t){0});
    CHECK_OK(weft_ctx_for(ctx, 4, 1, emit_index, NULL));
    WEFT_EMIT(ctx, fx.hits, (int64_t){5});
}

SCENARIO(event, nested_work_emits_in_index_order) {
    ADD(.name = "ordinary", .run = emit_around_ranges, .access = {weft_emits(fx.hits)});
    ADD(.name = "exclusive", .run = emit_around_ranges, .exclusive = true);
    ADD(.name = "read", .user = "", .run = trace_hits, CONSUMES);
    TICK(1);
    CHECK_TRACE("0 1 2 3 4 5 0 1 2 3 4 5");
}
