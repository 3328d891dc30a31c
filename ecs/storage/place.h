// Finding an entity's row, and a row's values and bits.
#ifndef WEFT_ECS_STORAGE_PLACE_H
#define WEFT_ECS_STORAGE_PLACE_H

#include "ecs/core/state.h"

/// The chunk pointer lasts until a chunk is next made.
struct place {
    struct chunk *chunk; // NULL if the entity is dead.
    uint32_t row;
};

/// Visits the index of each set bit, lowest first.
#define EACH_BIT(bit, word)                                                                        \
    for (uint64_t rest_##bit = (word), bit = 0;                                                    \
         rest_##bit && ((bit) = (uint64_t)__builtin_ctzll(rest_##bit), true);                      \
         rest_##bit &= rest_##bit - 1)

static inline uint64_t row_bit(size_t row) {
    return (uint64_t)1 << (row & 63);
}

static inline uint32_t words_for(uint32_t rows) {
    return (rows + 63) / 64;
}

/// The bits of word `word` that stand for rows `begin` up to `end`, which must reach into it.
static inline uint64_t rows_in_word(size_t word, size_t begin, size_t end) {
    const uint64_t from = begin > word * 64 ? ~(row_bit(begin) - 1) : UINT64_MAX;
    return end < word * 64 + 64 ? from & (row_bit(end) - 1) : from;
}

static inline bool bit_at(const uint64_t *mask, size_t row) {
    return LOAD(mask[row / 64]) & row_bit(row);
}

static inline void put_bit(uint64_t *word, size_t row, bool value) {
    *word = (*word & ~row_bit(row)) | (uint64_t)value << (row & 63);
}

/// Sets bits in a word that other systems may be setting bits in.
static inline void share_bits(uint64_t *word, uint64_t bits) {
    if (~LOAD(*word) & bits) __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

/// Raises a flag that other systems may be raising, without taking its cache line each time.
static inline void share_flag(bool *flag) {
    if (!LOAD(*flag)) STORE(*flag, true);
}

/// Returns whether the entity is alive, and sets `place` only if so.
ALWAYS_INLINE bool find_place(const weft_world *world, weft_entity entity, struct place *place) {
    const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
    if (UNLIKELY(slot >= world->records.count || !(generation & 1))) return false;
    const struct record record = world->records.at[slot];
    if (UNLIKELY(record.generation != generation)) return false;
    *place = (struct place){&world->chunks.at[record.place >> ROW_BITS],
                            record.place & (WEFT_MAX_CHUNK_ROWS - 1)};
    ASSUME(place->chunk);
    return true;
}

static inline struct place locate(const weft_world *world, weft_entity entity) {
    struct place place = {0};
    (void)find_place(world, entity, &place);
    return place;
}

static inline struct chunk *chunk_at(const weft_world *world, const struct archetype *archetype,
                                     uint32_t index) {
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
    const struct column *const info = &chunk->archetype->columns[column];
    return chunk->slab + info->offset + (chunk->first + row) * info->size;
}

/// The disabled bits of a column; with `column_count` for a column, the inactive bits.
static inline uint64_t *mask_of(const struct chunk *chunk, uint32_t column) {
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

static inline bool is_active(struct place place) {
    return place.chunk && !is_masked(place.chunk, place.chunk->archetype->column_count, place.row);
}

/// NO_COLUMN if the entity is dead too.
static inline uint32_t column_at(struct place place, uint32_t component) {
    return place.chunk ? column_of(place.chunk->archetype, component) : NO_COLUMN;
}

static inline weft_presence presence_at(struct place place, uint32_t component) {
    const uint32_t column = column_at(place, component);
    if (column == NO_COLUMN) return WEFT_ABSENT;
    return is_masked(place.chunk, column, place.row) ? WEFT_DISABLED : WEFT_ENABLED;
}

// Tags (tags.c).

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

#endif
