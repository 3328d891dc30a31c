// The loop workloads as Weft systems. A step is one whole tick.
#include "perf/compare/chain_loops.h"
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

static void add_parallel(const fixture *f, weft_each_fn *each, weft_component written,
                         weft_term read) {
    fixture_add(f, &(weft_system_desc){
                       .query = {weft_writes(written), read}, .each = each, .parallel = true});
}

static const weft_term nothing = {WEFT_TERM_NONE, 0, 0};

static void *create_chain(const compare_setting *setting, const chain_loops *loops) {
    fixture *f = fixture_create(sizeof *f, setting, false);
    const weft_component acc = fixture_component(f, "Acc", 0, sizeof(vec3));
    for (size_t i = 0; i < setting->count; i++) fixture_spawn(f, i, &acc, 1);
    add_parallel(f, loops->systems[CHAIN_PULL], acc, weft_reads(f->pos));
    add_parallel(f, loops->systems[CHAIN_DRAG], acc, weft_reads(f->vel));
    add_parallel(f, loops->systems[CHAIN_ACCELERATE], f->vel, weft_reads(acc));
    add_parallel(f, loops->systems[CHAIN_LIMIT_SPEED], f->vel, nothing);
    add_parallel(f, loops->systems[CHAIN_MOVE], f->pos, weft_reads(f->vel));
    add_parallel(f, loops->systems[CHAIN_CONFINE], f->pos, nothing);
    return f;
}

#define CHAIN_CREATOR(workload, build)                                                             \
    static void *create_chain_##build(const compare_setting *setting,                              \
                                      const compare_threads *threads) {                            \
        (void)threads;                                                                             \
        return create_chain(setting, &chain_loops_##build);                                        \
    }
CHAIN_BUILDS(CHAIN_CREATOR)

static void *create_iterate(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    fixture *f = fixture_create(sizeof *f, setting, false);
    fixture_spawn_all(f);
    fixture_add_move(f);
    return f;
}

static void *create_fragmented(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    fixture *f = fixture_create(sizeof *f, setting, false);
    weft_component markers[FRAGMENT_MARKERS], chosen[FRAGMENT_MARKERS];
    for (size_t bit = 0; bit < FRAGMENT_MARKERS; bit++) {
        markers[bit] = fixture_component(f, "Marker", bit, 0);
    }
    for (size_t i = 0; i < setting->count; i++) {
        size_t count = 0;
        for (size_t bit = 0; bit < FRAGMENT_MARKERS; bit++) {
            if (i >> bit & 1) chosen[count++] = markers[bit];
        }
        fixture_spawn(f, i, chosen, count);
    }
    fixture_add_move(f);
    return f;
}

static void *create_half_disabled(const compare_setting *setting, const compare_threads *threads) {
    fixture *f = create_iterate(setting, threads);
    for (size_t i = 0; i < setting->count; i++) {
        if (starts_disabled(i)) weft_disable(f->world, f->ids[i], f->vel);
    }
    return f;
}

static void *create_few_disabled(const compare_setting *setting, const compare_threads *threads) {
    enum { ONE_IN = 1000 };
    fixture *f = create_iterate(setting, threads);
    for (size_t i = ONE_IN / 3; i < setting->count; i += ONE_IN) {
        compare_require(!weft_disable(f->world, f->ids[i], f->vel), "disable a component");
    }
    return f;
}

typedef struct mixed {
    fixture fixture;
    weft_component columns[MIXED_COLUMNS];
} mixed;

static void hash_own(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    uint32_t *own = WEFT_WRITE(view, uint32_t, 0);
    WEFT_EACH_ROW(view, i) own[i] = hash_rounds(own[i]);
}

static void hash_with_source(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    uint32_t *own = WEFT_WRITE(view, uint32_t, 0);
    const uint32_t *source = WEFT_READ(view, uint32_t, 1);
    WEFT_EACH_ROW(view, i) own[i] = hash_rounds(own[i] ^ source[i]);
}

static void *create_mixed(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    mixed *m = fixture_create(sizeof *m, setting, false);
    uint32_t words[MIXED_COLUMNS] = {0};
    weft_value values[MIXED_COLUMNS];
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        const weft_component own = fixture_component(&m->fixture, "Word", column, sizeof *words);
        m->columns[column] = own;
        values[column] = WEFT_VALUE(own, words[column]);
        if (column < MIXED_SOURCES) {
            add_parallel(&m->fixture, hash_own, own, nothing);
        } else {
            add_parallel(&m->fixture, hash_with_source, own,
                         weft_reads(m->columns[column - MIXED_SOURCES]));
        }
    }
    for (size_t i = 0; i < setting->count; i++) {
        for (size_t column = 0; column < MIXED_COLUMNS; column++) {
            words[column] = first_word(i, column);
        }
        m->fixture.ids[i] = weft_spawn(m->fixture.world, values, MIXED_COLUMNS);
        compare_require(m->fixture.ids[i] != 0, "spawn an entity");
    }
    return m;
}

static uint64_t sum_words(void *state) {
    const mixed *m = state;
    uint64_t sum = 0;
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        for (size_t i = 0; i < m->fixture.setting.count; i++) {
            sum = digest(
                sum, *WEFT_GET(m->fixture.world, m->fixture.ids[i], uint32_t, m->columns[column]));
        }
    }
    return sum;
}

#define CHAIN_CONTENDER(workload, build)                                                           \
    {workload, create_chain_##build, fixture_tick, fixture_sum_positions,                          \
     .destroy = fixture_destroy},

const compare_contender compare_weft_loops[] = {
    CHAIN_BUILDS(CHAIN_CONTENDER) // Each brings its comma.
    {"few-disabled", create_few_disabled, fixture_tick, fixture_sum_positions,
     .destroy = fixture_destroy},
    {"mixed", create_mixed, fixture_tick, sum_words, .destroy = fixture_destroy},
    {"iterate", create_iterate, fixture_tick, fixture_sum_positions, .destroy = fixture_destroy},
    {"fragmented", create_fragmented, fixture_tick, fixture_sum_positions,
     .destroy = fixture_destroy},
    {"half-disabled", create_half_disabled, fixture_tick, fixture_sum_positions,
     .destroy = fixture_destroy},
    {0},
};
