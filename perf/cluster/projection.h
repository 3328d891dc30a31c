// What 1,000 ranks might take, from what one tile was measured to cost. It is arithmetic, and no
// run.
#ifndef PERF_CLUSTER_PROJECTION_H
#define PERF_CLUSTER_PROJECTION_H

#include "perf/cluster/tiled.h"

typedef struct projection {
    double tile_ms, tile_bytes, tile_messages; ///< Measured, for one tick.
    uint64_t tiles_each, busy_ranks;
    double compute_ms, network_ms; ///< For one tick.
    double speedup;
} projection;

/// From the costs of so many tiles on one rank. With `weak`, every rank gets as many; otherwise the
/// ranks share them.
projection project(const tiled_costs *alone, uint64_t tiles, bool weak);

void print_projection(const projection *result);
void projection_json(json_writer *json, const projection *result);

#endif
