// A snapshot stays in its cache's list until just after its last reference has gone, so whoever
// finds one there must not revive it.
#include "ecs/snapshot/cache.h"

#include "ecs/core/check.h"
#include "ecs/snapshot/image.h"

static void cache_release(struct snapshot_cache *cache) {
    if (!ref_drop(&cache->references)) return;
    const weft_allocator memory = cache->memory;
    DELETE(&memory, cache, 1);
}

static void forget(weft_world *world) {
    struct snapshot_cache *const cache = world->snapshots;
    world->snapshots = NULL;
    world->forget_snapshots = NULL;
    weft__schema_release(cache->schema);
    VEC_FREE(&cache->memory, cache->chunks);
    VEC_FREE(&cache->memory, cache->written);
    VEC_FREE(&cache->memory, cache->pages);
    VEC_FREE(&cache->memory, cache->relations);
    cache_release(cache);
}

bool weft__cache_reserve(struct snapshot_cache *cache, const weft_world *world, uint32_t slots) {
    return VEC_RESERVE(&cache->memory, cache->chunks, world->chunks.count) &&
           VEC_RESERVE(&cache->memory, cache->written, world->chunks.count) &&
           VEC_RESERVE(&cache->memory, cache->pages, page_count(slots)) &&
           VEC_RESERVE(&cache->memory, cache->relations, count_of_kind(world, KIND_RELATION));
}

struct snapshot_cache *weft__cache_of(weft_world *world) {
    struct snapshot_cache *cache = world->snapshots;
    if (!cache && (cache = NEW(&world->memory, struct snapshot_cache, 1))) {
        atomic_init(&cache->references, 1);
        cache->memory = world->memory;
        world->snapshots = cache;
        world->forget_snapshots = forget;
    }
    if (!cache || !weft__cache_reserve(cache, world, world->records.count)) {
        weft__no_memory(world, "take a snapshot");
        return NULL;
    }
    if (!cache->schema || !weft__schema_is_current(cache->schema, world)) {
        weft__schema_release(cache->schema);
        cache->schema = weft__schema_create(world);
    }
    return cache->schema ? cache : NULL;
}

static void unlist(struct snapshot_cache *cache, const weft_snapshot *snapshot) {
    *(snapshot->newer ? &snapshot->newer->older : &cache->newest) = snapshot->older;
    if (snapshot->older) snapshot->older->newer = snapshot->newer;
}

void weft__cache_promote(struct snapshot_cache *cache, weft_snapshot *snapshot) {
    spin_acquire(&cache->lock);
    if (snapshot->cache) {
        unlist(cache, snapshot);
    } else {
        snapshot->cache = cache;
        ref_add(&cache->references);
    }
    snapshot->newer = NULL;
    snapshot->older = cache->newest;
    if (cache->newest) cache->newest->newer = snapshot;
    cache->newest = snapshot;
    spin_release(&cache->lock);
}

static bool retain_if_held(weft_snapshot *snapshot) {
    size_t count = atomic_load(&snapshot->references);
    while (count && !atomic_compare_exchange_weak(&snapshot->references, &count, count + 1)) {
    }
    return count != 0;
}

weft_snapshot *weft__cache_newest(struct snapshot_cache *cache) {
    spin_acquire(&cache->lock);
    weft_snapshot *snapshot = cache->newest;
    while (snapshot && !retain_if_held(snapshot)) snapshot = snapshot->older;
    spin_release(&cache->lock);
    return snapshot;
}

void weft__cache_leave(weft_snapshot *snapshot) {
    struct snapshot_cache *const cache = snapshot->cache;
    if (!cache) return;
    spin_acquire(&cache->lock);
    unlist(cache, snapshot);
    spin_release(&cache->lock);
    cache_release(cache);
}
