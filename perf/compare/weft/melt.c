// The melt scene, as `weft-bench run` sets it up.
#include "perf/compare/melt.h"
#include "perf/compare/libraries.h"
#include "perf/scene_setup.h"

#include <stdlib.h>

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    if (setting->variant != COMPARE_PLAIN) return NULL;
    scene_setup *const setup = compare_allocate(1, sizeof *setup);
    const setup_options options = {.scene = &scene_melt,
                                   .shape = {.entities = setting->count, .seed = MELT_SEED},
                                   .workers = setting->workers};
    compare_require(scene_setup_open(setup, &options) &&
                        scene_melt.populate(setup->state, setup->world, &options.shape),
                    "set a scene up");
    return setup;
}

static void step(void *state) {
    for (int n = 0; n < MELT_TICKS_A_STEP; n++)
        compare_require(!weft_sched_tick(((scene_setup *)state)->sched, MELT_STEP), "tick a scene");
}

static uint64_t checksum(void *state) {
    const scene_setup *const setup = state;
    scene_figure figures[SCENE_MAX_FIGURES] = {0};
    compare_require(scene_melt.measure(setup->state, setup->world, figures), "measure a scene");
    return melt_checksum(weft_sched_next_tick(setup->sched), figures[0].value);
}

static void destroy(void *state) {
    scene_setup_close(state);
    free(state);
}

const compare_contender compare_weft_melt[] = {
    {"melt", create, step, checksum, .destroy = destroy},
    {0},
};
