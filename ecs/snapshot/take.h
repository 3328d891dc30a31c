// Taking a snapshot.
#ifndef WEFT_ECS_SNAPSHOT_TAKE_H
#define WEFT_ECS_SNAPSHOT_TAKE_H

#include "ecs/core/check.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/cache.h"

struct taking {
    weft_world *world;
    struct snapshot_cache *cache;
    const weft_snapshot *base; // Empty if there is none.
    weft_snapshot *snapshot;
    const weft_executor *executor; // NULL if there is none.
};

static inline weft_status take_no_memory(const struct taking *taking) {
    return weft__no_memory(taking->world, "take a snapshot");
}

/// Adds a reference to the block, if it is there and of that version.
static inline bool share_block(void *block, uint64_t version) {
    struct shared *const shared = block;
    if (!shared || shared->version != version) return false;
    ref_add(&shared->references);
    return true;
}

/// Adds the item's array to the snapshot, with raw memory for `count` entries. NULL if there is no
/// memory.
static inline struct snapshot_array *add_array(const struct taking *taking, enum kind kind,
                                               const struct type *type, size_t count) {
    return taking->snapshot->arrays[kind].at[type->named.index] =
               weft__array_create(taking->world, kind, type, count);
}

/// weft_snapshot_take(), with a status.
weft_status weft__snapshot_take(weft_world *world, const char *call, weft_snapshot **taken);

#endif
