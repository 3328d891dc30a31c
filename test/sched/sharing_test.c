// Passes, resources, locals, bulk output, reductions and random numbers.
#include "test/support/fixture.h"

#include <string.h>

static void add_to_score(weft_ctx *ctx) {
    int64_t *total = WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, fx.score);
    *total = *total * 10 + *(const int64_t *)weft_ctx_user(ctx);
}

SCENARIO(sharing, writers_of_a_resource_take_turns_in_plan_order) {
    ADD(.name = "one", .run = add_to_score, .user = &(int64_t){1},
        .access = {weft_writes_resource(fx.score)});
    ADD(.name = "two", .run = add_to_score, .user = &(int64_t){2},
        .access = {weft_writes_resource(fx.score)});
    ADD(.name = "three", .run = add_to_score, .user = &(int64_t){3}, .exclusive = true);
    TICK(2);
    CHECK_EQ(*score(), 123123);
}

static void count_in_locals(weft_ctx *ctx) {
    trace("%d", (int)(*WEFT_EDIT_LOCALS(ctx, int64_t))++);
}

SCENARIO(sharing, locals_start_zeroed_belong_to_one_system_and_survive_recompiles) {
    const weft_system old = ADD(.name = "old", .run = count_in_locals, .locals_size = 8);
    TICK(2);
    ADD(.name = "young", .run = count_in_locals, .locals_size = 8, .stage = -1);
    TICK(1);
    CHECK_OK(weft_sched_remove(fx.sched, old));
    ADD(.name = "old", .run = count_in_locals, .locals_size = 8);
    TICK(1);
    CHECK_TRACE("0 1 0 2 1 0");
}

static void choose_step(weft_ctx *ctx) {
    *WEFT_EDIT_LOCALS(ctx, int64_t) = 5;
}

static void add_step(weft_ctx *ctx, const weft_view *view) {
    int64_t *values = WEFT_WRITE(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) values[i] += *WEFT_LOCALS(ctx, int64_t);
}

SCENARIO(sharing, parallel_views_read_locals) {
    populate(MANY, fx.b);
    ADD(.name = "step", .query = {weft_writes(fx.b)}, .each = add_step, .parallel = true,
        .locals_size = 8, .on_init = choose_step);
    TICK(1);
    CHECK_EQ(sum_of(fx.b), 5 * MANY);
}

static void check_at_most_seven(weft_ctx *ctx, const weft_view *view) {
    CHECK(weft_view_count(view) >= 1 && weft_view_count(view) <= 7);
    increment(ctx, view);
}

SCENARIO(sharing, a_grain_caps_views_and_visits_each_row_once) {
    populate(MANY, fx.b);
    for (int i = 0; i < FIXTURE_SLOTS; i += 2) CHECK_OK(weft_disable(fx.world, fx.e[i], fx.a));
    ADD(.name = "serial", .query = {weft_writes(fx.b)}, .each = check_at_most_seven, .grain = 7);
    ADD(.name = "masked", .query = {weft_writes(fx.b), weft_required(fx.a)},
        .each = check_at_most_seven, .grain = 7, .parallel = true);
    TICK(1);
    CHECK_EQ(sum_of(fx.b), 2 * MANY - FIXTURE_SLOTS / 2);
}

static void make_three_passes(weft_ctx *ctx) {
    CHECK_EQ(weft_ctx_count(ctx, NULL), MANY);
    CHECK_EQ(weft_ctx_count(ctx, fx.query), 2 * MANY);
    CHECK_OK(weft_ctx_pass(ctx, &(weft_pass_desc){.each = increment}));
    CHECK_OK(weft_ctx_pass(
        ctx, &(weft_pass_desc){.each = check_at_most_seven, .parallel = true, .grain = 7}));
    CHECK_OK(weft_ctx_pass(
        ctx, &(weft_pass_desc){.each = increment, .parallel = true, .query = fx.query}));
}

SCENARIO(sharing, a_pipeline_makes_its_own_passes) {
    populate(MANY, fx.b), populate(2 * MANY, fx.c);
    fx.query = QUERY(.terms = {weft_writes(fx.c)});
    ADD(.name = "pipeline", .query = {weft_writes(fx.b)}, .access = {weft_uses_query(fx.query)},
        .run = make_three_passes);
    TICK(1);
    CHECK_EQ(sum_of(fx.b), 2 * MANY);
    CHECK_EQ(sum_of(fx.c), 2 * MANY);
    CHECK_EQ(report_of("pipeline")->rows, 4 * MANY);
}

static void note_range(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    ((size_t *)arg)[begin] += end;
}

