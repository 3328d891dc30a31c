// A tile's world and scheduler, and its failures.
#ifndef WEFT_CLUSTER_TILE_H
#define WEFT_CLUSTER_TILE_H

#include "ecs/storage/place.h"
#include "runtime/cluster/state.h"

// Those that return NULL or false have noted a failure of the present call.

/// Makes a world and runs `setup`. With NO_TILE for a number, it is the model's.
struct tile *weft__tile_set_up(weft_cluster *cluster, uint32_t number, uint64_t seed);

/// Checks what `setup` made against the model, and gives the tile its halos and the cluster's
/// enabled systems.
bool weft__tile_fit(struct tile *tile);

/// Appends all that tiles must share.
void weft__tile_describe(const struct tile *tile, struct bytes *description);

/// Enables or disables a system in the model, and in this rank's tiles.
void weft__enable_everywhere(weft_cluster *cluster, uint32_t place, bool enabled);

/// NULL is ignored.
void weft__tile_destroy(struct tile *tile);

/// Notes the failure of a call on the tile's world, in the world's own words if it has given any,
/// and else as "tile N: " and `what`.
COLD void weft__tile_failed(struct tile *tile, weft_status status, uint32_t place,
                            const char *what);

/// Notes a failure that breaks the cluster: "tile N " and `what`. Returns false.
COLD bool weft__tile_breaks(struct tile *tile, weft_status status, const char *what);

/// Breaks the cluster, or notes a lesser failure, if something was registered or added after
/// `setup`.
bool weft__tile_is_as_set_up(struct tile *tile, bool breaks);

/// Hands the tile's failure to the call, and readies it for the next. Returns whether it had none.
bool weft__tile_settle(struct tile *tile);

/// Calls `run` for each of this rank's tiles, several at once and in the caller's floating-point
/// mode, and then settles them. With `serial`, they stay on this thread.
void weft__each_tile(weft_cluster *cluster, bool serial,
                     void (*run)(struct tile *tile, const void *arg), const void *arg);

static inline bool out_of_memory(struct tile *tile) {
    return weft__tile_breaks(tile, WEFT_ERR_NO_MEMORY, "could not sync");
}

static inline bool damaged(struct tile *tile) {
    return weft__tile_breaks(tile, WEFT_ERR_FORMAT, "got a damaged parcel");
}

static inline bool hook_failed(struct tile *tile, const char *hook, const struct type *type) {
    weft__note_failure(&tile->failure,
                       (struct cause){WEFT_ERR_FAILED, true, tile->shown.number, 0, 0},
                       "tile %u lost a migrant, because the %s hook of %s failed",
                       tile->shown.number, hook, type->named.name);
    return false;
}

static inline struct tile *tile_of_world(const weft_world *world) {
    return (struct tile *)world->tiling;
}

/// Visits the chunks, in row order, of the entities that have a component. Prefabs are left out.
struct chunk_walk {
    const weft_world *world;
    uint32_t component, archetype, index;
    struct chunk *chunk;
    uint32_t column;
};

struct chunk_walk weft__walk_chunks(weft_world *world, uint32_t component);
bool weft__next_chunk(struct chunk_walk *walk);

#endif
