// A snapshot stays in its keeper's list until just after its last reference has gone, so whoever
// finds one there must not revive it.
#include "ecs/snapshot/cache.h"

static void keeper_release(struct keeper *keeper) {
    if (!ref_drop(&keeper->references)) return;
    const weft_allocator memory = keeper->memory;
    DELETE(&memory, keeper, 1);
}

static void forget(weft_world *world) {
    struct keeper *const keeper = world->snapshots;
    world->snapshots = NULL;
    world->forget_snapshots = NULL;
    weft__schema_release(keeper->schema);
    VEC_FREE(&keeper->memory, keeper->chunks);
    VEC_FREE(&keeper->memory, keeper->pages);
    VEC_FREE(&keeper->memory, keeper->relations);
    keeper_release(keeper);
}

bool weft__keeper_reserve(struct keeper *keeper, const weft_world *world, uint32_t slots) {
    return VEC_RESERVE(&keeper->memory, keeper->chunks, world->chunks.count) &&
           VEC_RESERVE(&keeper->memory, keeper->pages, page_count(slots)) &&
           VEC_RESERVE(&keeper->memory, keeper->relations, count_of_kind(world, KIND_RELATION));
}

struct keeper *weft__keeper_of(weft_world *world) {
    struct keeper *keeper = world->snapshots;
    if (!keeper && (keeper = NEW(&world->memory, struct keeper, 1))) {
        atomic_init(&keeper->references, 1);
        keeper->memory = world->memory;
        world->snapshots = keeper;
        world->forget_snapshots = forget;
    }
    if (!keeper || !weft__keeper_reserve(keeper, world, world->records.count)) {
        weft__no_memory(world, "take a snapshot");
        return NULL;
    }
    if (!keeper->schema || !weft__schema_is_current(keeper->schema, world)) {
        weft__schema_release(keeper->schema);
        keeper->schema = weft__schema_create(world);
    }
    return keeper->schema ? keeper : NULL;
}

static void unlist(struct keeper *keeper, const weft_snapshot *snapshot) {
    *(snapshot->newer ? &snapshot->newer->older : &keeper->newest) = snapshot->older;
    if (snapshot->older) snapshot->older->newer = snapshot->newer;
}

void weft__keeper_promote(struct keeper *keeper, weft_snapshot *snapshot) {
    spin_acquire(&keeper->lock);
    if (snapshot->keeper) {
        unlist(keeper, snapshot);
    } else {
        snapshot->keeper = keeper;
        ref_add(&keeper->references);
    }
    snapshot->newer = NULL;
    snapshot->older = keeper->newest;
    if (keeper->newest) keeper->newest->newer = snapshot;
    keeper->newest = snapshot;
    spin_release(&keeper->lock);
}

static bool retain_if_held(weft_snapshot *snapshot) {
    size_t count = atomic_load(&snapshot->references);
    while (count && !atomic_compare_exchange_weak(&snapshot->references, &count, count + 1)) {
    }
    return count != 0;
}

weft_snapshot *weft__keeper_newest(struct keeper *keeper) {
    spin_acquire(&keeper->lock);
    weft_snapshot *snapshot = keeper->newest;
    while (snapshot && !retain_if_held(snapshot)) snapshot = snapshot->older;
    spin_release(&keeper->lock);
    return snapshot;
}

void weft__keeper_leave(weft_snapshot *snapshot) {
    struct keeper *const keeper = snapshot->keeper;
    if (!keeper) return;
    spin_acquire(&keeper->lock);
    unlist(keeper, snapshot);
    spin_release(&keeper->lock);
    keeper_release(keeper);
}