static void check_ranges(weft_ctx *ctx, size_t count, size_t grain, size_t step) {
    size_t ends[1024] = {0};
    CHECK_OK(weft_ctx_for(ctx, count, grain, note_range, ends));
    for (size_t i = 0; i < 1024; i++) {
        const size_t end = i + step < count ? i + step : count;
        CHECK_EQ(ends[i], i < count && i % step == 0 ? end : 0);
    }
}

static void fork_ranges(weft_ctx *ctx) {
    check_ranges(ctx, 1000, 7, 7);
    check_ranges(ctx, 1024, 0, 4);
    check_ranges(ctx, 3, 0, 1);
    check_ranges(ctx, 5, SIZE_MAX, 5);
    check_ranges(ctx, 0, 1, 1);
}

SCENARIO(sharing, ranges_depend_only_on_the_count_and_the_grain) {
    ADD(.name = "one", .run = fork_ranges, .access = {weft_no_access()});
    ADD(.name = "two", .run = fork_ranges, .access = {weft_no_access()});
    TICK(1);
    CHECK_EQ(last_tick()->systems_run, 2);
}

typedef struct draw_list {
    int64_t items[MANY];
} draw_list;

static void write_at_ordinals(weft_ctx *ctx, const weft_view *view) {
    const weft_resource *list = weft_ctx_user(ctx);
    int64_t *out = WEFT_CTX_EDIT_RESOURCE(ctx, draw_list, *list)->items + weft_view_ordinal(view);
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) *out++ = alpha[i];
}

static void build_draw_list(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_pass(
        ctx, &(weft_pass_desc){
                 .each = write_at_ordinals, .parallel = true, .ordinals = true, .grain = 5}));
}

SCENARIO(sharing, ordinals_pack_a_parallel_output_densely) {
    weft_resource list = WEFT_RESOURCE(fx.world, draw_list);
    for (int i = 0; i < MANY; i++) {
        const weft_entity entity = SPAWN(INT(fx.a, i), weft_zeroed(i < 100 ? fx.b : fx.c));
        if (i % 3) CHECK_OK(weft_disable(fx.world, entity, fx.a));
    }
    ADD(.name = "draw", .query = {weft_reads(fx.a)}, .access = {weft_writes_resource(list)},
        .run = build_draw_list, .user = &list);
    TICK(1);
    const draw_list *drawn = WEFT_EDIT_RESOURCE(fx.world, draw_list, list);
    for (int i = 0; i < MANY; i++) CHECK_EQ(drawn->items[i], i < MANY / 3 ? 3 * i : 0);
}

static void ask_ordinal(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const size_t ordinal = weft_view_ordinal(view);
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) CHECK_EQ(alpha[i], ordinal + i);
}

SCENARIO(sharing, only_parallel_systems_must_ask_for_ordinals) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "serial", .query = {weft_reads(fx.a)}, .each = ask_ordinal);
    ADD(.name = "asked", .query = {weft_reads(fx.a)}, .each = ask_ordinal, .parallel = true,
        .ordinals = true);
    TICK(1);
    ADD(.name = "forgot", .query = {weft_reads(fx.a)}, .each = ask_ordinal, .parallel = true);
    CHECK_REFUSED(try_tick(), WEFT_ERR_ACCESS, "forgot|ordinals");
}

static int64_t *notes[MANY];

static void leave_notes(weft_ctx *ctx, const weft_view *view) {
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        int64_t *note = weft_ctx_scratch(ctx, alpha[i] == 7 ? 1 << 20 : 200);
        CHECK(note && (uintptr_t)note % 64 == 0);
        note[0] = note[24] = alpha[i];
        notes[alpha[i]] = note;
    }
}

static void read_notes(weft_ctx *ctx) {
    memset(weft_ctx_scratch(ctx, 1 << 16), 0, 1 << 16);
    for (int i = 0; i < MANY; i++) CHECK(notes[i][0] == i && notes[i][24] == i);
}

SCENARIO(sharing, scratch_lasts_the_tick) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "write", .query = {weft_reads(fx.a)}, .each = leave_notes, .parallel = true);
    ADD(.name = "read", .run = read_notes, .stage = WEFT_STAGE_LAST);
    TICK(2);
}

// Magnitudes so uneven that any other order of adding gives other bits.
static float weight(int64_t number) {
    return (number % 7 ? 1.0f : -1e6f) / (float)(number + 1);
}

static void weigh(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    float *partial = WEFT_PARTIAL(view, float);
    WEFT_EACH_ROW(view, i) *partial += weight(alpha[i]);
}

static void add_floats(void *total, const void *partial, void *user) {
    (void)user;
    *(float *)total += *(const float *)partial;
}

static void store_total(weft_ctx *ctx, const void *total) {
    memcpy(WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, fx.score), total, sizeof(float));
}

static void weigh_in_a_pass(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_pass(ctx, &(weft_pass_desc){.each = weigh,
                                                  .parallel = true,
                                                  .grain = 1,
                                                  .reduce = {sizeof(float), add_floats, NULL},
                                                  .total = weft_ctx_user(ctx)}));
}

