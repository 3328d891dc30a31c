// The result of `weft-bench run`, and its three forms: text, JSON and HTML.
#ifndef PERF_RUN_H
#define PERF_RUN_H

#include "perf/measure.h"
#include "perf/scene_setup.h"
#include "perf/zone_run.h"

typedef struct run_result {
    const setup_options *options;
    const scene_setup *setup;
    const measurement *taken; ///< With its tick times sorted.
    uint64_t hash;
    scene_figure figures[SCENE_MAX_FIGURES];
    const zone_results *zone; ///< NULL for another scene.
} run_result;

bool print_run_text(const run_result *result);
bool print_run_json(const run_result *result);
bool write_run_report(const run_result *result, const char *path);

#endif
