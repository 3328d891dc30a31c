// Finding an entity's row, and a row's values and bits.
#ifndef WEFT_ECS_STORAGE_PLACE_H
#define WEFT_ECS_STORAGE_PLACE_H

#include "ecs/core/state.h"

/// The chunk pointer lasts until a chunk is next made.
struct place {
    struct chunk *chunk; // NULL if the entity is dead.
    uint32_t row;
};

/// Returns whether the entity is alive, and sets `place` only if so.
ALWAYS_INLINE bool find_place(const weft_world *world, weft_entity entity, struct place *place) {
    const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
    if (UNLIKELY(slot >= world->records.count || !(generation & 1))) return false;
    const struct record record = world->records.at[slot];
    if (UNLIKELY(record.generation != generation)) return false;
    *place = (struct place){&world->chunks.at[record.place >> ROW_BITS],
                            record.place & (WEFT_MAX_CHUNK_ROWS - 1)};
    ASSUME(place->chunk);
    WEFT_ASSERT(place->chunk->archetype && place->row < place->chunk->count);
    return true;
}

static inline struct place locate(const weft_world *world, weft_entity entity) {
    struct place place = {0};
    (void)find_place(world, entity, &place);
    return place;
}

/// locate(), for an entity that is known to be alive.
static inline struct place place_of(const weft_world *world, weft_entity entity) {
    WEFT_ASSERT(locate(world, entity).chunk);
    const uint32_t place = world->records.at[(uint32_t)entity].place;
    return (struct place){&world->chunks.at[place >> ROW_BITS], place % WEFT_MAX_CHUNK_ROWS};
}

static inline struct chunk *chunk_at(const weft_world *world, const struct archetype *archetype,
                                     uint32_t index) {
    WEFT_ASSERT(index < archetype->chunks.count);
    return &world->chunks.at[archetype->chunks.at[index]];
}

static inline uint32_t column_of(const struct archetype *archetype, uint32_t component) {
    for (uint32_t probe = component;; probe++) {
        const struct column_entry entry = archetype->lookup[probe & archetype->lookup_mask];
        if (entry.component == component || entry.column == NO_COLUMN) return entry.column;
    }
}

static inline weft_entity *entities_of(const struct chunk *chunk) {
    return (weft_entity *)(void *)chunk->slab + chunk->first;
}

static inline char *value_at(const struct chunk *chunk, uint32_t column, size_t row) {
    WEFT_ASSERT(column < chunk->archetype->column_count && row <= chunk->archetype->capacity);
    const struct column *const info = &chunk->archetype->columns[column];
    return chunk->slab + info->offset + (chunk->first + row) * info->size;
}

/// The disabled bits of a column; with `column_count` for a column, the inactive bits.
static inline uint64_t *mask_of(const struct chunk *chunk, uint32_t column) {
    WEFT_ASSERT(column <= chunk->archetype->column_count);
    return chunk->masks + (size_t)column * chunk->archetype->words;
}

/// What a column of so many rows is aligned to, unless its type asks for more.
static inline size_t least_alignment_for(size_t rows) {
    return rows >= 16 ? CACHE_LINE : 16;
}

/// Bytes in all the masks of one chunk.
static inline size_t masks_size(const struct archetype *archetype) {
    return (archetype->column_count + (size_t)1) * archetype->words * sizeof(uint64_t);
}

static inline bool is_masked(const struct chunk *chunk, uint32_t column, size_t row) {
    return LOAD(chunk->masked) && bit_at(mask_of(chunk, column), row);
}

/// Sets or clears a row's disabled bit, or with `column_count` for a column its inactive bit.
ALWAYS_INLINE void put_mask_bit(struct place place, uint32_t column, bool hidden) {
    uint64_t *const word = &mask_of(place.chunk, column)[place.row / 64];
    place.chunk->masked += (uint32_t)hidden - (uint32_t)(*word >> place.row % 64 & 1);
    put_bit(word, place.row, hidden);
    mark_bits(place.chunk);
}

/// Whether the row is inactive, or has any component disabled. For the world's owner.
ALWAYS_INLINE bool has_mask_bits(struct place place) {
    if (!place.chunk->masked) return false;
    const size_t words = place.chunk->archetype->words;
    const uint64_t *const first = place.chunk->masks + place.row / 64;
    uint64_t bits = *first;
    for (size_t at = place.chunk->archetype->column_count * words; at; at -= words)
        bits |= first[at];
    return bits >> place.row % 64 & 1;
}

static inline bool is_active(struct place place) {
    return place.chunk && !is_masked(place.chunk, place.chunk->archetype->column_count, place.row);
}

/// NO_COLUMN if the entity is dead too.
static inline uint32_t column_at(struct place place, uint32_t component) {
    return place.chunk ? column_of(place.chunk->archetype, component) : NO_COLUMN;
}

/// NULL if the entity is dead or lacks the component.
static inline char *raw_value(struct place place, uint32_t component) {
    const uint32_t column = column_at(place, component);
    return column == NO_COLUMN ? NULL : value_at(place.chunk, column, place.row);
}

/// Whether the row has only the room for a resident component.
static inline bool is_vacant(struct place place, uint32_t column) {
    return UNLIKELY(place.chunk->archetype->columns[column].resident) &&
           is_masked(place.chunk, column, place.row);
}

static inline weft_presence presence_at(struct place place, uint32_t component) {
    const uint32_t column = column_at(place, component);
    if (column == NO_COLUMN || is_vacant(place, column)) return WEFT_ABSENT;
    return is_masked(place.chunk, column, place.row) ? WEFT_DISABLED : WEFT_ENABLED;
}

/// The value of a component that is enabled or disabled; else NULL.
static inline char *present_value(struct place place, uint32_t component) {
    return presence_at(place, component) == WEFT_ABSENT ? NULL : raw_value(place, component);
}

#endif