SCENARIO(sharing, a_float_sum_has_the_bits_of_view_order) {
    float forwards = 0, backwards = 0, from_pass = -1;
    for (int i = 0; i < MANY; i++) forwards += weight(i), backwards += weight(MANY - 1 - i);
    CHECK(forwards != backwards);
    ADD(.name = "system", .query = {weft_reads(fx.a)}, .each = weigh, .parallel = true, .grain = 1,
        .reduce = {sizeof(float), add_floats, store_total},
        .access = {weft_writes_resource(fx.score)});
    ADD(.name = "pass", .query = {weft_reads(fx.a)}, .run = weigh_in_a_pass, .user = &from_pass);
    TICK(1);
    CHECK(from_pass == 0);
    populate(MANY, ALPHA_ONLY);
    TICK(2);
    CHECK(memcmp(score(), &forwards, sizeof forwards) == 0 && from_pass == forwards);
}

SCENARIO(sharing, a_reduction_over_chunks_finishes_before_its_readers) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "count", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "weigh", .query = {weft_reads(fx.a)}, .each = weigh, .parallel = true,
        .reduce = {sizeof(float), add_floats, store_total},
        .access = {weft_writes_resource(fx.score)});
    ADD(.name = "gated", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true,
        .should_run = gate_is_open, .access = {weft_reads_resource(fx.score)});
    TICK(3);
    CHECK_EQ(value_of(fx.e[0], fx.a), 6);
}

typedef struct draw {
    uint64_t seed, tick;
    const char *system;
    weft_entity entity;
    uint32_t number;
    bool crowded; ///< Another system comes first.
    uint64_t result;
} draw;

static void make_draw(weft_ctx *ctx) {
    draw *wanted = weft_ctx_user(ctx);
    wanted->result = weft_ctx_random(ctx, wanted->entity, wanted->number);
}

static uint64_t result_of(draw wanted) {
    fixture_open(&(fixture_desc){.workers = wanted.crowded ? 2 : 0, .world.seed = wanted.seed});
    if (wanted.crowded) ADD(.name = "crowd", .run = run_nothing);
    ADD(.name = wanted.system ? wanted.system : "dice", .run = make_draw, .user = &wanted);
    TICK((int)wanted.tick + 1);
    fixture_close();
    return wanted.result;
}

Test(sharing, random_numbers_depend_on_their_keys_and_nothing_else) {
    const draw draws[] = {{0},           {.seed = 1},
                          {.tick = 1},   {.system = "coin"},
                          {.entity = 1}, {.entity = 1ull << 32},
                          {.number = 1}};
    uint64_t results[sizeof draws / sizeof *draws];
    for (size_t i = 0; i < sizeof draws / sizeof *draws; i++) {
        results[i] = result_of(draws[i]);
        for (size_t other = 0; other < i; other++) CHECK(results[other] != results[i]);
    }
    CHECK(result_of((draw){.crowded = true}) == results[0]);
}

static void count_bits(weft_ctx *ctx) {
    for (unsigned bit = 0; bit < 64; bit++) {
        int ones = 0;
        for (weft_entity key = 0; key < 4096; key++)
            ones += (int)(weft_ctx_random(ctx, key, 0) >> bit & 1);
        CHECK(ones > 1850 && ones < 2250);
    }
}

WORLD_TEST(sharing, random_bits_are_even_over_consecutive_keys) {
    ADD(.name = "dice", .run = count_bits);
    TICK(1);
}

static void copy_column(weft_ctx *ctx, const weft_view *view) {
    const size_t size = *(const size_t *)weft_ctx_user(ctx);
    const char *from = weft_view_read(view, 0, size);
    char *to = weft_view_write(view, 1, size);
    WEFT_EACH_ROW(view, i) memcpy(to + i * size, from + i * size, size);
}

SCENARIO(sharing, two_instances_of_a_generic_system_share_a_batch) {
    const weft_entity entity = SPAWN(INT(fx.a, 1), INT(fx.b, 2), INT(fx.c, 0), INT(fx.d, 0));
    size_t size = weft_component_describe(fx.world, fx.a)->size;
    ADD(.name = "keep Alpha", .query = {weft_reads(fx.a), weft_writes(fx.c)}, .each = copy_column,
        .user = &size, .parallel = true);
    ADD(.name = "keep Beta", .query = {weft_reads(fx.b), weft_writes(fx.d)}, .each = copy_column,
        .user = &size, .parallel = true);
    TICK(1);
    if (fx.workers) CHECK_EQ(last_tick()->batches, 1);
    CHECK(value_of(entity, fx.c) == 1 && value_of(entity, fx.d) == 2);
}
