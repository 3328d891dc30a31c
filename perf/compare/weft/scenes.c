// Whole scenes as `weft-bench run` sets them up: in linear mode, on the pool or on oneTBB. The
// checksum is the world's hash.
#include "perf/compare/gauges.h"
#include "perf/compare/libraries.h"
#include "perf/scene_setup.h"
#include "perf/scenes/arena.h"
#include "perf/timing.h"

#include <stdlib.h>

enum { SHARE_TICKS = 15 };

static void tick(void *state) {
    const scene_setup *setup = state;
    compare_require(weft_sched_tick(setup->sched, ARENA_DT) == WEFT_OK, "tick a scene");
}

static scene_setup *start(const scene *chosen, const compare_setting *setting, bool tbb) {
    scene_setup *setup = compare_allocate(1, sizeof *setup);
    setup_options options = {.scene = chosen,
                             .shape = chosen->defaults,
                             .workers = setting->workers,
                             .linear = setting->workers == 0,
                             .no_chains = setting->variant == COMPARE_UNCHAINED,
                             .tbb = tbb};
    options.shape.entities = setting->count;
    compare_require(scene_setup_open(setup, &options) &&
                        chosen->populate(setup->state, setup->world, &options.shape),
                    "set a scene up");
    // Passes the one tick that falls back, and the one after it, which recompiles.
    for (int n = 0; chosen == &scene_arena && n < ARENA_COMET_TICK + 2; n++) tick(setup);
    return setup;
}

static void destroy(void *state) {
    scene_setup_close(state);
    free(state);
}

static void *create_arena(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return start(&scene_arena, setting, false);
}

static void *create_hosted(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return start(&scene_arena, setting, true);
}

static void *create_costly(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return start(&scene_costly, setting, false);
}

static void *create_churn(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return start(&scene_churn, setting, false);
}

static void *create_synthetic(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return start(&scene_synthetic, setting, false);
}

static uint64_t hash_world(void *state) {
    return weft_world_hash(((scene_setup *)state)->world);
}

static double serial_share(const scene *chosen, const compare_setting *setting) {
    scene_setup *setup = start(chosen, setting, false);
    double shares[SHARE_TICKS];
    for (size_t i = 0; i < SHARE_TICKS; i++) {
        tick(setup);
        const weft_tick_report *report = weft_sched_last_tick(setup->sched);
        compare_require(report->timed && report->work_ns, "get a tick's times");
        shares[i] = 100 * (double)report->serial_ns / (double)report->work_ns;
    }
    destroy(setup);
    sort_samples(shares, SHARE_TICKS);
    return quantile(shares, SHARE_TICKS, 0.5);
}

double gauge_serial_share(const compare_setting *setting) {
    return serial_share(&scene_arena, setting);
}

double gauge_churn_serial_share(const compare_setting *setting) {
    return serial_share(&scene_churn, setting);
}

const compare_contender compare_weft_scenes[] = {
    {"churn", create_churn, tick, hash_world, .destroy = destroy},
    {"arena", create_arena, tick, hash_world, .destroy = destroy},
    {"synthetic", create_synthetic, tick, hash_world, .destroy = destroy},
    {"speedup-arena", create_arena, tick, hash_world, .destroy = destroy},
    {"speedup-costly", create_costly, tick, hash_world, .destroy = destroy},
    {"arena-hosted", create_arena, tick, hash_world, .destroy = destroy},
    {0},
};

const compare_contender compare_tbb_scenes[] = {
    {"arena-hosted", create_hosted, tick, hash_world, .destroy = destroy},
    {0},
};
