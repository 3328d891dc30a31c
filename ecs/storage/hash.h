// Hashing values by what their types cover.
#ifndef WEFT_ECS_STORAGE_HASH_H
#define WEFT_ECS_STORAGE_HASH_H

#include "ecs/core/state.h"

/// Whether hashing a row of the archetype calls a hook.
bool weft__hashes_by_hook(const weft_world *world, const struct archetype *archetype);

/// The hash of one value. Sets `*failed` if its `save` hook does.
uint64_t weft__hash_value(const struct type *type, const void *value, bool *failed);

struct hasher;

// These add to a world's hash.
void weft__hash_numbers(struct hasher *hasher, const uint64_t *numbers, size_t count);
void weft__hash_values(struct hasher *hasher, const struct type *type, const char *values,
                       size_t count);

#endif
