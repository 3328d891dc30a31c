// What a snapshot knows of registered things, and how it treats their values.
#ifndef WEFT_ECS_SNAPSHOT_SCHEMA_H
#define WEFT_ECS_SNAPSHOT_SCHEMA_H

#include "ecs/core/registry.h"

/// Counts references. Whoever drops the last one sees all that the other holders did.
typedef atomic_size_t refcount;

static inline void ref_add(refcount *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

static inline bool ref_drop(refcount *count) {
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

/// `schema_world` is a world with no entities, and with another's handles, types, allocator and
/// diagnostics. It never changes once it is shared, so any thread may look things up in it.
struct schema {
    refcount references;
    weft_world *schema_world;
};

/// Reports a failure, and returns NULL.
struct schema *weft__schema_create(const weft_world *world);
void weft__schema_release(struct schema *schema);

/// Registers the built-in things that a schema world has and the world lacks, in their order.
weft_status weft__register_builtins(weft_world *world, const weft_world *schema_world);

/// Whether the world has registered nothing since.
bool weft__schema_is_current(const struct schema *schema, const weft_world *world);

static inline bool same_world(const weft_world *a, const weft_world *b) {
    return a->registries[KIND_COMPONENT].base == b->registries[KIND_COMPONENT].base;
}

/// Why weft_tag_named() refused a good name.
static inline weft_status tag_failure(const weft_world *world) {
    return count_of_kind(world, KIND_TAG) == WEFT_MAX_TAGS ? WEFT_ERR_LIMIT : WEFT_ERR_NO_MEMORY;
}

/// Checks that a handle is the schema world's world's. `*index` is NO_INDEX if it is newer than the
/// schema world.
weft_status weft__schema_index(const weft_world *schema_world, enum kind kind, uint64_t id,
                               const char *call, uint32_t *index);

#endif
