// What a snapshot knows of registered things, and how it treats their values.
#ifndef WEFT_ECS_SNAPSHOT_SCHEMA_H
#define WEFT_ECS_SNAPSHOT_SCHEMA_H

#include "ecs/core/check.h"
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

/// Whether the world has registered nothing since.
bool weft__schema_is_current(const struct schema *schema, const weft_world *world);

static inline uint32_t count_of_kind(const weft_world *world, enum kind kind) {
    return world->registries[kind].items.count;
}

static inline const struct type *type_at(const weft_world *world, enum kind kind, uint32_t index) {
    return (const struct type *)named_at(world, kind, index);
}

static inline const struct type *type_named(const weft_world *world, enum kind kind,
                                            const char *name) {
    return weft__table_find_name(&world->registries[kind].names, name);
}

static inline bool same_world(const weft_world *a, const weft_world *b) {
    return a->registries[KIND_COMPONENT].base == b->registries[KIND_COMPONENT].base;
}

/// For tables. No two ids share a hash, and a sender cannot pick ids that crowd together.
static inline uint64_t entity_hash(const weft_world *world, weft_entity entity) {
    return mix64(entity + world->registries[KIND_COMPONENT].base);
}

/// Why weft_tag_named() refused a good name.
static inline weft_status tag_failure(const weft_world *world) {
    return count_of_kind(world, KIND_TAG) == WEFT_MAX_TAGS ? WEFT_ERR_LIMIT : WEFT_ERR_NO_MEMORY;
}

/// Checks that a handle is the schema world's world's. `*index` is NO_INDEX if it is newer than the
/// schema world.
weft_status weft__schema_index(const weft_world *schema_world, enum kind kind, uint64_t id,
                               const char *call, uint32_t *index);

/// Lists a kind's items in the order of their names. The caller frees the array.
const struct named **weft__sorted_names(const weft_world *world, enum kind kind);

// Values (value.c).

/// Snapshots keep nothing of such a value.
static inline bool is_blank(const struct type *type) {
    return type->desc.transient || !type->size;
}

/// A snapshot's value of such a type is attached, and must be copied by its hook.
static inline bool is_held(const struct type *type) {
    return type->owns && !is_blank(type);
}

/// Duplicates values into raw memory, and reports a failure. Adds the held ones to `*held`.
weft_status weft__duplicate(const weft_world *world, const struct type *type, char *to,
                            const char *from, size_t count, size_t *held);

/// Whether either type's values can stand for the other's.
bool weft__same_layout(const struct type *a, const struct type *b);

/// Compares what hashes cover. Sets `*failed` if a `save` hook does.
bool weft__same_value(const struct type *type, const void *a, const void *b, bool *failed);

/// The first declared field that differs, or NULL.
const weft_field *weft__differing_field(const struct type *type, const char *a, const char *b);

COLD weft_status weft__save_failed(const weft_world *world, const char *call);

#endif
