// Archetypes, and the memory of their chunks.
#ifndef WEFT_ECS_STORAGE_ARCHETYPE_H
#define WEFT_ECS_STORAGE_ARCHETYPE_H

#include "ecs/core/state.h"

/// A component's share of an archetype's signature.
static inline uint64_t component_key(uint32_t component) {
    return mix64(component + (uint64_t)1);
}

/// Finds or makes the archetype of these components, in any order, and reports a failure. The array
/// gets sorted.
weft_status weft__archetype_of(weft_world *world, const struct component **components,
                               uint32_t count, struct archetype **archetype);

/// Finds or makes the edge that adds or removes the component, as `from` lacks or has it, and
/// reports a failure.
weft_status weft__archetype_link(weft_world *world, struct archetype *from, uint32_t component,
                                 const struct archetype_edge **edge);

/// Frees every archetype and accessor, or only the empty archetypes. Values are not detached.
void weft__archetypes_destroy(weft_world *world, bool only_empty);

/// Writes "[Position, Velocity]", with "..." for the names that do not fit.
void weft__archetype_describe(const weft_world *world, const struct archetype *archetype,
                              char *text, size_t size);

#endif
