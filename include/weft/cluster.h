// Clusters: one simulation as a fixed grid of tiles, each an ordinary world, dealt to ranks
// (docs/cluster.md). The result is the same on any number of ranks and workers, through balancing
// and restarts. It is in the library weft_cluster.
//
// Every rank makes the same collective calls in the same order, from one thread, and gets the same
// status: the first failure in (tile, plan) order. After a failure of the transport, a tick that
// had no memory, or a tick that met another call or `dt` on some rank, the cluster is broken: all
// later collective calls give that status.
#ifndef WEFT_CLUSTER_H
#define WEFT_CLUSTER_H

#include <weft/sched.h>

WEFT_BEGIN_C

#define WEFT_MAX_TILES 65535

typedef struct weft_cluster weft_cluster;

/// How ranks reach each other. All zero is one process; weft/mpi.h has one for MPI.
typedef struct weft_transport {
    uint32_t rank, ranks;
    void *user;
    /// Sends `to[r]` to each other rank r, and appends what r sent here to `from[r]`, which is
    /// empty. It comes only on the thread that called the cluster. Returns false if it failed; it
    /// must then leave no rank waiting for this exchange, and is called once more, to tell the
    /// rest.
    bool (*exchange)(void *user, const weft_buffer *to, weft_buffer *from);
} weft_transport;

/// Members may be added at the end.
typedef struct weft_tile {
    uint32_t number;              ///< Counted along x, then y, then z.
    uint32_t index[3], counts[3]; ///< Its place in the grid, and the grid's size.
    double low[3], high[3];       ///< Its part of the space's box.
    weft_world *world;
    weft_sched *sched; ///< To look at; only the cluster ticks or changes it.
    void *handles;
} weft_tile;

/// Whether a position belongs to the tile. Beyond the box, it belongs to the tile at that edge.
WEFT_INLINE bool weft_tile_has(const weft_tile *tile, double x, double y, double z) {
    const double at[3] = {x, y, z};
    for (int a = 0; a < 3; a++) {
        if (tile->index[a] > 0 && !(at[a] >= tile->low[a])) return false;
        if (tile->index[a] + 1 < tile->counts[a] && at[a] >= tile->high[a]) return false;
    }
    return true;
}

typedef struct weft_cluster_desc {
    weft_transport transport;
    weft_executor executor; ///< Workers take whole tiles, and views within them.
    uint64_t seed;          ///< Keys weft_ctx_random_key(), and gives each tile a seed of its own.
    size_t chunk_size;      ///< See weft_world_desc.
    uint32_t tiles[3];      ///< Equal parts along each axis; 0 is 1. No more than it has cells.
    const char *space;   ///< The one that is cut, and whose positions migrate; default: the first.
    size_t handles_size; ///< Handles differ between worlds, so each gets this much, zeroed.
    void *user;
    /// Registers all types and adds all systems, in the same way each time. It runs on the calling
    /// thread: for each tile, again whenever one is moved or loaded, and once on each rank for a
    /// world that stays empty. Returns false if it failed.
    bool (*setup)(weft_sched *sched, void *handles, void *user);
    /// Spawns a tile's first entities, on the calling thread. Those that lie in another tile go
    /// there at the first sync. NULL leaves the tiles empty, as for a load.
    bool (*populate)(weft_world *world, const weft_tile *tile, void *handles, void *user);
    uint32_t balance_every; ///< Ticks; 0 is never.
    bool always_move;       ///< For tests: every tile is rebuilt after every tick.
    bool mixed_builds;      ///< Accepts ranks whose programs or maths libraries differ.
    bool linear;            ///< The tiles' schedulers are linear, and the executor is not used.
    /// For the tiles and their messages. A few bytes for each rank, and what the transport
    /// receives, are in the C library's memory.
    weft_allocator allocator;
    /// Gets the messages of this rank's tiles, and that of any failure which a call returns.
    weft_diagnostics diagnostics;
} weft_cluster_desc;

WEFT_API weft_cluster *weft_cluster_create_sized(const weft_cluster_desc *desc, size_t desc_size);

/// Collective. Returns NULL on every rank if the model breaks a rule for tiles, or if the ranks
/// differ in descriptor, build, types or systems. The diagnostic callback gets the status.
WEFT_INLINE weft_cluster *weft_cluster_create(const weft_cluster_desc *desc) {
    return weft_cluster_create_sized(desc, sizeof *desc);
}

/// Collective. NULL is ignored.
WEFT_API void weft_cluster_destroy(weft_cluster *cluster);

/// Collective. Ticks every tile, several at once. A system's failure leaves the cluster usable.
WEFT_API weft_status weft_cluster_tick(weft_cluster *cluster, double dt);

