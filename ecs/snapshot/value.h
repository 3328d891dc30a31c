// Copying and comparing values by their types.
#ifndef WEFT_ECS_SNAPSHOT_VALUE_H
#define WEFT_ECS_SNAPSHOT_VALUE_H

#include "ecs/core/state.h"

/// Snapshots keep nothing of such a value.
static inline bool is_blank(const struct type *type) {
    return type->desc.transient || !type->size;
}

/// A snapshot's value of such a type is attached, and must be copied by its hook.
static inline bool is_held(const struct type *type) {
    return type->owns && !is_blank(type);
}

/// Whether copying, comparing or writing such a value calls the user's code.
static inline bool is_held_by_hooks(const struct type *type) {
    return is_held(type) && !type->element;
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
