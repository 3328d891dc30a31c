// From a call's pending entities to the real ones.
#ifndef WEFT_ECS_CHANGE_RESOLVE_H
#define WEFT_ECS_CHANGE_RESOLVE_H

#include "ecs/call/output.h"
#include "ecs/core/registry.h"

static inline bool is_pending(weft_entity entity, const struct output *output) {
    return entity >> 32 == output->pending_generation && (uint32_t)entity < output->spawn_count;
}

/// A call's pending entity, once spawned, as its real id. Spawns come before every use of theirs.
static inline weft_entity resolve(weft_entity entity, const void *recorder) {
    const struct output *const output = recorder;
    return is_pending(entity, output) ? output->spawned[(uint32_t)entity] : entity;
}

ALWAYS_INLINE void resolve_fields(const struct type *type, const void *value,
                                  const struct output *output) {
    if (type->has_entities && value) weft__map_entities(type, (void *)value, resolve, output);
}

#endif
