// The by-id workloads in Weft: one public call for each entity, with its checks on. The checksums
// would show a call that failed.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

#include <stdlib.h>

typedef struct population {
    fixture fixture;
    weft_component value;
    vec3 *given_pos, *given_vel;
    uint32_t tick;
    uint64_t sum;
} population;

static void *create_empty(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    population *c = fixture_create(sizeof *c, setting, false);
    c->value = fixture_component(&c->fixture, "Value", 0, sizeof(uint32_t));
    c->given_pos = compare_allocate(2 * setting->count, sizeof(vec3));
    c->given_vel = c->given_pos + setting->count;
    for (size_t i = 0; i < setting->count; i++) {
        c->given_pos[i] = first_pos(i);
        c->given_vel[i] = first_vel(i);
    }
    return c;
}

static void destroy(void *state) {
    free(((population *)state)->given_pos);
    fixture_destroy(state);
}

static void spawn(void *state) {
    const population *c = state;
    const fixture *f = state;
    for (size_t i = 0; i < f->setting.count; i++) {
        f->ids[i] = WEFT_SPAWN(f->world, WEFT_VALUE(f->pos, c->given_pos[i]),
                               WEFT_VALUE(f->vel, c->given_vel[i]));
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

static void *create_full(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_empty(setting, threads);
    fixture_spawn_all(&c->fixture);
    return c;
}

static uint64_t sum_spawned(void *state) {
    const fixture *f = state;
    const size_t count = weft_world_count(f->world);
    uint64_t sum = count;
    for (size_t i = 0; i < count; i++) {
        sum = digest_vec3(sum, *WEFT_GET(f->world, f->ids[i], vec3, f->pos));
        sum = digest_vec3(sum, *WEFT_GET(f->world, f->ids[i], vec3, f->vel));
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
        weft_cmd_set(ctx, c->fixture.ids[i], WEFT_VALUE(c->value, (uint32_t){(uint32_t)i}));
    }
}

static void record_removes(weft_ctx *ctx) {
    const population *c = weft_ctx_user(ctx);
    for (size_t i = 0; i < c->fixture.setting.count; i++)
        weft_cmd_remove(ctx, c->fixture.ids[i], c->value);
}

static void add_all(population *c) {
    const fixture *f = &c->fixture;
    if (f->setting.variant == COMPARE_BY_COMMANDS) {
        weft_world_run(f->world, record_adds, c);
        return;
    }
    for (size_t i = 0; i < f->setting.count; i++) {
        weft_set(f->world, f->ids[i], WEFT_VALUE(c->value, (uint32_t){(uint32_t)i}));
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
    for (size_t i = 0; i < f->setting.count; i++) weft_remove(f->world, f->ids[i], c->value);
}

static uint64_t sum_added(void *state) {
    population *c = state;
    const fixture *f = state;
    uint64_t sum = count_enabled(f, c->value);
    add_all(c);
    compare_require(count_enabled(f, c->value) == f->setting.count, "add a component");
    for (size_t i = 0; i < f->setting.count; i++) {
        sum = digest(sum, *WEFT_GET(f->world, f->ids[i], uint32_t, c->value));
    }
    return sum;
}

static void shuffle_ids(fixture *f) {
    uint32_t *order = compare_shuffled(f->setting.count);
    weft_entity *ids = compare_allocate(f->setting.count, sizeof *ids);
    for (size_t i = 0; i < f->setting.count; i++) ids[i] = f->ids[order[i]];
    free(f->ids);
    free(order);
    f->ids = ids;
}

static void *create_shuffled(const compare_setting *setting, const compare_threads *threads) {
    fixture *f = create_full(setting, threads);
    shuffle_ids(f);
    return f;
}

enum { BATCH = 250 };
_Static_assert(SPARSE_WRITES % BATCH == 0, "a tick's writes are whole batches");

static uint64_t get_batched(const fixture *f) {
    uint64_t sum = 0;
    for (size_t done = 0; done < f->setting.count; done += BATCH) {
        const size_t count = f->setting.count - done < BATCH ? f->setting.count - done : BATCH;
        const void *found[BATCH];
        compare_require(!weft_get_many(f->world, f->ids + done, count, f->pos, sizeof(vec3), found),
                        "get values");
        for (size_t i = 0; i < count; i++) sum += bits_of(((const vec3 *)found[i])->x);
    }
    return sum;
}

static uint64_t get_singly(const fixture *f) {
    uint64_t sum = 0;
    for (size_t i = 0; i < f->setting.count; i++) {
        sum += bits_of(WEFT_GET(f->world, f->ids[i], vec3, f->pos)->x);
    }
    return sum;
}

static void get(void *state) {
    population *c = state;
    c->sum +=
        c->fixture.setting.variant == COMPARE_BATCHED ? get_batched(state) : get_singly(state);
}

static void visit_changed(weft_ctx *ctx, const weft_view *view) {
    const uint32_t *values = WEFT_READ(view, uint32_t, 0);
    uint64_t sum = 0;
    WEFT_EACH_ROW(view, i) sum += values[i];
    ((population *)weft_ctx_user(ctx))->sum += sum;
}

static void *create_watched(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_empty(setting, threads);
    fixture *f = &c->fixture;
    const weft_value zeros = weft_zeroed(c->value);
    compare_require(!weft_spawn_many(f->world, setting->count, &zeros, 1, f->ids), "spawn in bulk");
    shuffle_ids(f);
    fixture_add(f, &(weft_system_desc){.query = {weft_reads(c->value)},
                                       .changed = {c->value},
                                       .each = visit_changed,
                                       .user = c});
    fixture_tick(f); // A new system sees every entity once.
    return c;
}

static void change_batched(const population *c, const weft_entity *ids) {
    for (uint32_t done = 0; done < SPARSE_WRITES; done += BATCH) {
        void *found[BATCH];
        compare_require(
            !weft_edit_many(c->fixture.world, ids + done, BATCH, c->value, sizeof(uint32_t), found),
            "edit values");
        for (uint32_t i = 0; i < BATCH; i++) *(uint32_t *)found[i] = c->tick + done + i;
    }
}

static void change_singly(const population *c, const weft_entity *ids) {
    for (uint32_t i = 0; i < SPARSE_WRITES; i++) {
        *WEFT_EDIT(c->fixture.world, ids[i], uint32_t, c->value) = c->tick + i;
    }
}

static void change_few(void *state) {
    population *c = state;
    const weft_entity *ids = c->fixture.ids + sparse_window(c->tick++, c->fixture.setting.count);
    (c->fixture.setting.variant == COMPARE_BATCHED ? change_batched : change_singly)(c, ids);
    fixture_tick(c);
}

static uint64_t sum_so_far(void *state) {
    return ((population *)state)->sum;
}

const compare_contender compare_weft_structure[] = {
    {"toggle", create_full, toggle, sum_toggles, .destroy = destroy},
    {"sparse-change", create_watched, change_few, sum_so_far, .destroy = destroy},
    {"spawn", create_empty, spawn, sum_spawned, destroy, .prepare = despawn},
    {"despawn", create_empty, despawn, sum_spawned, destroy, .prepare = spawn},
    {"spawn-bulk", create_empty, spawn_bulk, sum_spawned, destroy, .prepare = despawn},
    {"add-remove", create_full, add_remove, sum_added, .destroy = destroy},
    {"get", create_shuffled, get, sum_so_far, .destroy = destroy},
    {0},
};
