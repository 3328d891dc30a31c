// Registering relations, and the things that Weft registers at their first use.
#ifndef WEFT_ECS_STORAGE_BUILTIN_H
#define WEFT_ECS_STORAGE_BUILTIN_H

#include "ecs/storage/place.h"

// These report a failure. Only the world's owner calls them.

struct relation *weft__relation_create(weft_world *world, const weft_relation_desc *desc);

/// Make sure that the world has both of its `hierarchy`'s relations, or its marker.
weft_status weft__register_hierarchy(weft_world *world);
weft_status weft__register_prefab(weft_world *world);

/// Whether Weft keeps the name for itself.
bool weft__is_builtin(enum kind kind, const char *name);

/// Registers the thing if it is built in, and else does nothing.
weft_status weft__register_builtin(weft_world *world, enum kind kind, const char *name);

static inline bool is_prefab(const weft_world *world, struct place place) {
    const struct component *const marker = world->hierarchy.prefab;
    return marker && column_at(place, marker->type.named.index) != NO_COLUMN;
}

#endif
