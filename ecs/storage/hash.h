// Hashing values by what their types cover.
#ifndef WEFT_ECS_STORAGE_HASH_H
#define WEFT_ECS_STORAGE_HASH_H

#include "ecs/core/state.h"

/// The hash of one value. Sets `*failed` if its `save` hook does.
uint64_t weft__hash_value(const struct type *type, const void *value, bool *failed);

#endif
