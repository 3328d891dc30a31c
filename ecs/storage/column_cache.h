// An archetype's columns by their handles' ids, for calls by id. It holds every column.
#ifndef WEFT_ECS_STORAGE_COLUMN_CACHE_H
#define WEFT_ECS_STORAGE_COLUMN_CACHE_H

#include "ecs/storage/place.h"

/// A search never wraps round, so the cache has room for every column past its last start.
static inline uint32_t column_cache_size(uint32_t lookup_size, uint32_t columns) {
    return lookup_size + columns;
}

/// Copies the columns into the cache, whenever their offsets or their watchers have changed.
void weft__column_cache_fill(struct archetype *archetype);

/// NULL if the archetype, which must have chunks, lacks the component, or if `id` is no
/// component's.
ALWAYS_INLINE const struct cached_column *find_column(const struct archetype *archetype,
                                                      uint64_t id) {
    const struct cached_column *cached = &archetype->column_cache[id & archetype->lookup_mask];
    if (LIKELY(cached->component == id)) return cached;
    for (; cached->column != NO_COLUMN; cached++) {
        if (cached->component == id) return cached;
    }
    return NULL;
}

ALWAYS_INLINE char *cached_value(struct place place, const struct cached_column *cached) {
    return place.chunk->slab + cached->offset +
           (size_t)(place.chunk->first + place.row) * cached->size;
}

ALWAYS_INLINE bool is_disabled(struct place place, const struct cached_column *cached) {
    return UNLIKELY(LOAD(place.chunk->masked)) &&
           UNLIKELY(LOAD(place.chunk->masks[cached->mask + place.row / 64]) >> place.row % 64 & 1);
}

#endif
