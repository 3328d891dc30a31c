// The by-id workloads over plain arrays: dense columns, a record from each id to its row, and bit
// sets. Nothing is checked and nothing grows, so this is a floor, not a library. It has no
// free ids and two columns, so it stays out of the shuffled and the wide rows.
#include "perf/compare/kernels.h"
#include "perf/compare/libraries.h"

#include <stdlib.h>

typedef struct table {
    size_t count, rows, words;
    vec3 *pos, *vel, *given_pos, *given_vel;
    uint32_t *row_of, *id_of, *order, *values;
    uint64_t *marked;
    uint32_t tick;
    uint64_t sum;
} table;

static void *create_empty(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    if (setting->shuffled || setting->columns) return NULL;
    table *t = compare_allocate(1, sizeof *t);
    const size_t count = t->count = setting->count;
    t->words = count / 64 + 1;
    t->pos = compare_allocate(4 * count, sizeof(vec3));
    t->vel = t->pos + count;
    t->given_pos = t->vel + count;
    t->given_vel = t->given_pos + count;
    t->row_of = compare_allocate(3 * count, sizeof(uint32_t));
    t->id_of = t->row_of + count;
    t->values = t->id_of + count;
    t->marked = compare_allocate(t->words, sizeof *t->marked);
    t->order = compare_shuffled(count);
    for (size_t i = 0; i < count; i++) {
        t->given_pos[i] = first_pos(i);
        t->given_vel[i] = first_vel(i);
    }
    return t;
}

static void destroy(void *state) {
    table *t = state;
    free(t->pos);
    free(t->row_of);
    free(t->marked);
    free(t->order);
    free(t);
}

static void spawn(void *state) {
    table *t = state;
    for (uint32_t id = 0; id < t->count; id++) {
        const size_t row = t->rows++;
        t->pos[row] = t->given_pos[id];
        t->vel[row] = t->given_vel[id];
        t->id_of[row] = id;
        t->row_of[id] = (uint32_t)row;
    }
}

static void spawn_bulk(void *state) {
    table *t = state;
    memcpy(t->pos, t->given_pos, t->count * sizeof(vec3));
    memcpy(t->vel, t->given_vel, t->count * sizeof(vec3));
    for (uint32_t id = 0; id < t->count; id++) t->id_of[id] = t->row_of[id] = id;
    t->rows = t->count;
}

static void despawn(void *state) {
    table *t = state;
    for (size_t id = 0; t->rows; id++) {
        const size_t row = t->row_of[id], last = --t->rows;
        t->pos[row] = t->pos[last];
        t->vel[row] = t->vel[last];
        t->id_of[row] = t->id_of[last];
        t->row_of[t->id_of[row]] = (uint32_t)row;
    }
}

static void *create_full(const compare_setting *setting, const compare_threads *threads) {
    table *t = create_empty(setting, threads);
    if (t) spawn(t);
    return t;
}

static uint64_t sum_spawned(void *state) {
    const table *t = state;
    uint64_t sum = t->rows;
    for (size_t id = 0; id < t->rows; id++) {
        sum = digest_vec3(digest_vec3(sum, t->pos[t->row_of[id]]), t->vel[t->row_of[id]]);
    }
    return sum;
}

static void mark(table *t, size_t row) {
    t->marked[row / 64] |= (uint64_t)1 << row % 64;
}

static uint64_t count_marked(const table *t) {
    uint64_t count = 0;
    for (size_t word = 0; word < t->words; word++) {
        count += (uint64_t)__builtin_popcountll(t->marked[word]);
    }
    return count;
}

static void mark_all(table *t) {
    for (size_t id = 0; id < t->count; id++) mark(t, t->row_of[id]);
}

static void unmark_all(table *t) {
    for (size_t id = 0; id < t->count; id++) {
        const size_t row = t->row_of[id];
        t->marked[row / 64] &= ~((uint64_t)1 << row % 64);
    }
}

static void toggle(void *state) {
    mark_all(state);
    unmark_all(state);
}

static uint64_t sum_toggles(void *state) {
    table *t = state;
    const uint64_t enabled = t->count - count_marked(t);
    mark_all(t);
    return digest(enabled, 2 * (t->count - count_marked(t)));
}

static void add_all(table *t) {
    for (uint32_t id = 0; id < t->count; id++) {
        t->values[t->row_of[id]] = id;
        mark(t, t->row_of[id]);
    }
}

static void add_remove(void *state) {
    add_all(state);
    unmark_all(state);
}

static uint64_t sum_added(void *state) {
    table *t = state;
    uint64_t sum = count_marked(t);
    add_all(t);
    for (size_t id = 0; id < t->count; id++) sum = digest(sum, t->values[t->row_of[id]]);
    return sum;
}

static void get(void *state) {
    table *t = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < t->count; i++) sum += bits_of(t->pos[t->row_of[t->order[i]]].x);
    t->sum += sum;
}

static void change_few(void *state) {
    table *t = state;
    const uint32_t *ids = t->order + sparse_window(t->tick++, t->count);
    for (uint32_t i = 0; i < SPARSE_WRITES; i++) {
        t->values[ids[i]] = t->tick + i;
        mark(t, ids[i]);
    }
    uint64_t sum = 0;
    for (size_t word = 0, words = t->words; word < words; word++) {
        if (!t->marked[word]) continue;
        for (uint64_t bits = t->marked[word]; bits; bits &= bits - 1) {
            sum += t->values[word * 64 + (size_t)__builtin_ctzll(bits)];
        }
        t->marked[word] = 0;
    }
    t->sum += sum;
}

static uint64_t sum_so_far(void *state) {
    return ((table *)state)->sum;
}

const compare_contender compare_array_tables[] = {
    {"toggle", create_full, toggle, sum_toggles, .destroy = destroy},
    {"sparse-change", create_full, change_few, sum_so_far, .destroy = destroy},
    {"spawn", create_empty, spawn, sum_spawned, destroy, .prepare = despawn},
    {"despawn", create_empty, despawn, sum_spawned, destroy, .prepare = spawn},
    {"spawn-bulk", create_empty, spawn_bulk, sum_spawned, destroy, .prepare = despawn},
    {"add-remove", create_full, add_remove, sum_added, .destroy = destroy},
    {"get", create_full, get, sum_so_far, .destroy = destroy},
    {0},
};
