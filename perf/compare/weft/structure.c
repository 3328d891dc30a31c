// The structural workloads in Weft: one public call for each entity, with its checks on. The
// checksums would show a call that failed.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

#include <stdlib.h>

typedef struct population {
    fixture fixture;
    weft_component extras[COMPARE_MAX_COLUMNS];
    weft_component added[2]; ///< For even and for odd indices: one component, unless by turns.
    vec3 *given_pos, *given_vel;
    uint32_t *given_values;
} population;

static void *create_empty(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    population *c = fixture_create(sizeof *c, setting, false);
    for (size_t n = 0; n < compare_extra_columns(setting); n++) {
        c->extras[n] = fixture_component(&c->fixture, "Extra", n, sizeof(vec3));
    }
    c->added[0] = c->added[1] = fixture_component(&c->fixture, "Value", 0, sizeof(uint32_t));
    if (setting->variant == COMPARE_RESIDENT) {
        c->added[0] = c->added[1] = weft_component_register(
            c->fixture.world,
            &(weft_component_desc){.name = "Resident", .size = sizeof(uint32_t), .resident = true});
    }
    if (setting->variant == COMPARE_BY_TURNS) {
        c->added[1] = fixture_component(&c->fixture, "Value", 1, sizeof(uint32_t));
    }
    c->given_pos = compare_allocate(2 * setting->count, sizeof(vec3));
    c->given_vel = c->given_pos + setting->count;
    c->given_values = compare_allocate(setting->count, sizeof *c->given_values);
    for (size_t i = 0; i < setting->count; i++) {
        c->given_values[i] = (uint32_t)i;
        c->given_pos[i] = first_pos(i);
        c->given_vel[i] = first_vel(i);
    }
    return c;
}

static void destroy(void *state) {
    free(((population *)state)->given_pos);
    free(((population *)state)->given_values);
    fixture_destroy(state);
}

static void spawn_wide(const population *c) {
    const fixture *f = &c->fixture;
    const size_t extras = compare_extra_columns(&f->setting);
    weft_value values[COMPARE_MAX_COLUMNS];
    for (size_t i = 0; i < f->setting.count; i++) {
        values[0] = WEFT_VALUE(f->pos, c->given_pos[i]);
        values[1] = WEFT_VALUE(f->vel, c->given_vel[i]);
        for (size_t n = 0; n < extras; n++)
            values[2 + n] = WEFT_VALUE(c->extras[n], c->given_vel[i]);
        f->ids[i] = weft_spawn(f->world, values, 2 + extras);
    }
}

static void spawn(void *state) {
    const population *c = state;
    const fixture *f = state;
    if (f->setting.columns) {
        spawn_wide(c);
        return;
    }
    for (size_t i = 0; i < f->setting.count; i++) {
        f->ids[i] = WEFT_SPAWN(f->world, WEFT_VALUE(f->pos, c->given_pos[i]),
                               WEFT_VALUE(f->vel, c->given_vel[i]));
    }
}

// By turns, it spawns two kinds that differ only in their middle component.
static void spawn_kinds(void *state) {
    const population *c = state;
    const fixture *f = state;
    for (size_t i = 0; i < f->setting.count; i++) {
        f->ids[i] = WEFT_SPAWN(f->world, WEFT_VALUE(f->pos, c->given_pos[i]),
                               weft_zeroed(c->added[i % 2]), WEFT_VALUE(f->vel, c->given_vel[i]));
    }
}

static void spawn_bulk(void *state) {
    const population *c = state;
    const fixture *f = state;
    const weft_value columns[] = {WEFT_VALUE(f->pos, *c->given_pos),
                                  WEFT_VALUE(f->vel, *c->given_vel)};
    weft_spawn_many(f->world, f->setting.count, columns, 2, f->ids);
}

static void despawn(void *state) {
    const fixture *f = state;
    const size_t count = weft_world_count(f->world);
    for (size_t i = 0; i < count; i++) weft_despawn(f->world, f->ids[i]);
}

static void shuffle_if_asked(const fixture *f) {
    if (f->setting.shuffled) compare_shuffle(f->ids, f->setting.count);
}

static void fill(void *state) {
    spawn(state);
    shuffle_if_asked(state);
}

static void clear(void *state) {
    shuffle_if_asked(state);
    despawn(state);
}

static void *create_full(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_empty(setting, threads);
    fill(c);
    return c;
}

