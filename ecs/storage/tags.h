// The tags of a chunk's rows.
#ifndef WEFT_ECS_STORAGE_TAGS_H
#define WEFT_ECS_STORAGE_TAGS_H

#include "ecs/storage/place.h"

static inline uint32_t tag_words(const struct archetype *archetype) {
    return words_for(archetype->rows_per_chunk);
}

static inline bool has_tags(const struct chunk *chunk) {
    return chunk->tags && chunk->tags->count;
}

/// The mask of the chunk's nth tag. The capacity is even, which aligns the masks.
static inline uint64_t *tag_mask_at(const struct chunk *chunk, uint32_t nth) {
    return (uint64_t *)(void *)(chunk->tags->ids + chunk->tags->capacity) +
           (size_t)nth * tag_words(chunk->archetype);
}

/// NULL if no row of the chunk has the tag.
uint64_t *weft__tag_mask(const struct chunk *chunk, uint32_t tag);

static inline bool is_tagged(struct place place, uint32_t tag) {
    const uint64_t *const mask = place.chunk ? weft__tag_mask(place.chunk, tag) : NULL;
    return mask && bit_at(mask, place.row);
}

/// Makes room for `more` tags that the chunk does not have yet.
bool weft__tags_reserve(weft_world *world, struct chunk *chunk, uint32_t more);

uint32_t weft__tags_on(struct place place);

/// Adding needs room. Moving needs room too, and drops the tags if `to.chunk` is NULL.
void weft__tag_put(struct place place, uint32_t tag, bool present);

void weft__tags_move(struct place to, struct place from);

void weft__tags_free(weft_world *world, struct chunk *chunk);

/// The row's first tag by name after `previous` (NULL: its first), or NULL.
const struct named *weft__tag_after(const weft_world *world, struct place place,
                                    const struct named *previous);

#endif
