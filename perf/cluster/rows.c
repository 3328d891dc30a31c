// `melt` in tiles as a contender, and the figures that take ranks.
#include "perf/cluster/rows.h"

#include "perf/cluster/tiled.h"
#include "perf/compare/melt.h"
#include "perf/timing.h"
#include <stdlib.h>
#include <unistd.h>

enum { PAIRS = 3 };

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    if (setting->variant != COMPARE_IN_8_TILES && setting->variant != COMPARE_IN_64_TILES)
        return NULL;
    // A quick run's crystal may be too small for all of them.
    const uint32_t cells =
        (uint32_t)((double)melt_cells(setting->count) * MELT_CELL_SIDE / MELT_CUTOFF);
    const uint32_t side = setting->variant == COMPARE_IN_8_TILES ? 2 : cells < 4 ? cells : 4;
    const tiled_options options = {
        {&scene_melt, {.entities = setting->count, .seed = MELT_SEED}, .workers = setting->workers},
        .tiles = {side, side, side}};
    tiled_scene *const tiled = compare_allocate(1, sizeof *tiled);
    compare_require(tiled_open(tiled, &options), "set a cluster up");
    return tiled;
}

static void step(void *state) {
    for (int n = 0; n < MELT_TICKS_A_STEP; n++)
        compare_require(!weft_cluster_tick(((tiled_scene *)state)->cluster, MELT_STEP),
                        "tick a cluster");
}

static uint64_t checksum(void *state) {
    const tiled_scene *const tiled = state;
    const uint64_t ticks = weft_cluster_next_tick(tiled->cluster);
    scene_figure figures[SCENE_MAX_FIGURES] = {0};
    compare_require(tiled_measure(tiled, figures), "measure a cluster");
    return melt_checksum(ticks, figures[0].value);
}

static void destroy(void *state) {
    tiled_close(state);
    free(state);
}

const compare_contender compare_weft_tiles[] = {
    {"melt", create, step, checksum, .destroy = destroy},
    {0},
};

double number_from(const char *command, const char *text) {
    // NOLINTNEXTLINE(cert-env33-c): the commands are this program's own, with nothing of the
    // user's.
    FILE *const output = popen(command, "r");
    double number = NAN;
    char line[4096];
    while (output && fgets(line, sizeof line, output)) {
        const char *const at = strstr(line, text);
        if (at) number = strtod(at + strlen(text), NULL);
    }
    return output && !pclose(output) ? number : NAN;
}

static double ms_per_tick(const char *words, size_t entities) {
    char command[256];
    snprintf(command, sizeof command,
             "/proc/%d/exe run %s --entities %zu --ticks %d --workers 1 --json </dev/null",
             getpid(), words, entities, RANKED_TICKS);
    return number_from(command, "\"ms_per_tick\":");
}

double ratio_of_jobs(double (*own_ms)(size_t count), double (*rival_ms)(size_t count),
                     size_t count) {
    double ratios[PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        ratios[i] = own_ms(count) / rival_ms(count);
        if (isnan(ratios[i])) return NAN;
    }
    sort_samples(ratios, PAIRS);
    return ratios[PAIRS / 2];
}

double melt_ms_on_two_ranks(size_t atoms) {
    return ms_per_tick("melt --tiles 2x2x2 --ranks 2", atoms);
}

static double melt_ms_on_one_rank(size_t atoms) {
    return ms_per_tick("melt --tiles 2x2x2", atoms);
}

double gauge_melt_on_ranks(const compare_setting *setting) {
    return ratio_of_jobs(melt_ms_on_two_ranks, melt_ms_on_one_rank, setting->count);
}

static double balanced_ms(size_t entities) {
    return ms_per_tick("flock --crowd --tiles 12x12 --ranks 2", entities);
}

static double unbalanced_ms(size_t entities) {
    return ms_per_tick("flock --crowd --tiles 12x12 --ranks 2 --balance 0", entities);
}

double gauge_balancing(const compare_setting *setting) {
    return ratio_of_jobs(balanced_ms, unbalanced_ms, setting->count);
}
