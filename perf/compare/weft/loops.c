// The loop workloads as Weft systems. A step is one whole tick.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/bed.h"

BED_PAIR_SYSTEM(pull, negate)
BED_PAIR_SYSTEM(drag, damp)
BED_PAIR_SYSTEM(accelerate, advance)

static void limit_speed(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    vec3 *vel = WEFT_WRITE(view, vec3, 0);
    WEFT_EACH_ROW(view, i) clamp_vel(&vel[i]);
}

static void confine(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    vec3 *pos = WEFT_WRITE(view, vec3, 0);
    WEFT_EACH_ROW(view, i) clamp_pos(&pos[i]);
}

static void add_parallel(const bed *b, weft_each_fn *each, weft_component written, weft_term read) {
    bed_add(b, &(weft_system_desc){
                   .query = {weft_writes(written), read}, .each = each, .parallel = true});
}

static const weft_term nothing = {WEFT_TERM_NONE, 0, 0};

static void *create_chain(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    bed *b = bed_create(sizeof *b, setting, false);
    const weft_component acc = bed_component(b, "Acc", 0, sizeof(vec3));
    for (size_t i = 0; i < setting->count; i++) bed_spawn(b, i, &acc, 1);
    add_parallel(b, pull, acc, weft_reads(b->pos));
    add_parallel(b, drag, acc, weft_reads(b->vel));
    add_parallel(b, accelerate, b->vel, weft_reads(acc));
    add_parallel(b, limit_speed, b->vel, nothing);
    bed_add_move(b);
    add_parallel(b, confine, b->pos, nothing);
    return b;
}

static void *create_iterate(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    bed *b = bed_create(sizeof *b, setting, false);
    bed_spawn_all(b);
    bed_add_move(b);
    return b;
}

static void *create_fragmented(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    bed *b = bed_create(sizeof *b, setting, false);
    weft_component markers[FRAGMENT_MARKERS], chosen[FRAGMENT_MARKERS];
    for (size_t bit = 0; bit < FRAGMENT_MARKERS; bit++) {
        markers[bit] = bed_component(b, "Marker", bit, 0);
    }
    for (size_t i = 0; i < setting->count; i++) {
        size_t count = 0;
        for (size_t bit = 0; bit < FRAGMENT_MARKERS; bit++) {
            if (i >> bit & 1) chosen[count++] = markers[bit];
        }
        bed_spawn(b, i, chosen, count);
    }
    bed_add_move(b);
    return b;
}

static void *create_half_disabled(const compare_setting *setting, const compare_threads *threads) {
    bed *b = create_iterate(setting, threads);
    for (size_t i = 0; i < setting->count; i++) {
        if (starts_disabled(i)) weft_disable(b->world, b->ids[i], b->vel);
    }
    return b;
}

typedef struct mixed {
    bed bed;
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
    mixed *m = bed_create(sizeof *m, setting, false);
    uint32_t words[MIXED_COLUMNS] = {0};
    weft_value values[MIXED_COLUMNS];
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        const weft_component own = bed_component(&m->bed, "Word", column, sizeof *words);
        m->columns[column] = own;
        values[column] = WEFT_VALUE(own, words[column]);
        if (column < MIXED_SOURCES) {
            add_parallel(&m->bed, hash_own, own, nothing);
        } else {
            add_parallel(&m->bed, hash_with_source, own,
                         weft_reads(m->columns[column - MIXED_SOURCES]));
        }
    }
    for (size_t i = 0; i < setting->count; i++) {
        for (size_t column = 0; column < MIXED_COLUMNS; column++) {
            words[column] = first_word(i, column);
        }
        m->bed.ids[i] = weft_spawn(m->bed.world, values, MIXED_COLUMNS);
        compare_require(m->bed.ids[i] != 0, "spawn an entity");
    }
    return m;
}

static uint64_t sum_words(void *state) {
    const mixed *m = state;
    uint64_t sum = 0;
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        for (size_t i = 0; i < m->bed.setting.count; i++) {
            sum = digest(sum, *WEFT_GET(m->bed.world, m->bed.ids[i], uint32_t, m->columns[column]));
        }
    }
    return sum;
}

const compare_contender compare_weft_loops[] = {
    {"chain", create_chain, bed_tick, bed_sum_positions, .destroy = bed_destroy},
    {"mixed", create_mixed, bed_tick, sum_words, .destroy = bed_destroy},
    {"iterate", create_iterate, bed_tick, bed_sum_positions, .destroy = bed_destroy},
    {"fragmented", create_fragmented, bed_tick, bed_sum_positions, .destroy = bed_destroy},
    {"half-disabled", create_half_disabled, bed_tick, bed_sum_positions, .destroy = bed_destroy},
    {0},
};
