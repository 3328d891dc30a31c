// Which rows of a chunk may have changed between two snapshots.
#ifndef WEFT_ECS_REPLICATION_CHUNK_DIFF_H
#define WEFT_ECS_REPLICATION_CHUNK_DIFF_H

#include "ecs/snapshot/entity_selection.h"

/// A row in neither mask has the same entity as before, with nothing chosen changed.
struct chunk_diff {
    uint64_t unlike[MAX_WORDS];  // Rows that may differ in any way.
    uint64_t written[MAX_WORDS]; // Rows that may differ in the values of `columns`.
    uint32_t column_count;
    uint16_t columns[WEFT_MAX_ENTITY_COMPONENTS];
};

/// Compares `to` with any chunk of the same world, or with NULL, row for row. It calls no hook.
void weft__chunk_diff(struct chunk_diff *diff, const weft_world *schema_world,
                      const struct entity_selection *chosen, const struct chunk *from,
                      const struct chunk *to);

#endif
