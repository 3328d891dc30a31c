// What the scheduler itself costs: tiny systems, compiling their plan, and passing events. Every
// system reaches its data through declared access.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

// A system's counter is a resource or, in the queried variant, a component of one entity.
typedef struct counter {
    weft_resource resource;
    weft_component component;
} counter;

typedef struct counters {
    fixture fixture;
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
    const compare_variant variant = c->fixture.setting.variant;
    fixture_reset_sched(&c->fixture);
    for (size_t i = 0; i < c->fixture.setting.count; i++) {
        weft_system_desc desc = {.user = &c->of[i]};
        if (variant == COMPARE_QUERIED) {
            desc.query[0] = weft_writes(c->of[i].component);
            desc.each = increment_rows;
        } else {
            desc.access[0] = weft_writes_resource(c->of[i].resource);
            desc.run = increment;
        }
        if (variant == COMPARE_SKIPPED) desc.should_run = never;
        fixture_add(&c->fixture, &desc);
    }
}

static void *create_counters(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    counters *c = fixture_create(sizeof *c + setting->count * sizeof(counter), setting, false);
    for (size_t i = 0; i < setting->count; i++) {
        if (setting->variant == COMPARE_QUERIED) {
            c->of[i].component = fixture_component(&c->fixture, "Counter", i, sizeof(uint64_t));
            c->fixture.ids[i] = WEFT_SPAWN(c->fixture.world, weft_zeroed(c->of[i].component));
            compare_require(c->fixture.ids[i] != 0, "spawn an entity");
        } else if (setting->variant == COMPARE_CONFLICTING && i > 0) {
            c->of[i] = c->of[0];
        } else {
            c->of[i].resource = fixture_counter(&c->fixture, i);
        }
    }
    add_systems(c);
    return c;
}

static uint64_t sum_counters(void *state) {
    const counters *c = state;
    weft_world *world = c->fixture.world;
    uint64_t sum = 0;
    for (size_t i = 0; i < c->fixture.setting.count; i++) {
        sum = digest(sum, c->of[i].component.id
                              ? *WEFT_GET(world, c->fixture.ids[i], uint64_t, c->of[i].component)
                              : *WEFT_EDIT_RESOURCE(world, uint64_t, c->of[i].resource));
    }
    return sum;
}

static void compile(void *state) {
    compare_require(weft_sched_compile(((fixture *)state)->sched) == WEFT_OK, "compile a plan");
}

static uint64_t tick_compiled(void *state) {
    fixture_tick(state);
    return sum_counters(state);
}

typedef struct channel {
    fixture fixture;
    weft_queue hits;
    uint64_t sum;
} channel;

static void send_hits(weft_ctx *ctx) {
    const channel *c = weft_ctx_user(ctx);
    const weft_queue hits = c->hits;
    for (size_t i = 0, count = c->fixture.setting.count; i < count; i++) {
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
    channel *c = fixture_create(sizeof *c, setting, false);
    c->hits = WEFT_QUEUE(c->fixture.world, hit);
    fixture_add(&c->fixture,
                &(weft_system_desc){.access = {weft_emits(c->hits)}, .run = send_hits, .user = c});
    fixture_add(&c->fixture, &(weft_system_desc){
                                 .access = {weft_consumes(c->hits)}, .run = read_hits, .user = c});
    return c;
}

static uint64_t sum_read(void *state) {
    return ((channel *)state)->sum;
}

const compare_contender compare_weft_systems[] = {
    {"systems", create_counters, fixture_tick, sum_counters, .destroy = fixture_destroy},
    {"compile", create_counters, compile, tick_compiled, fixture_destroy, .prepare = add_systems},
    {"events", create_channel, fixture_tick, sum_read, .destroy = fixture_destroy},
    {0},
};
