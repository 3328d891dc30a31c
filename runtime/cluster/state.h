// The structs of a cluster and its tiles. Of all this, only the tiles' worlds, the seed and the
// enabled systems are state: the rest follows from those, or changes no result.
#ifndef WEFT_CLUSTER_STATE_H
#define WEFT_CLUSTER_STATE_H

#include "ecs/core/registry.h"
#include "ecs/core/tiling.h"
#include "ecs/space/space.h"
#include "runtime/cluster/key_table.h"
#include "runtime/cluster/peers.h"
#include "runtime/cluster/tile_grid.h"

/// What one tile sends to another in a sync (parcel.h).
struct parcel {
    struct bytes bytes;
    uint32_t to;
    uint32_t section;     // The open one,
    size_t section_start; // whose block starts here; 0 if there is none.
};

struct outbox {
    VEC(struct parcel *) parcels;
    struct hash_table by_tile;
};

struct received_parcel {
    uint32_t from;
    struct reader bytes;
};

/// Tells the directory that a key has left one tile and come to another. Either may be NO_TILE.
struct key_change {
    weft_key key;
    uint32_t from, to;
};

/// Heads a letter to another tile; its value follows.
struct envelope {
    weft_key key;
    uint32_t number; // Among its mailbox's letters from that tile in this sync.
    uint16_t mailbox, from;
};

struct received_letter {
    struct envelope envelope;
    const char *value;
};

/// What a tile keeps for a mailbox.
struct tile_mailbox {
    struct bytes letters;         // For the sync to deliver, each addressed to an entity.
    struct bytes received;        // Of `struct received_letter`.
    struct bytes carried;         // Delivered letters that came with migrants.
    struct bytes timers, cancels; // Of `struct keyed_timer`: this tick's.
};

/// What a tile keeps for a space.
struct tile_space {
    struct halo halo;
    struct bytes runs; // Of `struct ghost_run`.
};

/// The key that the directory has for a slot.
struct known_key {
    weft_key key;
    uint64_t scan; // The last that found it.
};

struct mover {
    weft_key key;
    weft_entity entity; // 0 if it has left.
};

/// What the ranks sum up at the end of a tick.
struct tally {
    uint64_t entities, ghosts, migrants, forwarded, dropped, parcels, parcel_bytes, key_changes;
    uint64_t bytes_sent, work_ns;
};

struct tile {
    struct tiling tiling; // First, so that a world leads to its tile.
    weft_tile shown;
    weft_cluster *cluster;
    struct failure failure;
    weft_status said_status; // Of its world's first message in this call,
    char said[FAILURE_TEXT]; // which is this.
    atomic_bool has_said;
    atomic_bool lacked_memory; // Its world has said so.
    bool ticking;
    bool synced; // It has received what this stage's syncs need.

    struct tile_space *spaces;
    struct tile_mailbox *mailboxes;
    // Syncs use each of two in turn, since a neighbour may still be reading the last one's parcels.
    struct outbox outboxes[2];
    struct bytes inbox;       // Of `struct received_parcel`.
    struct bytes key_changes; // Not yet sent.
    struct bytes forwarded;   // Letters for the directory: each an envelope and a value.
    struct bytes movers;      // Of `struct mover`: this sync's migrants, in and out.
    struct bytes scratch;
    VEC(struct known_key) known; // By slot.
    uint64_t scan;
    size_t known_count;

    struct tally tally; // Of this tick.
    uint64_t cost_ns;   // Since the last balancing.
};

struct stage_total {
    struct sync_total total; // With the model's handles.
    void *user;
};

/// What the enabled syncs of one stage need from other tiles.
struct sync_stage {
    int32_t stage;
    uint32_t place; // Of the first of them.
    uint32_t turn;  // Which outboxes it uses.
    VEC(uint32_t) spaces;
    VEC(uint32_t) mailboxes;
    VEC(struct stage_total) totals;
    size_t parts_size;
};

static inline bool is_listed(const uint32_t *list, uint32_t count, uint32_t index) {
    while (count && list[count - 1] != index) count--;
    return count;
}

struct planned_system {
    const struct system_state *state; // The model's.
    int32_t stage;
    bool enabled;
};

/// What `setup` makes. All tiles register in the same order, so indices mean the same in each.
struct model {
    struct tile *tile;        // Never populated or ticked.
    struct bytes description; // Strings that say all that tiles must share.
    uint32_t counts[KIND_COUNT];
    VEC(struct planned_system) systems; // In plan order.
    uint32_t space, position, key;      // The space that is cut, and two components.
    bool pinned;                        // Some system must run on the calling thread.
};

struct weft_cluster {
    weft_cluster_desc desc; // With its defaults resolved, and no `space`.
    struct peers peers;
    struct model model;
    struct tile_grid grid;
    struct tiling tiling; // The hooks that each tile starts with.
    uint32_t tile_count;  // On this rank.
    // These have room for each tile of the whole.
    struct tile **tiles;     // This rank's, in order.
    struct tile **by_number; // NULL for another rank's.
    struct tile **fresh;     // By number: built to replace or join those, once all ranks agree.
    uint32_t *owners, *next_owners;
    uint64_t *numbers;  // A cost or a hash, while a call needs it.
    uint32_t *order;    // Along the curve.
    const char **parts; // Of the totals, while a sync folds them.

    struct key_table directory; // The tiles of the keys that hash to this rank.
    struct bytes forwarded;     // Of `struct received_letter`: for the directory to pass on.
    struct bytes cancels;       // This rank's, while they are sorted (cancels.c).
    struct sync_stage sync_stages[2];
    uint64_t next_tick;
    struct tally tally; // What is this rank's and no tile's.
    weft_cluster_report report;
};

static inline const weft_allocator *memory_of(const weft_cluster *cluster) {
    return &cluster->desc.allocator;
}

static inline uint32_t own_rank(const weft_cluster *cluster) {
    return cluster->peers.transport.rank;
}

static inline uint32_t rank_count(const weft_cluster *cluster) {
    return cluster->peers.transport.ranks;
}

static inline weft_world *model_world(const weft_cluster *cluster) {
    return cluster->model.tile->shown.world;
}

static inline weft_status check_cluster(const weft_cluster *cluster, const char *call) {
    if (cluster) return WEFT_OK;
    weft__tell((weft_diagnostics){0}, WEFT_ERR_INVALID, "%s got a null cluster", call);
    return WEFT_ERR_INVALID;
}

static inline weft_status begin_call(weft_cluster *cluster, enum call call, uint64_t argument,
                                     const char *name) {
    return check_cluster(cluster, name) ? WEFT_ERR_INVALID
                                        : weft__call_begin(&cluster->peers, call, argument);
}

/// For an argument that may be NULL.
static inline uint64_t hash_of_name(const char *name) {
    return name ? weft__hash_name(name) : 0;
}

/// The handle may be any tile's.

#endif
