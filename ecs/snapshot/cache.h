// What a world remembers between snapshots. It holds no reference to any, so it pins no rows.
#ifndef WEFT_ECS_SNAPSHOT_CACHE_H
#define WEFT_ECS_SNAPSHOT_CACHE_H

#include "ecs/snapshot/image.h"

/// The world and each of its snapshots hold a reference. Only the list is used from other threads.
struct keeper {
    refcount references;
    weft_allocator memory;
    spin_lock lock;
    weft_snapshot *newest;
    struct schema *schema;
    uint64_t last_version;
    // The version of each live thing, unless it is dirty; 0 for none. Their `count` is unused.
    VEC(uint64_t) chunks, pages, relations;
};

/// Returns the world's keeper, with a current schema and room for every version. Reports a failure,
/// and returns NULL.
struct keeper *weft__keeper_of(weft_world *world);

/// Makes room for the versions of the world's chunks and relations, and of `slots` records.
bool weft__keeper_reserve(struct keeper *keeper, const weft_world *world, uint32_t slots);

/// Turns a raised dirty flag into a new version, and returns the thing's version.
static inline uint64_t current_version(struct keeper *keeper, uint64_t *version, bool *dirty) {
    if (*dirty || !*version) {
        *version = ++keeper->last_version;
        *dirty = false;
    }
    return *version;
}

/// Makes the snapshot the one that the next will share with.
void weft__keeper_promote(struct keeper *keeper, weft_snapshot *snapshot);

/// Returns a new reference to the newest snapshot that anyone holds, or NULL.
weft_snapshot *weft__keeper_newest(struct keeper *keeper);

/// Takes a dying snapshot out of its keeper's list.
void weft__keeper_leave(weft_snapshot *snapshot);

#endif