static uint64_t sum_spawned(void *state) {
    const population *c = state;
    const fixture *f = state;
    const size_t count = weft_world_count(f->world);
    uint64_t sum = count;
    for (size_t i = 0; i < count; i++) {
        sum = digest_vec3(sum, *WEFT_GET(f->world, f->ids[i], vec3, f->pos));
        sum = digest_vec3(sum, *WEFT_GET(f->world, f->ids[i], vec3, f->vel));
        for (size_t n = 0; n < compare_extra_columns(&f->setting); n++) {
            sum = digest_vec3(sum, *WEFT_GET(f->world, f->ids[i], vec3, c->extras[n]));
        }
    }
    return sum;
}

static uint64_t count_enabled(const fixture *f, weft_component component) {
    uint64_t count = 0;
    for (size_t i = 0; i < f->setting.count; i++) {
        count += weft_presence_of(f->world, f->ids[i], component) == WEFT_ENABLED;
    }
    return count;
}

static void disable_all(const fixture *f) {
    for (size_t i = 0; i < f->setting.count; i++) weft_disable(f->world, f->ids[i], f->vel);
}

static void toggle(void *state) {
    const fixture *f = state;
    disable_all(f);
    for (size_t i = 0; i < f->setting.count; i++) weft_enable(f->world, f->ids[i], f->vel);
}

static uint64_t sum_toggles(void *state) {
    const fixture *f = state;
    const uint64_t enabled = count_enabled(f, f->vel);
    disable_all(f);
    return digest(enabled, 2 * count_enabled(f, f->vel));
}

static void record_adds(weft_ctx *ctx) {
    const population *c = weft_ctx_user(ctx);
    for (size_t i = 0; i < c->fixture.setting.count; i++) {
        weft_cmd_set(ctx, c->fixture.ids[i], WEFT_VALUE(c->added[i % 2], (uint32_t){(uint32_t)i}));
    }
}

static void record_removes(weft_ctx *ctx) {
    const population *c = weft_ctx_user(ctx);
    for (size_t i = 0; i < c->fixture.setting.count; i++)
        weft_cmd_remove(ctx, c->fixture.ids[i], c->added[i % 2]);
}

static void add_all(population *c) {
    const fixture *f = &c->fixture;
    if (f->setting.variant == COMPARE_BY_COMMANDS) {
        weft_world_run(f->world, record_adds, c);
        return;
    }
    if (f->setting.variant == COMPARE_BATCHED) {
        weft_set_many(f->world, f->ids, f->setting.count,
                      WEFT_VALUE(c->added[0], *c->given_values));
        return;
    }
    for (size_t i = 0; i < f->setting.count; i++) {
        weft_set(f->world, f->ids[i], WEFT_VALUE(c->added[i % 2], (uint32_t){(uint32_t)i}));
    }
}

static void add_remove(void *state) {
    population *c = state;
    const fixture *f = state;
    add_all(c);
    if (f->setting.variant == COMPARE_BY_COMMANDS) {
        weft_world_run(f->world, record_removes, c);
        return;
    }
    if (f->setting.variant == COMPARE_BATCHED) {
        weft_remove_many(f->world, f->ids, f->setting.count, c->added[0]);
        return;
    }
    for (size_t i = 0; i < f->setting.count; i++) weft_remove(f->world, f->ids[i], c->added[i % 2]);
}

static uint64_t count_added(const population *c) {
    const fixture *f = &c->fixture;
    uint64_t count = 0;
    for (size_t i = 0; i < f->setting.count; i++) {
        count += weft_presence_of(f->world, f->ids[i], c->added[i % 2]) == WEFT_ENABLED;
    }
    return count;
}

static uint64_t sum_added(void *state) {
    population *c = state;
    const fixture *f = state;
    uint64_t sum = count_added(c);
    add_all(c);
    compare_require(count_added(c) == f->setting.count, "add a component");
    for (size_t i = 0; i < f->setting.count; i++) {
        sum = digest(sum, *WEFT_GET(f->world, f->ids[i], uint32_t, c->added[i % 2]));
    }
    return sum;
}

const compare_contender compare_weft_structure[] = {
    {"toggle", create_full, toggle, sum_toggles, .destroy = destroy},
    {"spawn", create_empty, spawn, sum_spawned, destroy, .prepare = clear},
    {"spawn-kinds", create_empty, spawn_kinds, sum_spawned, destroy, .prepare = clear},
    {"despawn", create_empty, despawn, sum_spawned, destroy, .prepare = fill},
    {"spawn-bulk", create_empty, spawn_bulk, sum_spawned, destroy, .prepare = clear},
    {"add-remove", create_full, add_remove, sum_added, .destroy = destroy},
    {0},
};
