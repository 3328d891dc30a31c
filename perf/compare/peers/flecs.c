// The entity workloads in flecs, through its C API: systems in its pipeline, tables looked up
// ahead, and its own worker threads.
#include "perf/compare/kernels.h"
#include "perf/compare/libraries.h"

// The guard lets tools read this file where flecs is not installed.
#ifdef COMPARE_HAVE_FLECS
#include <flecs.h>
#include <stdlib.h>

typedef struct population {
    compare_setting setting;
    ecs_world_t *world;
    ecs_entity_t pos, vel, value, columns[MIXED_COLUMNS], extras[COMPARE_MAX_COLUMNS];
    ecs_table_t *bodies;
    ecs_entity_t *ids, *counters;
    vec3 *given_pos, *given_vel;
    size_t alive, changed_count;
    ecs_entity_t changed[SPARSE_WRITES];
    uint32_t tick;
    uint64_t sum;
} population;

static ecs_entity_t component(const population *c, ecs_size_t size, ecs_size_t alignment) {
    return ecs_component_init(
        c->world, &(ecs_component_desc_t){.entity = ecs_new_low_id(c->world),
                                          .type = {.size = size, .alignment = alignment}});
}

static population *create_world(const compare_setting *setting, bool toggles) {
    population *c = compare_allocate(1, sizeof *c);
    c->setting = *setting;
    c->world = ecs_mini();
    ECS_IMPORT(c->world, FlecsPipeline);
    if (setting->workers > 1) ecs_set_threads(c->world, (int32_t)setting->workers);
    c->pos = component(c, sizeof(vec3), _Alignof(vec3));
    c->vel = component(c, sizeof(vec3), _Alignof(vec3));
    c->value = component(c, sizeof(uint32_t), _Alignof(uint32_t));
    if (toggles) ecs_add_id(c->world, c->vel, EcsCanToggle);
    c->bodies = ecs_table_add_id(c->world, ecs_table_add_id(c->world, NULL, c->pos), c->vel);
    for (size_t n = 0; n < compare_extra_columns(setting); n++) {
        c->extras[n] = component(c, sizeof(vec3), _Alignof(vec3));
        c->bodies = ecs_table_add_id(c->world, c->bodies, c->extras[n]);
    }
    c->ids = compare_allocate(2 * setting->count, sizeof *c->ids);
    c->counters = c->ids + setting->count;
    c->given_pos = compare_allocate(2 * setting->count, sizeof(vec3));
    c->given_vel = c->given_pos + setting->count;
    for (size_t i = 0; i < setting->count; i++) {
        c->given_pos[i] = first_pos(i);
        c->given_vel[i] = first_vel(i);
    }
    return c;
}

static void *create_empty(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return create_world(setting, false);
}

static void destroy(void *state) {
    population *c = state;
    ecs_fini(c->world);
    free(c->ids);
    free(c->given_pos);
    free(c);
}

static void spawn(void *state) {
    population *c = state;
    const int32_t pos = ecs_table_get_column_index(c->world, c->bodies, c->pos);
    const int32_t vel = ecs_table_get_column_index(c->world, c->bodies, c->vel);
    const size_t extra_count = compare_extra_columns(&c->setting);
    int32_t extras[COMPARE_MAX_COLUMNS];
    for (size_t n = 0; n < extra_count; n++) {
        extras[n] = ecs_table_get_column_index(c->world, c->bodies, c->extras[n]);
    }
    for (size_t i = 0; i < c->setting.count; i++) {
        c->ids[i] = ecs_new_w_table(c->world, c->bodies);
        *(vec3 *)ecs_table_get_column(c->bodies, pos, (int32_t)i) = c->given_pos[i];
        *(vec3 *)ecs_table_get_column(c->bodies, vel, (int32_t)i) = c->given_vel[i];
        for (size_t n = 0; n < extra_count; n++) {
            *(vec3 *)ecs_table_get_column(c->bodies, extras[n], (int32_t)i) = c->given_vel[i];
        }
    }
    c->alive = c->setting.count;
}

static void spawn_described(population *c, ecs_bulk_desc_t *desc) {
    desc->count = (int32_t)c->setting.count;
    memcpy(c->ids, ecs_bulk_init(c->world, desc), c->setting.count * sizeof *c->ids);
    c->alive = c->setting.count;
}

