// A restore is prepared, which may fail and changes nothing that can be seen, and then installed,
// which cannot fail.
#ifndef WEFT_ECS_SNAPSHOT_RESTORE_VALUES_H
#define WEFT_ECS_SNAPSHOT_RESTORE_VALUES_H

#include "ecs/snapshot/cache.h"
#include "ecs/snapshot/image.h"

struct staged {
    const struct type *type;
    struct snapshot_array *copies;
};

struct restoring {
    weft_world *world;
    const weft_snapshot *snapshot;
    struct snapshot_cache *cache;       // NULL unless the snapshot's versions are the world's.
    VEC(struct archetype *) archetypes; // For each of the snapshot's groups.
    VEC(uint32_t) chunk_ids;            // The world's, by the snapshot's; `count` is unused.
    bool renumbered;                    // Some chunk's two ids differ.
    VEC(struct staged) staged;          // Installed in the order that they were prepared in.
    uint32_t installed;
    VEC(struct relation) relations; // Each one's new pairs, and once installed its old ones.
    uint32_t installed_relations;
};

/// The snapshot's array for one of the world's items, or NULL.
static inline const struct snapshot_array *array_for(const struct restoring *restoring,
                                                     enum kind kind, const struct type *ours) {
    return array_named(restoring->snapshot, kind, ours->named.name);
}

/// The world's type for one of the snapshot's, if its values fit.
weft_status weft__counterpart(const struct restoring *restoring, enum kind kind,
                              const struct type *theirs, const struct type **ours);

/// Copies held values, for weft__install_values() to move.
weft_status weft__prepare_values(struct restoring *restoring, const struct type *type,
                                 const char *values, size_t count);

/// Fills memory whose old values are detached. `values` NULL means new ones, and `entities` none.
void weft__install_values(struct restoring *restoring, const struct type *type, char *to,
                          const char *values, const weft_entity *entities, size_t count);

COLD weft_status weft__restore_no_memory(const struct restoring *restoring);

#endif
