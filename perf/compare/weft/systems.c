// What the scheduler itself costs: tiny systems, compiling their plan, and passing events. Every
// system reaches its data through declared access.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/bed.h"

// A system's counter is a resource or, in the queried variant, a component of one entity.
typedef struct counter {
    weft_resource resource;
    weft_component component;
} counter;

typedef struct counters {
    bed bed;
    counter of[];
} counters;

static void increment(weft_ctx *ctx) {
    const counter *own = weft_ctx_user(ctx);
    ++*WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, own->resource);
}

static void increment_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    uint64_t *values = WEFT_WRITE(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) values[i]++;
}

static bool never(weft_ctx *ctx) {
    (void)ctx;
    return false;
}

static void add_systems(void *state) {
    counters *c = state;
    const compare_variant variant = c->bed.setting.variant;
    bed_reset_sched(&c->bed);
    for (size_t i = 0; i < c->bed.setting.count; i++) {
        weft_system_desc desc = {.user = &c->of[i]};
        if (variant == COMPARE_QUERIED) {
            desc.query[0] = weft_writes(c->of[i].component);
            desc.each = increment_rows;
        } else {
            desc.access[0] = weft_writes_resource(c->of[i].resource);
            desc.run = increment;
        }
        if (variant == COMPARE_SKIPPED) desc.should_run = never;
        bed_add(&c->bed, &desc);
    }
}

static void *create_counters(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    counters *c = bed_create(sizeof *c + setting->count * sizeof(counter), setting, false);
    for (size_t i = 0; i < setting->count; i++) {
        if (setting->variant == COMPARE_QUERIED) {
            c->of[i].component = bed_component(&c->bed, "Counter", i, sizeof(uint64_t));
            c->bed.ids[i] = WEFT_SPAWN(c->bed.world, weft_zeroed(c->of[i].component));
            compare_require(c->bed.ids[i] != 0, "spawn an entity");
        } else if (setting->variant == COMPARE_CONFLICTING && i > 0) {
            c->of[i] = c->of[0];
        } else {
            c->of[i].resource = bed_counter(&c->bed, i);
        }
    }
    add_systems(c);
    return c;
}

static uint64_t sum_counters(void *state) {
    const counters *c = state;
    weft_world *world = c->bed.world;
    uint64_t sum = 0;
    for (size_t i = 0; i < c->bed.setting.count; i++) {
        sum = digest(sum, c->of[i].component.id
                              ? *WEFT_GET(world, c->bed.ids[i], uint64_t, c->of[i].component)
                              : *WEFT_EDIT_RESOURCE(world, uint64_t, c->of[i].resource));
    }
    return sum;
}

static void compile(void *state) {
    compare_require(weft_sched_compile(((bed *)state)->sched) == WEFT_OK, "compile a plan");
}

static uint64_t tick_compiled(void *state) {
    bed_tick(state);
    return sum_counters(state);
}

typedef struct channel {
    bed bed;
    weft_queue hits;
    uint64_t sum;
} channel;

static void send_hits(weft_ctx *ctx) {
    const channel *c = weft_ctx_user(ctx);
    const weft_queue hits = c->hits;
    for (size_t i = 0, count = c->bed.setting.count; i < count; i++) {
        const hit event = nth_hit(i);
        WEFT_EMIT(ctx, hits, event);
    }
}

static void read_hits(weft_ctx *ctx) {
    channel *c = weft_ctx_user(ctx);
    const weft_events events = weft_ctx_events(ctx, c->hits, sizeof(hit));
    c->sum += sum_hits(events.values, events.count);
}

static void *create_channel(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    channel *c = bed_create(sizeof *c, setting, false);
    c->hits = WEFT_QUEUE(c->bed.world, hit);
    bed_add(&c->bed,
            &(weft_system_desc){.access = {weft_emits(c->hits)}, .run = send_hits, .user = c});
    bed_add(&c->bed,
            &(weft_system_desc){.access = {weft_consumes(c->hits)}, .run = read_hits, .user = c});
    return c;
}

static uint64_t sum_read(void *state) {
    return ((channel *)state)->sum;
}

const compare_contender compare_weft_systems[] = {
    {"systems", create_counters, bed_tick, sum_counters, .destroy = bed_destroy},
    {"compile", create_counters, compile, tick_compiled, bed_destroy, .prepare = add_systems},
    {"events", create_channel, bed_tick, sum_read, .destroy = bed_destroy},
    {0},
};
