// Queries over snapshots and transactions. They keep nothing, so any thread can run them.
#ifndef WEFT_ECS_SNAPSHOT_SCAN_H
#define WEFT_ECS_SNAPSHOT_SCAN_H

#include "ecs/core/state.h"

struct scan {
    weft_snapshot_view view; // First, so that a view leads to its scan.
    const weft_world *schema_world;
    weft_snapshot_each_fn *each;
    void *user;
    weft_status status;
    bool include_inactive;
    uint32_t hidden; // The prefabs' marker, unless a term names it; or NO_INDEX.
    uint32_t term_count;
    struct query_term terms[WEFT_MAX_TERMS];
    // Of the rows in view.
    const struct chunk *chunk;              // NULL for a single staged entity.
    weft_presence presence[WEFT_MAX_TERMS]; // In a chunk, only whether it is absent.
    const void *columns[WEFT_MAX_TERMS];
    const uint64_t *masks[WEFT_MAX_TERMS]; // In a chunk: a tag's rows, or the disabled ones.
};

/// The scan has its `schema_world`, `each` and `user`. A failure is left in its `status`.
void weft__scan_begin(struct scan *scan, const weft_query_desc *query, size_t query_size,
                      const char *call);

/// Visits the chunk's matching rows, but for those in `skipped`, which may be NULL.
void weft__scan_chunk(struct scan *scan, const struct chunk *chunk, const uint64_t *skipped);

/// Visits one entity, if it matches. The caller has filled in `presence` and `columns`.
void weft__scan_entity(struct scan *scan, weft_entity entity, bool active);

#endif