static void spawn_bulk(void *state) {
    population *c = state;
    spawn_described(c, &(ecs_bulk_desc_t){.ids = {c->pos, c->vel},
                                          .data = (void *[]){c->given_pos, c->given_vel}});
}

static void despawn(void *state) {
    population *c = state;
    for (size_t i = 0; i < c->alive; i++) ecs_delete(c->world, c->ids[i]);
    c->alive = 0;
}

static void fill(void *state) {
    population *c = state;
    spawn(c);
    if (c->setting.shuffled) compare_shuffle(c->ids, c->alive);
}

static void clear(void *state) {
    population *c = state;
    if (c->setting.shuffled) compare_shuffle(c->ids, c->alive);
    despawn(c);
}

static void *create_full(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_empty(setting, threads);
    fill(c);
    return c;
}

static vec3 vec3_of(const population *c, size_t index, ecs_entity_t id) {
    return *(const vec3 *)ecs_get_id(c->world, c->ids[index], id);
}

static uint32_t word_of(const population *c, ecs_entity_t entity, ecs_entity_t id) {
    return *(const uint32_t *)ecs_get_id(c->world, entity, id);
}

static uint64_t sum_spawned(void *state) {
    const population *c = state;
    uint64_t sum = (uint64_t)ecs_count_id(c->world, c->pos);
    for (size_t i = 0; i < c->alive; i++) {
        sum = digest_vec3(digest_vec3(sum, vec3_of(c, i, c->pos)), vec3_of(c, i, c->vel));
        for (size_t n = 0; n < compare_extra_columns(&c->setting); n++) {
            sum = digest_vec3(sum, vec3_of(c, i, c->extras[n]));
        }
    }
    return sum;
}

static uint64_t sum_positions(void *state) {
    const population *c = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < c->alive; i++) sum = digest_vec3(sum, vec3_of(c, i, c->pos));
    return sum;
}

/// `read` may be 0.
static void add_system(const population *c, ecs_iter_action_t callback, ecs_entity_t written,
                       ecs_entity_t read) {
    ecs_system_desc_t desc = {
        .phase = EcsOnUpdate, .callback = callback, .multi_threaded = c->setting.workers > 1};
    desc.query.terms[0] = (ecs_term_t){.id = written, .src.id = EcsSelf, .inout = EcsInOut};
    if (read) desc.query.terms[1] = (ecs_term_t){.id = read, .src.id = EcsSelf, .inout = EcsIn};
    compare_require(ecs_system_init(c->world, &desc) != 0, "add a system to flecs");
}

static void progress(void *state) {
    ecs_progress(((population *)state)->world, 1.0f / 64);
}

#define PAIR_SYSTEM(name, kernel)                                                                  \
    static void name(ecs_iter_t *it) {                                                             \
        vec3 *restrict written = ecs_field(it, vec3, 0);                                           \
        const vec3 *restrict read = ecs_field(it, vec3, 1);                                        \
        for (int32_t i = 0, count = it->count; i < count; i++) kernel(&written[i], &read[i]);      \
    }
#define SINGLE_SYSTEM(name, kernel)                                                                \
    static void name(ecs_iter_t *it) {                                                             \
        vec3 *written = ecs_field(it, vec3, 0);                                                    \
        for (int32_t i = 0, count = it->count; i < count; i++) kernel(&written[i]);                \
    }

PAIR_SYSTEM(pull, negate)
PAIR_SYSTEM(drag, damp)
PAIR_SYSTEM(move, advance)
SINGLE_SYSTEM(limit_speed, clamp_vel)
SINGLE_SYSTEM(confine, clamp_pos)

static void *create_chain(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_empty(setting, threads);
    const ecs_entity_t acc = component(c, sizeof(vec3), _Alignof(vec3));
    spawn_described(c, &(ecs_bulk_desc_t){.ids = {c->pos, c->vel, acc},
                                          .data = (void *[]){c->given_pos, c->given_vel, NULL}});
    add_system(c, pull, acc, c->pos);
    add_system(c, drag, acc, c->vel);
    add_system(c, move, c->vel, acc);
    add_system(c, limit_speed, c->vel, 0);
    add_system(c, move, c->pos, c->vel);
    add_system(c, confine, c->pos, 0);
    return c;
}

