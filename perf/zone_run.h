// `weft-bench run zone`: the scene's server, with its clients on simulated links.
#ifndef PERF_ZONE_RUN_H
#define PERF_ZONE_RUN_H

#include "perf/measure.h"
#include "perf/scene_setup.h"
#include "perf/scenes/zone.h"

enum { ZONE_MAX_LATENCY_MS = 3000 };

typedef struct zone_options {
    uint64_t clients, latency_ms;
    double loss, reorder;
} zone_options;

#define ZONE_OPTIONS_UNSET                                                                         \
    { 0, UINT64_MAX, -1, -1 }

/// Gives what is unset its default. Returns the flag of something that was set, or NULL.
const char *zone_options_resolve(zone_options *options);

/// All but `converged` and `drain_ticks` are of the game's ticks. A mean of nothing is NaN.
typedef struct zone_results {
    uint64_t clients, packet_bytes_max, wait_ticks_p99, drain_ticks, packet_hash;
    double packet_bytes_mean, fresh_share, visible_mean, mispredicted_share, late_share;
    double systems_ms, sender_ms, capture_ms; ///< CPU time in a tick; the sender's has the capture.
    bool converged;
} zone_results;

typedef struct zone_run zone_run;

// After a failure, these have said why.

zone_run *zone_run_open(const scene_setup *setup, const zone_options *options, uint64_t seed);

/// One tick of the server and of each client.
bool zone_run_tick(zone_run *run, measurement *taken);

/// Stops the game, and keeps the links going until every client is right, or for a minute of its
/// time. The server's world stays as it is.
bool zone_run_drain(zone_run *run, zone_results *results);

/// NULL is ignored.
void zone_run_close(zone_run *run);

void print_zone_text(const zone_results *results);

/// Writes members of the open object.
void zone_json(json_writer *json, const zone_results *results);

#endif
