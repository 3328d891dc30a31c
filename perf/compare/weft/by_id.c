// Reading and writing values by id in Weft, in shuffled order: one public call for each entity,
// with its checks on, unless the variant names another way.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

enum { BATCH = 250, TOGGLE_STRIDE = 500 };
_Static_assert(SPARSE_WRITES % BATCH == 0, "a tick's writes are whole batches");

typedef struct population {
    fixture fixture;
    weft_component value;
    uint32_t tick;
    uint64_t sum;
} population;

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

static uint64_t get_by_accessor(const fixture *f) {
    const weft_accessor *positions = WEFT_ACCESSOR(f->world, vec3, f->pos);
    compare_require(positions != NULL, "get an accessor");
    uint64_t sum = 0;
    for (size_t i = 0; i < f->setting.count; i++) {
        const vec3 *pos = weft_accessor_get(positions, f->ids[i]);
        if (pos) sum += bits_of(pos->x);
    }
    return sum;
}

static void get_in_system(weft_ctx *ctx) {
    population *c = weft_ctx_user(ctx);
    const fixture *f = &c->fixture;
    uint64_t sum = 0;
    for (size_t i = 0; i < f->setting.count; i++) {
        sum += bits_of(WEFT_CTX_GET(ctx, f->ids[i], vec3, f->pos)->x);
    }
    c->sum += sum;
}

static void get(void *state) {
    population *c = state;
    switch (c->fixture.setting.variant) {
    case COMPARE_IN_SYSTEM: fixture_tick(c); break;
    case COMPARE_BY_ACCESSOR: c->sum += get_by_accessor(state); break;
    case COMPARE_BATCHED: c->sum += get_batched(state); break;
    default: c->sum += get_singly(state);
    }
}

// Either variant reaches every chunk. No entity that is read stays disabled.
static void toggle_near(const fixture *f, size_t index) {
    bool ok = true;
    if (f->setting.variant == COMPARE_AFTER_TOGGLES) {
        ok = !weft_disable(f->world, f->ids[index], f->pos) &&
             !weft_enable(f->world, f->ids[index], f->pos);
    } else if (f->setting.variant == COMPARE_AMONG_DISABLED) {
        const weft_entity other = WEFT_SPAWN(f->world, weft_zeroed(f->pos), weft_zeroed(f->vel));
        ok = !weft_disable(f->world, other, f->pos);
    }
    compare_require(ok, "toggle a component");
}

static void *create_bodies(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    fixture *f = fixture_create(sizeof(population), setting, false);
    for (size_t i = 0; i < setting->count; i++) {
        fixture_spawn(f, i, NULL, 0);
        if (i % TOGGLE_STRIDE == 0) toggle_near(f, i);
    }
    compare_shuffle(f->ids, setting->count);
    if (setting->variant == COMPARE_IN_SYSTEM) {
        fixture_add(f, &(weft_system_desc){
                           .access = {weft_reads(f->pos)}, .run = get_in_system, .user = f});
    }
    return f;
}

static void *create_values(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    population *c = fixture_create(sizeof *c, setting, false);
    fixture *f = &c->fixture;
    c->value = fixture_component(f, "Value", 0, sizeof(uint32_t));
    const weft_value zeros = weft_zeroed(c->value);
    compare_require(!weft_spawn_many(f->world, setting->count, &zeros, 1, f->ids), "spawn in bulk");
    compare_shuffle(f->ids, setting->count);
    return c;
}

static void visit_changed(weft_ctx *ctx, const weft_view *view) {
    const uint32_t *values = WEFT_READ(view, uint32_t, 0);
    uint64_t sum = 0;
    WEFT_EACH_ROW(view, i) sum += values[i];
    ((population *)weft_ctx_user(ctx))->sum += sum;
}

static void *create_watched(const compare_setting *setting, const compare_threads *threads) {
    population *c = create_values(setting, threads);
    fixture_add(&c->fixture, &(weft_system_desc){.query = {weft_reads(c->value)},
                                                 .changed = {c->value},
                                                 .each = visit_changed,
                                                 .user = c});
    fixture_tick(c); // A new system sees every entity once.
    return c;
}

/// Writes the tick's number plus each id's index. A batched count must be whole batches.
static void write_values(const population *c, const weft_entity *ids, uint32_t count) {
    weft_world *world = c->fixture.world;
    const weft_component value = c->value;
    const uint32_t tick = c->tick;
    if (c->fixture.setting.variant == COMPARE_BY_SET) {
        for (uint32_t i = 0; i < count; i++) {
            weft_set(world, ids[i], WEFT_VALUE(value, (uint32_t){tick + i}));
        }
    } else if (c->fixture.setting.variant == COMPARE_BATCHED) {
        for (uint32_t done = 0; done < count; done += BATCH) {
            void *found[BATCH];
            compare_require(!weft_edit_many(world, ids + done, BATCH, value, sizeof tick, found),
                            "edit values");
            for (uint32_t i = 0; i < BATCH; i++) *(uint32_t *)found[i] = tick + done + i;
        }
    } else {
        for (uint32_t i = 0; i < count; i++) *WEFT_EDIT(world, ids[i], uint32_t, value) = tick + i;
    }
}

static void change_few(void *state) {
    population *c = state;
    const size_t first = sparse_window(c->tick++, c->fixture.setting.count);
    write_values(c, c->fixture.ids + first, SPARSE_WRITES);
    fixture_tick(c);
}

static void write_all(void *state) {
    population *c = state;
    c->tick++;
    write_values(c, c->fixture.ids, (uint32_t)c->fixture.setting.count);
}

static uint64_t sum_values(void *state) {
    const population *c = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < c->fixture.setting.count; i++) {
        sum = digest(sum, *WEFT_GET(c->fixture.world, c->fixture.ids[i], uint32_t, c->value));
    }
    return sum;
}

static uint64_t sum_so_far(void *state) {
    return ((population *)state)->sum;
}

const compare_contender compare_weft_by_id[] = {
    {"sparse-change", create_watched, change_few, sum_so_far, .destroy = fixture_destroy},
    {"write", create_values, write_all, sum_values, .destroy = fixture_destroy},
    {"get", create_bodies, get, sum_so_far, .destroy = fixture_destroy},
    {0},
};
