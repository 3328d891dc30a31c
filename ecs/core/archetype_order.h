// The canonical order of archetypes: by their components' names. New archetypes and matches are
// appended, and the world's owner sorts them in before anything walks them.
#ifndef WEFT_ECS_CORE_ARCHETYPE_ORDER_H
#define WEFT_ECS_CORE_ARCHETYPE_ORDER_H

#include "ecs/core/state.h"

int weft__archetype_compare(const weft_world *world, const struct archetype *a,
                            const struct archetype *b);

/// Sorts a query's matches.
void weft__sort_matches(weft_query *query);

void weft__sort_archetypes(weft_world *world);

/// Sorts the world's archetypes and every query's matches. No caller can tell, so it takes a const
/// world.
static inline void sort_archetypes(const weft_world *world) {
    if (UNLIKELY(world->unsorted)) weft__sort_archetypes((weft_world *)world);
}

#endif
