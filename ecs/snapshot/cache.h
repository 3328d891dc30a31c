// What a world remembers between snapshots. It holds no reference to any, so it pins no rows.
#ifndef WEFT_ECS_SNAPSHOT_CACHE_H
#define WEFT_ECS_SNAPSHOT_CACHE_H

#include "ecs/snapshot/schema.h"

/// The world and each of its snapshots hold a reference. Only the list is used from other threads.
struct snapshot_cache {
    refcount references;
    weft_allocator memory;
    spin_lock lock;
    weft_snapshot *newest;
    struct schema *schema;
    uint64_t last_version;
    // The version of each live thing, unless it is dirty; 0 for none. Their `count` is unused.
    VEC(uint64_t) chunks, pages, relations;
    /// During a take, by chunk: the dirty bits that it has against the base's. `count` is unused.
    VEC(uint32_t) written;
};

/// Returns the world's cache, with a current schema and room for every version. Reports a failure,
/// and returns NULL.
struct snapshot_cache *weft__cache_of(weft_world *world);

/// Makes room for the versions of the world's chunks and relations, and of `slots` records.
bool weft__cache_reserve(struct snapshot_cache *cache, const weft_world *world, uint32_t slots);

/// Turns a raised dirty flag into a new version, and returns the thing's version.
static inline uint64_t current_version(struct snapshot_cache *cache, uint64_t *version,
                                       bool *dirty) {
    if (*dirty || !*version) {
        *version = ++cache->last_version;
        *dirty = false;
    }
    return *version;
}

/// Makes the snapshot the one that the next will share with.
void weft__cache_promote(struct snapshot_cache *cache, weft_snapshot *snapshot);

/// Returns a new reference to the newest snapshot that anyone holds, or NULL.
weft_snapshot *weft__cache_newest(struct snapshot_cache *cache);

/// Takes a dying snapshot out of its cache's list.
void weft__cache_leave(weft_snapshot *snapshot);

#endif
