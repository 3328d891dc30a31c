// The loop workloads over plain arrays, as one would write them by hand. With one worker they run
// on the caller; with more, on a task library's threads.
#include "perf/compare/chain_loops.h"
#include "perf/compare/libraries.h"

#include <stdlib.h>

enum { CHUNK_ROWS = 512 }; // 18 KiB of Pos, Vel and Acc, which a first-level cache holds.

typedef void body_fn(size_t begin, size_t end, void *arg);

typedef struct table {
    size_t count;
    const compare_threads *threads;
    void *team;
    chain_columns columns;
    const chain_loops *loops;
    uint64_t *enabled;
    uint32_t *words[MIXED_COLUMNS];
} table;

static table *create_table(const compare_setting *setting, const compare_threads *threads) {
    if ((setting->workers > 1) != (threads != NULL)) return NULL;
    table *t = compare_allocate(1, sizeof *t);
    t->count = setting->count;
    t->threads = threads;
    if (threads) t->team = threads->create(setting->workers);
    return t;
}

static void destroy(void *state) {
    table *t = state;
    if (t->threads) t->threads->destroy(t->team);
    for (size_t column = 0; column < MIXED_COLUMNS; column++) free(t->words[column]);
    free(t->columns.pos);
    free(t->columns.vel);
    free(t->columns.acc);
    free(t->enabled);
    free(t);
}

static void for_all(const table *t, body_fn *body, void *arg) {
    if (t->threads) {
        t->threads->split(t->team, t->count, body, arg);
    } else {
        body(0, t->count, arg);
    }
}

static void *create_bodies(const compare_setting *setting, const compare_threads *threads) {
    table *t = create_table(setting, threads);
    if (!t) return NULL;
    t->columns.pos = compare_allocate(t->count, sizeof *t->columns.pos);
    t->columns.vel = compare_allocate(t->count, sizeof *t->columns.vel);
    for (size_t i = 0; i < t->count; i++) {
        t->columns.pos[i] = first_pos(i);
        t->columns.vel[i] = first_vel(i);
    }
    return t;
}

static uint64_t sum_positions(void *state) {
    const table *t = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < t->count; i++) sum = digest_vec3(sum, t->columns.pos[i]);
    return sum;
}

static void *create_chain(const compare_setting *setting, const compare_threads *threads,
                          const chain_loops *loops) {
    table *t = create_bodies(setting, threads);
    if (!t) return NULL;
    t->columns.acc = compare_allocate(t->count, sizeof(vec3));
    t->loops = loops;
    return t;
}

#define CHAIN_CREATOR(workload, build)                                                             \
    static void *create_chain_##build(const compare_setting *setting,                              \
                                      const compare_threads *threads) {                            \
        return create_chain(setting, threads, &chain_loops_##build);                               \
    }
CHAIN_BUILDS(CHAIN_CREATOR)

static void step_by_system(void *state) {
    table *t = state;
    for (size_t system = 0; system < CHAIN_LENGTH; system++) {
        for_all(t, t->loops->arrays[system], &t->columns);
    }
}

static void chain_chunks(size_t begin, size_t end, void *arg) {
    table *t = arg;
    for (size_t first = begin; first < end; first += CHUNK_ROWS) {
        const size_t last = end - first < CHUNK_ROWS ? end : first + CHUNK_ROWS;
        for (size_t system = 0; system < CHAIN_LENGTH; system++) {
            t->loops->arrays[system](first, last, &t->columns);
        }
    }
}

static void step_by_chunk(void *state) {
    for_all(state, chain_chunks, state);
}

static void step_fused(void *state) {
    table *t = state;
    for_all(t, t->loops->fused, &t->columns);
}

static void step_move(void *state) {
    table *t = state;
    for_all(t, chain_loops_default.arrays[CHAIN_MOVE], &t->columns);
}

static void *create_half_disabled(const compare_setting *setting, const compare_threads *threads) {
    table *t = threads ? NULL : create_bodies(setting, NULL);
    if (!t) return NULL;
    t->enabled = compare_allocate(t->count / 64 + 1, sizeof *t->enabled);
    for (size_t i = 0; i < t->count; i++) {
        t->enabled[i / 64] |= (uint64_t)!starts_disabled(i) << i % 64;
    }
    return t;
}

static void move_enabled(const table *t, vec3 *restrict pos, const vec3 *restrict vel) {
    for (size_t word = 0; word <= t->count / 64; word++) {
        for (uint64_t bits = t->enabled[word]; bits; bits &= bits - 1) {
            const size_t i = word * 64 + (size_t)__builtin_ctzll(bits);
            advance(&pos[i], &vel[i]);
        }
    }
}

static void step_enabled(void *state) {
    const table *t = state;
    move_enabled(t, t->columns.pos, t->columns.vel);
}

static void *create_mixed(const compare_setting *setting, const compare_threads *threads) {
    table *t = create_table(setting, threads);
    for (size_t column = 0; t && column < MIXED_COLUMNS; column++) {
        t->words[column] = compare_allocate(t->count, sizeof **t->words);
        for (size_t i = 0; i < t->count; i++) t->words[column][i] = first_word(i, column);
    }
    return t;
}

// These two get their column's place in `words`.
static void hash_own(size_t begin, size_t end, void *arg) {
    uint32_t *own = *(uint32_t **)arg;
    for (size_t i = begin; i < end; i++) own[i] = hash_rounds(own[i]);
}

static void hash_with_source(size_t begin, size_t end, void *arg) {
    uint32_t *restrict own = *(uint32_t **)arg;
    const uint32_t *restrict source = *((uint32_t **)arg - MIXED_SOURCES);
    for (size_t i = begin; i < end; i++) own[i] = hash_rounds(own[i] ^ source[i]);
}

static void step_mixed(void *state) {
    table *t = state;
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        for_all(t, column < MIXED_SOURCES ? hash_own : hash_with_source, &t->words[column]);
    }
}

static uint64_t sum_words(void *state) {
    const table *t = state;
    uint64_t sum = 0;
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        for (size_t i = 0; i < t->count; i++) sum = digest(sum, t->words[column][i]);
    }
    return sum;
}

#define CHAIN_CONTENDERS(workload, build)                                                          \
    {                                                                                              \
        workload, create_chain_##build, step_by_system, sum_positions,                             \
        destroy,  .style = "by system"},                                                           \
        {workload, create_chain_##build, step_by_chunk, sum_positions,                             \
         destroy,  .style = "by chunk"},                                                           \
        {workload, create_chain_##build, step_fused, sum_positions, destroy, .style = "fused"},

const compare_contender compare_array_loops[] = {
    CHAIN_BUILDS(CHAIN_CONTENDERS) // Each brings its commas.
    {"mixed", create_mixed, step_mixed, sum_words, .destroy = destroy},
    {"iterate", create_bodies, step_move, sum_positions, .destroy = destroy},
    {"fragmented", create_bodies, step_move, sum_positions, .destroy = destroy},
    {"half-disabled", create_half_disabled, step_enabled, sum_positions, .destroy = destroy},
    {0},
};
