// The lists of archetypes that passes walk. Their order is by the components' names. New archetypes
// and matches are appended, and the world's owner sorts them in before anything walks them.
//
// When many archetypes are empty, they become dormant: they stay in the plan, but leave the
// `active` lists of the world and its queries until they get a row again. So a tick's cost follows
// the archetypes that have rows.
#ifndef WEFT_ECS_CORE_ARCHETYPE_ORDER_H
#define WEFT_ECS_CORE_ARCHETYPE_ORDER_H

#include "ecs/core/state.h"

int weft__archetype_compare(const weft_world *world, const struct archetype *a,
                            const struct archetype *b);

/// Sorts a query's matches, and lists the active ones.
void weft__sort_matches(weft_query *query);
/// Has the next sort_archetypes() do that.
void weft__outdate_query(weft_query *query);

void weft__sort_archetypes(weft_world *world);

/// Brings the world's lists and every query's up to date. No caller can tell, so it takes a const
/// world.
static inline void sort_archetypes(const weft_world *world) {
    if (UNLIKELY(world->outdated)) weft__sort_archetypes((weft_world *)world);
}

#endif