static void *create_iterate(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_full(setting, threads);
    add_system(c, move, c->pos, c->vel);
    return c;
}

static void *create_fragmented(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_iterate(setting, threads);
    for (size_t bit = 0; bit < FRAGMENT_MARKERS; bit++) {
        const ecs_entity_t marker = ecs_new_low_id(c->world);
        for (size_t i = 0; i < c->alive; i++) {
            if (i >> bit & 1) ecs_add_id(c->world, c->ids[i], marker);
        }
    }
    return c;
}

static void enable_all(const population *c, bool enabled) {
    for (size_t i = 0; i < c->alive; i++) ecs_enable_id(c->world, c->ids[i], c->vel, enabled);
}

static void *create_toggled(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    population *c = create_world(setting, true);
    spawn_bulk(c);
    enable_all(c, true); // Gives every entity its bit, so that all stay in one table.
    return c;
}

static void *create_half_disabled(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_toggled(setting, threads);
    for (size_t i = 0; i < c->alive; i++) {
        ecs_enable_id(c->world, c->ids[i], c->vel, !starts_disabled(i));
    }
    add_system(c, move, c->pos, c->vel);
    return c;
}

static void toggle(void *state) {
    enable_all(state, false);
    enable_all(state, true);
}

static uint64_t count_enabled(const population *c) {
    uint64_t count = 0;
    for (size_t i = 0; i < c->alive; i++) count += ecs_is_enabled_id(c->world, c->ids[i], c->vel);
    return count;
}

static uint64_t sum_toggles(void *state) {
    const uint64_t enabled = count_enabled(state);
    enable_all(state, false);
    return digest(enabled, 2 * count_enabled(state));
}

static void hash_own(ecs_iter_t *it) {
    uint32_t *own = ecs_field(it, uint32_t, 0);
    for (int32_t i = 0, count = it->count; i < count; i++) own[i] = hash_rounds(own[i]);
}

static void hash_with_source(ecs_iter_t *it) {
    uint32_t *restrict own = ecs_field(it, uint32_t, 0);
    const uint32_t *restrict source = ecs_field(it, uint32_t, 1);
    for (int32_t i = 0, count = it->count; i < count; i++) own[i] = hash_rounds(own[i] ^ source[i]);
}

static void *create_mixed(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_empty(setting, threads);
    ecs_bulk_desc_t desc = {0};
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        desc.ids[column] = c->columns[column] = component(c, sizeof(uint32_t), _Alignof(uint32_t));
    }
    spawn_described(c, &desc);
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        for (size_t i = 0; i < c->alive; i++) {
            const uint32_t word = first_word(i, column);
            ecs_set_id(c->world, c->ids[i], c->columns[column], sizeof word, &word);
        }
        const ecs_entity_t source = column < MIXED_SOURCES ? 0 : c->columns[column - MIXED_SOURCES];
        add_system(c, source ? hash_with_source : hash_own, c->columns[column], source);
    }
    return c;
}

static uint64_t sum_words(void *state) {
    const population *c = state;
    uint64_t sum = 0;
    for (size_t column = 0; column < MIXED_COLUMNS; column++) {
        for (size_t i = 0; i < c->alive; i++) {
            sum = digest(sum, word_of(c, c->ids[i], c->columns[column]));
        }
    }
    return sum;
}

static void add_all(const population *c) {
    const bool deferred = c->setting.variant == COMPARE_BY_COMMANDS;
    if (deferred) ecs_defer_begin(c->world);
    for (uint32_t i = 0; i < c->alive; i++) ecs_set_id(c->world, c->ids[i], c->value, sizeof i, &i);
    if (deferred) ecs_defer_end(c->world);
}

static void add_remove(void *state) {
    const population *c = state;
    const bool deferred = c->setting.variant == COMPARE_BY_COMMANDS;
    add_all(c);
    if (deferred) ecs_defer_begin(c->world);
    for (size_t i = 0; i < c->alive; i++) ecs_remove_id(c->world, c->ids[i], c->value);
    if (deferred) ecs_defer_end(c->world);
}

static uint64_t sum_added(void *state) {
    const population *c = state;
    uint64_t sum = (uint64_t)ecs_count_id(c->world, c->value);
    add_all(c);
    for (size_t i = 0; i < c->alive; i++) sum = digest(sum, word_of(c, c->ids[i], c->value));
    return sum;
}

