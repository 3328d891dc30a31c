// Slabs: the memory of chunks. A slab holds several chunks of one archetype, with each column
// running on from one chunk into the next, so that the processor's prefetcher sees plain arrays.
#ifndef WEFT_ECS_STORAGE_SLAB_H
#define WEFT_ECS_STORAGE_SLAB_H

#include "ecs/core/state.h"

/// The size of an archetype's slabs. They are below their full size only while there is just one.
struct extent {
    uint32_t capacity, chunks; // Rows in each chunk, and chunks in each slab.
};

static inline struct extent extent_of(const struct archetype *archetype) {
    return (struct extent){archetype->capacity, archetype->slab_chunks};
}

/// The least extent that suits so many rows.
struct extent weft__extent_for(const struct archetype *archetype, size_t rows);

/// Sets the offsets and sizes for an archetype that has no chunks.
void weft__slab_lay_out(struct archetype *archetype, struct extent extent);

/// Gives memory to a chunk that is about to be its archetype's last, and takes it from the last.
bool weft__slab_join(weft_world *world, struct chunk *chunk);
void weft__slab_leave(weft_world *world, const struct chunk *chunk);

/// Moves the chunks of an only slab into one of another extent. A failure changes nothing.
bool weft__slab_resize(weft_world *world, struct archetype *archetype, struct extent extent);

#endif
