// `seven` over plain arrays, on one thread: a table for each set of components, and each system as
// a loop over the tables that have what it needs.
#include "perf/compare/seven.h"
#include "perf/compare/libraries.h"

#include <stdlib.h>

enum { TABLES = 2 * (LACKS_NOTHING + 1) };

/// A column that its entities lack is NULL.
typedef struct table {
    size_t count;
    seven_pos *restrict pos;
    seven_vel *restrict vel;
    seven_state *restrict state;
    seven_role *restrict role;
    seven_health *restrict health;
    seven_damage *restrict damage;
    seven_glyph *restrict glyph;
} table;

typedef struct game {
    table tables[TABLES];
    seven_frame frame;
} game;

static table *table_of(game *g, const seven_entity *e) {
    return &g->tables[2 * e->lack + e->fighter];
}

static void allocate_columns(table *t, seven_lack lack, bool fighters) {
    if (lack != LACKS_POS) t->pos = compare_allocate(t->count, sizeof *t->pos);
    if (lack != LACKS_VEL) t->vel = compare_allocate(t->count, sizeof *t->vel);
    if (lack != LACKS_STATE) t->state = compare_allocate(t->count, sizeof *t->state);
    if (!fighters) return;
    t->role = compare_allocate(t->count, sizeof *t->role);
    t->health = compare_allocate(t->count, sizeof *t->health);
    t->damage = compare_allocate(t->count, sizeof *t->damage);
    t->glyph = compare_allocate(t->count, sizeof *t->glyph);
}

static void append(table *t, const seven_entity *e) {
    const size_t row = t->count++;
    if (t->pos) t->pos[row] = e->pos;
    if (t->vel) t->vel[row] = e->vel;
    if (t->state) t->state[row] = e->state;
    if (!t->role) return;
    t->role[row] = e->role;
    t->health[row] = e->health;
    t->damage[row] = e->damage;
    t->glyph[row] = e->glyph;
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    if (setting->workers > 1) return NULL;
    game *g = compare_allocate(1, sizeof *g);
    for (size_t i = 0; i < setting->count; i++) {
        const seven_entity first = seven_first(i);
        table_of(g, &first)->count++;
    }
    for (size_t n = 0; n < TABLES; n++) {
        allocate_columns(&g->tables[n], (seven_lack)(n / 2), n % 2);
        g->tables[n].count = 0;
    }
    for (size_t i = 0; i < setting->count; i++) {
        const seven_entity first = seven_first(i);
        append(table_of(g, &first), &first);
    }
    return g;
}

static void destroy(void *state) {
    game *g = state;
    for (table *t = g->tables; t < g->tables + TABLES; t++) {
        void *columns[] = {t->pos, t->vel, t->state, t->role, t->health, t->damage, t->glyph};
        for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) free(columns[i]);
    }
    free(g);
}

// The table is copied, so that a store to a glyph cannot be taken to change its pointers.
#define SYSTEM(matches, call)                                                                      \
    for (size_t n = 0; n < TABLES; n++) {                                                          \
        const table t = g->tables[n];                                                              \
        if (!(matches)) continue;                                                                  \
        for (size_t i = 0; i < t.count; i++) call;                                                 \
    }

static void step_bodies(const game *g) {
    SYSTEM(t.pos && t.vel, seven_move(&t.pos[i], &t.vel[i]))
    SYSTEM(t.state, seven_advance(&t.state[i]))
    SYSTEM(t.pos && t.vel && t.state, seven_steer(&t.pos[i], &t.vel[i], &t.state[i]))
}

static void step_fighters(game *g) {
    SYSTEM(t.health, seven_update_health(&t.health[i]))
    SYSTEM(t.health, seven_take_damage(&t.health[i], &t.damage[i]))
    SYSTEM(t.glyph, seven_pick_glyph(&t.glyph[i], &t.role[i], &t.health[i]))
    SYSTEM(t.pos && t.glyph, seven_draw(&g->frame, &t.pos[i], &t.glyph[i]))
}

static void step(void *state) {
    step_bodies(state);
    step_fighters(state);
}

static uint64_t checksum(void *state) {
    const game *g = state;
    uint64_t sum = seven_digest_frame(&g->frame);
    for (const table *t = g->tables; t < g->tables + TABLES; t++) {
        for (size_t i = 0; i < t->count; i++) {
            sum += seven_digest(
                (seven_written){t->pos ? &t->pos[i] : NULL, t->vel ? &t->vel[i] : NULL,
                                t->state ? &t->state[i] : NULL, t->health ? &t->health[i] : NULL,
                                t->glyph ? &t->glyph[i] : NULL});
        }
    }
    return sum;
}

const compare_contender compare_array_seven[] = {
    {"seven", create, step, checksum, .destroy = destroy},
    {0},
};