static void *create_shuffled(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_full(setting, threads);
    compare_shuffle(c->ids, c->alive);
    return c;
}

static void get(void *state) {
    population *c = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < c->alive; i++) sum += bits_of(vec3_of(c, i, c->pos).x);
    c->sum += sum;
}

// Its change detection marks whole tables, so listing the entities in an observer is faster.
static void note_changed(ecs_iter_t *it) {
    population *c = it->ctx;
    for (int32_t i = 0; i < it->count; i++) c->changed[c->changed_count++] = it->entities[i];
}

static void *create_watched(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_empty(setting, threads);
    spawn_described(c, &(ecs_bulk_desc_t){.ids = {c->value}});
    compare_shuffle(c->ids, c->alive);
    ecs_observer_init(c->world,
                      &(ecs_observer_desc_t){.query.terms = {{.id = c->value, .src.id = EcsSelf}},
                                             .events = {EcsOnSet},
                                             .callback = note_changed,
                                             .ctx = c});
    return c;
}

static void change_few(void *state) {
    population *c = state;
    const ecs_entity_t *ids = c->ids + sparse_window(c->tick++, c->alive);
    for (uint32_t i = 0; i < SPARSE_WRITES; i++) {
        ecs_set_id(c->world, ids[i], c->value, sizeof i, &(uint32_t){c->tick + i});
    }
    for (size_t i = 0; i < c->changed_count; i++) c->sum += word_of(c, c->changed[i], c->value);
    c->changed_count = 0;
}

static uint64_t sum_so_far(void *state) {
    return ((population *)state)->sum;
}

static void increment(ecs_iter_t *it) {
    uint64_t *values = ecs_field(it, uint64_t, 0);
    for (int32_t i = 0, count = it->count; i < count; i++) values[i]++;
}

// A singleton is a component on one entity here, so only the sharing differs between variants.
static void *create_counters(const compare_setting *setting, const compare_threads *threads) {
    if (setting->variant == COMPARE_SKIPPED) return NULL; // It has no gate on a user's test.
    population *c = create_empty(setting, threads);
    for (size_t i = 0; i < setting->count; i++) {
        const bool shares = setting->variant == COMPARE_CONFLICTING && i > 0;
        c->counters[i] = shares ? c->counters[0] : component(c, sizeof c->sum, _Alignof(uint64_t));
        c->ids[i] = shares ? c->ids[0] : ecs_new(c->world);
        ecs_set_id(c->world, c->ids[i], c->counters[i], sizeof c->sum, &(uint64_t){0});
        add_system(c, increment, c->counters[i], 0);
    }
    return c;
}

static uint64_t sum_counters(void *state) {
    const population *c = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < c->setting.count; i++) {
        sum = digest(sum, *(const uint64_t *)ecs_get_id(c->world, c->ids[i], c->counters[i]));
    }
    return sum;
}

static const compare_contender contenders[] = {
    {"chain", create_chain, progress, sum_positions, .destroy = destroy},
    {"mixed", create_mixed, progress, sum_words, .destroy = destroy},
    {"iterate", create_iterate, progress, sum_positions, .destroy = destroy},
    {"fragmented", create_fragmented, progress, sum_positions, .destroy = destroy},
    {"half-disabled", create_half_disabled, progress, sum_positions, .destroy = destroy},
    {"toggle", create_toggled, toggle, sum_toggles, .destroy = destroy},
    {"sparse-change", create_watched, change_few, sum_so_far, .destroy = destroy},
    {"spawn", create_empty, spawn, sum_spawned, destroy, .prepare = clear},
    {"despawn", create_empty, despawn, sum_spawned, destroy, .prepare = fill},
    {"spawn-bulk", create_empty, spawn_bulk, sum_spawned, destroy, .prepare = clear},
    {"add-remove", create_full, add_remove, sum_added, .destroy = destroy},
    {"get", create_shuffled, get, sum_so_far, .destroy = destroy},
    {"systems", create_counters, progress, sum_counters, .destroy = destroy},
    {0},
};

const compare_library compare_flecs = {
    "flecs",
    COMPARE_VERSION(FLECS_VERSION_MAJOR, FLECS_VERSION_MINOR, FLECS_VERSION_PATCH),
    NULL,
    {contenders, compare_flecs_seven},
};
#endif
