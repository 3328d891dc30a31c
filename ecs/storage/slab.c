// A slab holds its rows' entity ids, each column at its offset, and then each chunk's masks. An
// archetype's first slab starts as one small chunk and doubles, first in rows and then in chunks.
#include "ecs/storage/slab.h"

#include "ecs/storage/accessor.h"
#include "ecs/storage/column_cache.h"
#include "ecs/storage/edge.h"
#include "ecs/storage/place.h"

enum {
    FIRST_CHUNK_BYTES = 256,
    // Each break in a column costs a streaming loop about as much as 8 KiB more of it.
    MOST_SLAB_BYTES = 2 << 20,
    MOST_SLAB_CHUNKS = 64,
};

/// Whether chunks that follow each other would have columns as well aligned as a lone chunk's.
static bool may_share(const struct archetype *archetype, size_t capacity) {
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        if (capacity * archetype->columns[i].size % least_alignment_for(capacity)) return false;
    }
    return true;
}

struct extent weft__extent_for(const struct archetype *archetype, size_t rows) {
    size_t row_size = sizeof(weft_entity), capacity = 1, chunks = 1;
    for (uint32_t i = 0; i < archetype->column_count; i++) row_size += archetype->columns[i].size;
    while (capacity < rows || capacity * 2 * row_size <= FIRST_CHUNK_BYTES) capacity *= 2;
    capacity = min_size(capacity, archetype->rows_per_chunk);
    const bool shares = may_share(archetype, capacity);
    while (shares && chunks * capacity < rows && chunks < MOST_SLAB_CHUNKS &&
           chunks * 2 * capacity * row_size <= MOST_SLAB_BYTES) {
        chunks *= 2;
    }
    return (struct extent){(uint32_t)capacity, (uint32_t)chunks};
}

/// From one chunk's masks to the next's, which another worker may be writing.
static size_t masks_stride(const struct archetype *archetype) {
    return align_up(masks_size(archetype), archetype->slab_chunks > 1 ? CACHE_LINE : 1);
}

void weft__slab_lay_out(struct archetype *archetype, struct extent extent) {
    const size_t rows = (size_t)extent.capacity * extent.chunks;
    const size_t least_alignment = least_alignment_for(rows);
    size_t size = rows * sizeof(weft_entity), alignment = least_alignment;
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        struct column *const column = &archetype->columns[i];
        const size_t needed = max_size(
            component_at(archetype->world, column->component)->type.alignment, least_alignment);
        // A line between columns keeps those of equal size out of one cache set.
        if (column->size && rows >= 256) size += CACHE_LINE;
        size = align_up(size, needed);
        column->offset = (uint32_t)size;
        size += rows * column->size;
        alignment = max_size(alignment, needed);
    }
    archetype->capacity = extent.capacity;
    archetype->slab_chunks = extent.chunks;
    archetype->words = words_for(extent.capacity);
    archetype->masks_offset = (uint32_t)align_up(size, least_alignment);
    archetype->slab_bytes =
        (uint32_t)(archetype->masks_offset + extent.chunks * masks_stride(archetype));
    archetype->slab_alignment = (uint32_t)alignment;
    weft__column_cache_fill(archetype);
    weft__edges_refresh(archetype);
}

static char *slab_create(weft_world *world, const struct archetype *archetype) {
    return weft__allocate(&world->memory, archetype->slab_bytes, archetype->slab_alignment);
}

/// Points a chunk at its part of a slab, and clears its masks.
static void occupy(struct chunk *chunk, char *slab) {
    const struct archetype *const archetype = chunk->archetype;
    const uint32_t nth = chunk->index % archetype->slab_chunks;
    chunk->slab = slab;
    chunk->first = nth * archetype->capacity;
    chunk->masks = memset(slab + archetype->masks_offset + nth * masks_stride(archetype), 0,
                          masks_size(archetype));
    mark_dirty(chunk);
}

bool weft__slab_join(weft_world *world, struct chunk *chunk) {
    const struct archetype *const archetype = chunk->archetype;
    char *const slab = chunk->index % archetype->slab_chunks
                           ? chunk_at(world, archetype, chunk->index - 1)->slab
                           : slab_create(world, archetype);
    if (slab) occupy(chunk, slab);
    return slab != NULL;
}

void weft__slab_leave(weft_world *world, const struct chunk *chunk) {
    if (!chunk->first) weft__release(&world->memory, chunk->slab, chunk->archetype->slab_bytes);
}

/// What was true of a slab before its archetype was laid out afresh.
struct former {
    char *slab;
    uint32_t bytes, words;
    uint32_t offsets[WEFT_MAX_ENTITY_COMPONENTS];
};

static void move_chunk(struct chunk *chunk, char *slab, const struct former *former) {
    const struct archetype *const archetype = chunk->archetype;
    const struct chunk old = *chunk;
    occupy(chunk, slab);
    weft__accessors_follow_chunk(archetype->world, chunk);
    memcpy(entities_of(chunk), entities_of(&old), old.count * sizeof(weft_entity));
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        const size_t size = archetype->columns[i].size;
        memcpy(value_at(chunk, i, 0), old.slab + former->offsets[i] + old.first * size,
               old.count * size);
    }
    for (uint32_t i = 0; old.masked && i <= archetype->column_count; i++) {
        memcpy(mask_of(chunk, i), old.masks + (size_t)i * former->words,
               words_for(old.count) * sizeof(uint64_t));
    }
}

bool weft__slab_resize(weft_world *world, struct archetype *archetype, struct extent extent) {
    const struct extent before = extent_of(archetype);
    struct former former = {
        chunk_at(world, archetype, 0)->slab, archetype->slab_bytes, archetype->words, {0}};
    for (uint32_t i = 0; i < archetype->column_count; i++)
        former.offsets[i] = archetype->columns[i].offset;
    weft__slab_lay_out(archetype, extent);
    char *const slab = slab_create(world, archetype);
    if (!slab) {
        weft__slab_lay_out(archetype, before);
        return false;
    }
    for (uint32_t index = 0; index < archetype->chunks.count; index++)
        move_chunk(chunk_at(world, archetype, index), slab, &former);
    weft__release(&world->memory, world->outgrown, world->outgrown_size);
    world->outgrown = former.slab;
    world->outgrown_size = former.bytes;
    return true;
}
