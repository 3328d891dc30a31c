// The by-id workloads in Weft: one public call for each entity, with its checks on. The checksums
// would show a call that failed.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/bed.h"

#include <stdlib.h>

typedef struct crowd {
    bed bed;
    weft_component value;
    vec3 *given_pos, *given_vel;
    uint32_t tick;
    uint64_t sum;
} crowd;

static void *create_empty(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    crowd *c = bed_create(sizeof *c, setting, false);
    c->value = bed_component(&c->bed, "Value", 0, sizeof(uint32_t));
    c->given_pos = compare_allocate(2 * setting->count, sizeof(vec3));
    c->given_vel = c->given_pos + setting->count;
    for (size_t i = 0; i < setting->count; i++) {
        c->given_pos[i] = first_pos(i);
        c->given_vel[i] = first_vel(i);
    }
    return c;
}

static void destroy(void *state) {
    free(((crowd *)state)->given_pos);
    bed_destroy(state);
}

static void spawn(void *state) {
    const crowd *c = state;
    const bed *b = state;
    for (size_t i = 0; i < b->setting.count; i++) {
        b->ids[i] = WEFT_SPAWN(b->world, WEFT_VALUE(b->pos, c->given_pos[i]),
                               WEFT_VALUE(b->vel, c->given_vel[i]));
    }
}

static void spawn_bulk(void *state) {
    const crowd *c = state;
    const bed *b = state;
    const weft_value columns[] = {WEFT_VALUE(b->pos, *c->given_pos),
                                  WEFT_VALUE(b->vel, *c->given_vel)};
    weft_spawn_many(b->world, b->setting.count, columns, 2, b->ids);
}

static void despawn(void *state) {
    const bed *b = state;
    const size_t count = weft_world_count(b->world);
    for (size_t i = 0; i < count; i++) weft_despawn(b->world, b->ids[i]);
}

static void *create_full(const compare_setting *setting, const compare_threads *threads) {
    crowd *c = create_empty(setting, threads);
    bed_spawn_all(&c->bed);
    return c;
}

static uint64_t sum_spawned(void *state) {
    const bed *b = state;
    const size_t count = weft_world_count(b->world);
    uint64_t sum = count;
    for (size_t i = 0; i < count; i++) {
        sum = digest_vec3(sum, *WEFT_GET(b->world, b->ids[i], vec3, b->pos));
        sum = digest_vec3(sum, *WEFT_GET(b->world, b->ids[i], vec3, b->vel));
    }
    return sum;
}

static uint64_t count_enabled(const bed *b, weft_component component) {
    uint64_t count = 0;
    for (size_t i = 0; i < b->setting.count; i++) {
        count += weft_presence_of(b->world, b->ids[i], component) == WEFT_ENABLED;
    }
    return count;
}

static void disable_all(const bed *b) {
    for (size_t i = 0; i < b->setting.count; i++) weft_disable(b->world, b->ids[i], b->vel);
}

static void toggle(void *state) {
    const bed *b = state;
    disable_all(b);
    for (size_t i = 0; i < b->setting.count; i++) weft_enable(b->world, b->ids[i], b->vel);
}

static uint64_t sum_toggles(void *state) {
    const bed *b = state;
    const uint64_t enabled = count_enabled(b, b->vel);
    disable_all(b);
    return digest(enabled, 2 * count_enabled(b, b->vel));
}

static void record_adds(weft_ctx *ctx) {
    const crowd *c = weft_ctx_user(ctx);
    for (size_t i = 0; i < c->bed.setting.count; i++) {
        weft_cmd_set(ctx, c->bed.ids[i], WEFT_VALUE(c->value, (uint32_t){(uint32_t)i}));
    }
}

static void record_removes(weft_ctx *ctx) {
    const crowd *c = weft_ctx_user(ctx);
    for (size_t i = 0; i < c->bed.setting.count; i++) weft_cmd_remove(ctx, c->bed.ids[i], c->value);
}

static void add_all(crowd *c) {
    const bed *b = &c->bed;
    if (b->setting.variant == COMPARE_BY_COMMANDS) {
        weft_world_run(b->world, record_adds, c);
        return;
    }
    for (size_t i = 0; i < b->setting.count; i++) {
        weft_set(b->world, b->ids[i], WEFT_VALUE(c->value, (uint32_t){(uint32_t)i}));
    }
}