/// Collective. Folds the tiles' hashes in order. Returns 0 on failure.
WEFT_API uint64_t weft_cluster_hash(weft_cluster *cluster);

/// Collective. Deals the tiles again by the time that each has taken since the last balancing, if
/// that makes the slowest rank a tenth faster. After a failure no tile has moved.
WEFT_API weft_status weft_cluster_balance(weft_cluster *cluster);

/// Collective. Enables or disables the system or sync of that name in every tile.
WEFT_API weft_status weft_cluster_set_enabled(weft_cluster *cluster, const char *system,
                                              bool enabled);

/// Collective. Writes a checkpoint into a folder that all ranks share, which is made if its parent
/// exists. Whenever a rank or the machine stops, the folder holds the old checkpoint or the new.
WEFT_API weft_status weft_cluster_save(weft_cluster *cluster, const char *folder);

/// Collective. Replaces every tile, and the seed, with those of a checkpoint of the same model,
/// grid and chunk size, from any number of ranks. After a failure no tile has changed.
WEFT_API weft_status weft_cluster_load(weft_cluster *cluster, const char *folder);

/// `values` has an entry for each component that was asked for: NULL where it is absent or
/// disabled. They last for the call.
typedef void weft_gather_fn(weft_key key, const void *const *values, void *user);

/// Collective. Calls `visit` on rank 0, in order of key, for each entity that has a key and any of
/// these components, none of them a buffer or with hooks. Rank 0 holds all of those values
/// meanwhile.
WEFT_API weft_status weft_cluster_gather(weft_cluster *cluster, const char *const *components,
                                         size_t count, weft_gather_fn *visit, void *user);

// The rest are local, and come between collective calls.

/// Lists this rank's tiles by number; NULL past the last. Tile 0 is always on rank 0. The host may
/// use a tile's world as any other, but not register in it. The tile, and any snapshot of it, must
/// not be used after the next collective call.
WEFT_API const weft_tile *weft_cluster_tile_at(const weft_cluster *cluster, size_t index);

/// Sends a letter to a key in any tile, as the host of a tile of this rank would. A tile of another
/// rank is WEFT_ERR_FOREIGN.
WEFT_API weft_status weft_cluster_send(weft_cluster *cluster, uint32_t tile, const char *mailbox,
                                       weft_key to, const void *value, size_t size);

/// The number of the next tick.
WEFT_API uint64_t weft_cluster_next_tick(const weft_cluster *cluster);

/// Counts are summed over the whole cluster. Members may be added at the end.
typedef struct weft_cluster_report {
    uint64_t tick;
    weft_status status;
    uint32_t exchanges;
    uint64_t entities;
    uint64_t ghosts, migrants;
    uint64_t letters_forwarded; ///< Their keys were not in the tile that sent them.
    uint64_t letters_dropped;   ///< As weft_mailbox_dropped() counts them.
    uint64_t parcels,
        parcel_bytes;      ///< Ghosts and migrants go in one parcel to each tile, each sync.
    uint64_t key_changes;  ///< Births, deaths and migrations that the directory was told of.
    uint64_t bytes_sent;   ///< Between ranks, in the syncs.
    uint64_t work_ns;      ///< The tiles' time.
    uint64_t most_work_ns; ///< That of the busiest rank's tiles.
    uint64_t tiles_moved;  ///< By the balancing that followed the tick.
    uint64_t wall_ns;      ///< On this rank,
    uint64_t exchange_ns;  ///< and the part of it inside the transport, waiting included.
} weft_cluster_report;

/// The report belongs to the cluster, and changes with each tick.
WEFT_API const weft_cluster_report *weft_cluster_last_tick(const weft_cluster *cluster);

/// What a checkpoint says of itself. Members may be added at the end.
typedef struct weft_cluster_manifest {
    uint64_t seed, next_tick;
    size_t chunk_size;
    uint32_t tiles[3];
    char subfolder[36]; ///< It holds "N.weft", an ordinary save, for each tile N.
} weft_cluster_manifest;

WEFT_API weft_status weft_cluster_get_manifest_sized(const char *folder,
                                                     weft_diagnostics diagnostics,
                                                     weft_cluster_manifest *info, size_t info_size);

/// Reads and checks a checkpoint's manifest. It needs no cluster.
WEFT_INLINE weft_status weft_cluster_get_manifest(const char *folder, weft_diagnostics diagnostics,
                                                  weft_cluster_manifest *info) {
    return weft_cluster_get_manifest_sized(folder, diagnostics, info, sizeof *info);
}

WEFT_END_C

#endif
