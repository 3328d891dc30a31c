// The edges between archetypes that differ by one component.
#ifndef WEFT_ECS_STORAGE_EDGE_H
#define WEFT_ECS_STORAGE_EDGE_H

#include "ecs/core/state.h"

/// The edge that adds or removes the component with this handle's id, as `from` lacks or has it, or
/// NULL if there is none yet. It only reads, so any number of threads may call it while nothing
/// changes the world. An edge lasts until compaction.
ALWAYS_INLINE const struct archetype_edge *find_edge(const struct archetype *from, uint64_t id) {
    uint32_t probe = 0;
    return table_next(&from->edges, id, &probe);
}

/// Makes the edge from `smaller` to `larger`, which has the component too, and the one back.
bool weft__edges_create(weft_world *world, struct archetype *smaller, struct archetype *larger,
                        uint32_t component);

/// Brings the copies of the edges from and to an archetype up to date with its columns' offsets.
void weft__edges_refresh(const struct archetype *archetype);

/// Frees the edges from an archetype. The caller does this to all archetypes, or to none.
void weft__edges_free(weft_world *world, struct archetype *archetype);

#endif