static void add_remove(void *state) {
    crowd *c = state;
    const bed *b = state;
    add_all(c);
    if (b->setting.variant == COMPARE_BY_COMMANDS) {
        weft_world_run(b->world, record_removes, c);
        return;
    }
    for (size_t i = 0; i < b->setting.count; i++) weft_remove(b->world, b->ids[i], c->value);
}

static uint64_t sum_added(void *state) {
    crowd *c = state;
    const bed *b = state;
    uint64_t sum = count_enabled(b, c->value);
    add_all(c);
    compare_require(count_enabled(b, c->value) == b->setting.count, "add a component");
    for (size_t i = 0; i < b->setting.count; i++) {
        sum = digest(sum, *WEFT_GET(b->world, b->ids[i], uint32_t, c->value));
    }
    return sum;
}

static void shuffle_ids(bed *b) {
    uint32_t *order = compare_shuffled(b->setting.count);
    weft_entity *ids = compare_allocate(b->setting.count, sizeof *ids);
    for (size_t i = 0; i < b->setting.count; i++) ids[i] = b->ids[order[i]];
    free(b->ids);
    free(order);
    b->ids = ids;
}

static void *create_shuffled(const compare_setting *setting, const compare_threads *threads) {
    bed *b = create_full(setting, threads);
    shuffle_ids(b);
    return b;
}

enum { BATCH = 250 };
_Static_assert(SPARSE_WRITES % BATCH == 0, "a tick's writes are whole batches");

static uint64_t get_batched(const bed *b) {
    uint64_t sum = 0;
    for (size_t done = 0; done < b->setting.count; done += BATCH) {
        const size_t count = b->setting.count - done < BATCH ? b->setting.count - done : BATCH;
        const void *found[BATCH];
        compare_require(!weft_get_many(b->world, b->ids + done, count, b->pos, sizeof(vec3), found),
                        "get values");
        for (size_t i = 0; i < count; i++) sum += bits_of(((const vec3 *)found[i])->x);
    }
    return sum;
}

static uint64_t get_singly(const bed *b) {
    uint64_t sum = 0;
    for (size_t i = 0; i < b->setting.count; i++) {
        sum += bits_of(WEFT_GET(b->world, b->ids[i], vec3, b->pos)->x);
    }
    return sum;
}

static void get(void *state) {
    crowd *c = state;
    c->sum += c->bed.setting.variant == COMPARE_BATCHED ? get_batched(state) : get_singly(state);
}

static void visit_changed(weft_ctx *ctx, const weft_view *view) {
    const uint32_t *values = WEFT_READ(view, uint32_t, 0);
    uint64_t sum = 0;
    WEFT_EACH_ROW(view, i) sum += values[i];
    ((crowd *)weft_ctx_user(ctx))->sum += sum;
}

static void *create_watched(const compare_setting *setting, const compare_threads *threads) {
    crowd *c = create_empty(setting, threads);
    bed *b = &c->bed;
    const weft_value zeros = weft_zeroed(c->value);
    compare_require(!weft_spawn_many(b->world, setting->count, &zeros, 1, b->ids), "spawn in bulk");
    shuffle_ids(b);
    bed_add(b, &(weft_system_desc){.query = {weft_reads(c->value)},
                                   .changed = {c->value},
                                   .each = visit_changed,
                                   .user = c});
    bed_tick(b); // A new system sees every entity once.
    return c;
}

static void change_batched(const crowd *c, const weft_entity *ids) {
    for (uint32_t done = 0; done < SPARSE_WRITES; done += BATCH) {
        void *found[BATCH];
        compare_require(
            !weft_edit_many(c->bed.world, ids + done, BATCH, c->value, sizeof(uint32_t), found),
            "edit values");
        for (uint32_t i = 0; i < BATCH; i++) *(uint32_t *)found[i] = c->tick + done + i;
    }
}

static void change_singly(const crowd *c, const weft_entity *ids) {
    for (uint32_t i = 0; i < SPARSE_WRITES; i++) {
        *WEFT_EDIT(c->bed.world, ids[i], uint32_t, c->value) = c->tick + i;
    }
}

static void change_few(void *state) {
    crowd *c = state;
    const weft_entity *ids = c->bed.ids + sparse_window(c->tick++, c->bed.setting.count);
    (c->bed.setting.variant == COMPARE_BATCHED ? change_batched : change_singly)(c, ids);
    bed_tick(c);
}

static uint64_t sum_so_far(void *state) {
    return ((crowd *)state)->sum;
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
