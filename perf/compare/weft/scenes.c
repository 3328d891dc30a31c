// Whole scenes as `weft-bench run` sets them up: in linear mode, on the pool or on oneTBB. The
// checksum is the world's hash.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "perf/compare/gauges.h"
#include "perf/compare/libraries.h"
#include "perf/scene_setup.h"
#include "perf/scenes/arena.h"
#include "perf/timing.h"

#include <sched.h>
#include <stdlib.h>

enum { SHARE_TICKS = 15, SCALING_ROUNDS = 21 };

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

/// The first of the two ticks refills the caches, and wakes the workers.
static double time_tick(scene_setup *setup) {
    tick(setup);
    const uint64_t start = now_ns();
    tick(setup);
    return (double)(now_ns() - start);
}

/// Ticks a nanosecond, as a mean over the first `count` of the CPUs that the process may use.
static double mean_speed(scene_setup *setup, uint32_t count) {
    cpu_set_t allowed, one;
    compare_require(!sched_getaffinity(0, sizeof allowed, &allowed), "read the CPU affinity");
    double sum = 0;
    uint32_t tried = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE && tried < count; cpu++) {
        if (!CPU_ISSET(cpu, &allowed)) continue;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        compare_require(!sched_setaffinity(0, sizeof one, &one), "keep to one CPU");
        sum += 1 / time_tick(setup);
        tried++;
    }
    compare_require(!sched_setaffinity(0, sizeof allowed, &allowed), "restore the CPU affinity");
    return sum / tried;
}

double gauge_churn_scaling(const compare_setting *setting) {
    compare_setting alone = *setting;
    alone.workers = 1;
    scene_setup *many = start(&scene_churn, setting, false),
                *one = start(&scene_churn, &alone, false);
    double ratios[SCALING_ROUNDS];
    for (size_t i = 0; i < SCALING_ROUNDS; i++)
        ratios[i] = time_tick(many) * mean_speed(one, setting->workers);
    destroy(many);
    destroy(one);
    sort_samples(ratios, SCALING_ROUNDS);
    return quantile(ratios, SCALING_ROUNDS, 0.5);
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
