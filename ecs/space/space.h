// Spaces as registered things. A space holds no state: its index is made anew in each tick.
#ifndef WEFT_ECS_SPACE_SPACE_H
#define WEFT_ECS_SPACE_SPACE_H

#include "ecs/core/state.h"
#include "ecs/space/halo.h"
#include "ecs/space/scan.h"

/// The terms of a space's query. What it carries comes next, and then the key and the filter.
enum { POSITION_TERM, FIRST_CARRIED_TERM };

/// An index's columns, as weft_ctx_points() returns them.
struct ctx_points {
    weft_points points;
    weft_ctx *ctx; // NULL if the call has failed already.
    const struct space *space;
    const struct index *index;
    struct ctx_points *next;
};

struct space {
    struct type type;     // Of size 0.
    weft_space_desc desc; // With its defaults resolved.
    struct grid grid;
    scan_fn *scan;
    const struct halo *halo;   // NULL unless the world is a tile.
    const struct index *index; // In the block pool; NULL if the last build failed.
    uint64_t epoch;            // The block pool's, when the index was built.
    /// For a call that has no memory for its own. Its later searches may still find points.
    struct ctx_points shared_points;
    weft_query *query;
    bool keyed;
    uint32_t position_size, carried_count;
    const struct type *carried[WEFT_MAX_SPACE_TERMS];
};

extern const struct kind_info weft__space_kind;

static inline struct space *space_at(const weft_world *world, uint32_t index) {
    return (struct space *)named_at(world, KIND_SPACE, index);
}

static inline size_t ghost_size(const struct space *space) {
    size_t size = space->grid.dimensions * number_size(&space->grid) + sizeof(weft_key);
    for (uint32_t n = 0; n < space->carried_count; n++) size += space->carried[n]->size;
    return size;
}

/// NULL unless it has been built in this tick.
static inline const struct index *index_of(const weft_world *world, const struct space *space) {
    return space->epoch == world->block_pool.epoch ? space->index : NULL;
}

#endif
