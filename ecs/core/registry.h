// Registering named things, and the types of their values.
#ifndef WEFT_ECS_CORE_REGISTRY_H
#define WEFT_ECS_CORE_REGISTRY_H

#include "ecs/core/fields.h"
#include "ecs/core/former_names.h"

/// Checks a descriptor, and returns a zeroed item of the kind's struct with its type filled in, or
/// NULL. The item is not yet registered, but there is room for it.
struct type *weft__type_create(weft_world *world, enum kind kind, const weft_component_desc *desc);
/// weft__type_create(), with the status of a failure.
weft_status weft__type_make(weft_world *world, enum kind kind, const weft_component_desc *desc,
                            struct type **made);
/// weft__type_create() from a caller's descriptor, with the checks of a public call.
struct type *weft__type_from(weft_world *world, enum kind kind, const weft_component_desc *given,
                             size_t desc_size, const char *call);

void weft__type_destroy(weft_world *world, enum kind kind, struct type *type);

/// Registers what weft__type_create() made, and returns its handle's id.
uint64_t weft__register(weft_world *world, enum kind kind, struct named *item);

/// The id of the handle with that name or index, or 0.
uint64_t weft__find(const weft_world *world, enum kind kind, const char *name, const char *call);
uint64_t weft__handle_at(const weft_world *world, enum kind kind, size_t index, const char *call);

/// A registered type's descriptor. It needs no check of the thread, since only the world's owner
/// registers.
const weft_component_desc *weft__describe(const weft_world *world, enum kind kind, uint64_t id,
                                          const char *call);

/// The descriptor of a queue's events or a relation's payloads, less its `details`.
weft_component_desc weft__plain_desc(const char *name, size_t size, size_t alignment,
                                     const weft_field fields[WEFT_MAX_FIELDS]);

/// Frees every item, with what it holds.
void weft__registries_destroy(weft_world *world);

typedef weft_entity map_fn(weft_entity entity, const void *arg);

/// Replaces each id in the value's WEFT_ENTITY fields, or in those of a buffer's elements, with
/// what `map` returns. A plain value need not be aligned. It fails, without a report, only if there
/// is no memory to change an attached buffer that shares its block.
bool weft__map_entities(const struct type *type, void *value, map_fn *map, const void *arg);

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

/// For tables. No two ids share a hash, and a sender cannot pick ids that crowd together.
static inline uint64_t entity_hash(const weft_world *world, weft_entity entity) {
    return mix64(entity + world->registries[KIND_COMPONENT].base);
}

static inline void attach(const struct type *type, void *value, weft_entity entity) {
    if (type->desc.on_attach) type->desc.on_attach(value, entity, type->desc.user);
}

static inline void detach(const struct type *type, void *value, weft_entity entity) {
    if (type->desc.on_detach) type->desc.on_detach(value, entity, type->desc.user);
}

/// Lists a kind's items in the order of their names. The caller frees the array.
const struct named **weft__sorted_names(const weft_world *world, enum kind kind);

#endif
