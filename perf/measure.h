// Ticks a scheduler and adds up what its reports say. Only the ticks themselves are timed.
#ifndef PERF_MEASURE_H
#define PERF_MEASURE_H

#include "perf/json.h"
#include <weft/replay.h>

enum { MAX_TICKS = 10000000 };

/// Means for one tick, in milliseconds; see weft_tick_report.
typedef struct tick_costs {
    double wall, work, serial, commands, critical_path;
} tick_costs;

typedef struct system_totals {
    uint64_t work_ns, rows, runs;
} system_totals;

typedef struct measurement {
    uint64_t ticks, fallback_ticks, commands;
    uint64_t first_fallback;
    char fallback_reason[512];
    tick_costs total;
    double *tick_ms;        ///< Each tick's time.
    system_totals *systems; ///< In plan order.
} measurement;

/// Makes room for `ticks` ticks, and compiles the plan. On failure it has said why.
bool measure_begin(measurement *taken, weft_sched *sched, uint64_t ticks);

/// Runs one tick, through the recorder if there is one. On failure the library has said why.
bool measure_tick(measurement *taken, weft_sched *sched, weft_recorder *recorder);

void measure_free(measurement *taken);

/// NaN if there was no tick.
tick_costs measure_means(const measurement *taken);

/// Writes the costs as members of the open object.
void tick_costs_json(json_writer *json, const tick_costs *costs);

#define UNKNOWN_TOTAL UINT64_MAX

/// Shows "label done/total" on stderr if it is a terminal, and clears it once all are done.
void show_progress(const char *label, uint64_t done, uint64_t total);

#endif
