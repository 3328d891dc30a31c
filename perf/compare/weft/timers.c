// A small tick that has timers waiting beside it, or none. Its one event a tick keeps the queue
// busy.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

enum { BODIES = 1000 };

#define FAR_TICKS ((uint64_t)1 << 32) // No run gets so far.

typedef struct timing {
    fixture f;
    weft_queue queue;
} timing;

static void emit_tick(weft_ctx *ctx) {
    const timing *const t = weft_ctx_user(ctx);
    const uint64_t tick = weft_ctx_tick(ctx);
    WEFT_EMIT(ctx, t->queue, tick);
}

static void *create(const compare_setting *setting, size_t timers) {
    compare_setting small = *setting;
    small.count = BODIES;
    timing *const t = fixture_create(sizeof *t, &small, false);
    fixture_spawn_all(&t->f);
    fixture_add_move(&t->f);
    t->queue = WEFT_QUEUE(t->f.world, uint64_t);
    fixture_add(&t->f,
                &(weft_system_desc){.access = {weft_emits(t->queue)}, .run = emit_tick, .user = t});
    for (uint64_t id = 0; id < timers; id++) {
        const uint64_t ticks = FAR_TICKS + scramble(id) % FAR_TICKS;
        compare_require(!weft_emit_after(t->f.world, t->queue, ticks, id, &id, sizeof id),
                        "set a timer");
    }
    return t;
}

static void *create_with(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return create(setting, setting->count);
}

static void *create_without(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return create(setting, 0);
}

const compare_contender compare_weft_timers[] = {
    {"timers", create_with, fixture_tick, fixture_sum_positions, .destroy = fixture_destroy},
    {"no-timers", create_without, fixture_tick, fixture_sum_positions, .destroy = fixture_destroy},
    {0},
};
