// A scene set up as a cluster on the job's ranks, and what its ticks cost.
#ifndef PERF_CLUSTER_TILED_H
#define PERF_CLUSTER_TILED_H

#include "perf/json.h"
#include "perf/scene_setup.h"

enum { DEFAULT_BALANCE_EVERY = 10 };

typedef struct tiled_options {
    setup_options setup;
    uint32_t tiles[3]; ///< All 0: the scene's own.
    uint64_t balance_every;
    bool empty; ///< For a load.
} tiled_options;

typedef struct tiled_scene {
    tiled_options options;
    weft_numa *numa;
    weft_pool *pool;
    weft_cluster *cluster;
} tiled_scene;

/// Sets the scene, its shape and the grid, which may be NULL; or complains.
bool choose_tiled_scene(tiled_options *options, const char *name, const shape_flags *shape,
                        const char *grid);

/// Such as "5x3".
typedef struct grid_name {
    char text[24];
} grid_name;
grid_name name_grid(const uint32_t tiles[3]);

// These are collective, and after a failure rank 0 has said why.

/// The scene must not move until it is closed, which is safe after a failure.
bool tiled_open(tiled_scene *tiled, const tiled_options *options);
void tiled_close(tiled_scene *tiled);

/// Means for one tick, over the whole cluster.
typedef struct tiled_costs {
    double wall_ms, exchange_ms; ///< On this rank.
    double work_ms, most_work_ms;
    double exchanges, ghosts, migrants, letters_forwarded, parcels, parcel_bytes, key_changes,
        bytes_sent;
    uint64_t tiles_moved; ///< In all.
} tiled_costs;

bool tiled_tick(const tiled_scene *tiled, uint64_t ticks, tiled_costs *costs);

/// Finds the scene's figures on rank 0. It changes the hash.
bool tiled_measure(const tiled_scene *tiled, scene_figure figures[SCENE_MAX_FIGURES]);

uint64_t tiled_entities(const tiled_scene *tiled);

void tiled_costs_json(json_writer *json, const tiled_costs *costs);

#endif
