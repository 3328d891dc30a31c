// The result of `weft-bench sweep`, and its three forms: text, JSON and HTML.
#ifndef PERF_SWEEP_H
#define PERF_SWEEP_H

#include "perf/flags.h"
#include "perf/measure.h"

enum { PROJECTED_CORES = 64 };

typedef struct sweep_point {
    uint64_t workers;
    uint64_t size; ///< A scene's entities, or a job workload's n.
    uint64_t hash;
    tick_costs costs; ///< Of the median round. A job workload has only `wall`; the rest are NaN.
    double least_ms, most_ms;
    double speedup; ///< Over one worker; in a weak sweep, in work done for each millisecond.
} sweep_point;

typedef struct sweep_result {
    const char *name;
    bool ticks; ///< It is a scene, and not a job workload.
    bool weak;
    uint64_t rounds;
    size_t count;
    sweep_point points[FLAG_MAX_LIST + 1]; ///< By rising workers, from 1.
} sweep_result;

void print_sweep_text(const sweep_result *sweep);
void print_sweep_json(const sweep_result *sweep);

/// Writes the sweep's sections into an open page.
void html_sweep(FILE *page, const sweep_result *sweep);

#endif
