// Adding and removing rows. Every chunk but an archetype's last stays full, so the last row fills
// each hole, and brings its masks, tags and marks along.
#ifndef WEFT_ECS_STORAGE_ROWS_H
#define WEFT_ECS_STORAGE_ROWS_H

#include "ecs/storage/ids.h"
#include "ecs/storage/query.h"
#include "ecs/storage/tags.h"

/// NULL data means zeros.
ALWAYS_INLINE void store_value(char *to, const void *data, size_t size) {
    if (LIKELY(data)) {
        copy_value(to, data, size);
    } else if (size) {
        memset(to, 0, size);
    }
}

/// Makes a resident component absent. Its value becomes zeros, so that the hash forgets it.
ALWAYS_INLINE void vacate(struct place place, uint32_t column) {
    const size_t size = place.chunk->archetype->columns[column].size;
    char *const value = value_at(place.chunk, column, place.row);
    if (size == 4) {
        memset(value, 0, 4);
    } else if (size == 8) {
        memset(value, 0, 8);
    } else {
        memset(value, 0, size);
    }
    put_mask_bit(place, column, true);
    mark_column(place.chunk, column);
}

ALWAYS_INLINE size_t slab_row(struct place place) {
    return place.chunk->first + place.row;
}

ALWAYS_INLINE uint32_t pack_place(const weft_world *world, struct place place) {
    return (uint32_t)(place.chunk - world->chunks.at) << ROW_BITS | place.row;
}

ALWAYS_INLINE void set_place(weft_world *world, struct place place, weft_entity entity) {
    put_record(world, (uint32_t)entity,
               (struct record){(uint32_t)(entity >> 32), pack_place(world, place)});
    entities_of(place.chunk)[place.row] = entity;
}

ALWAYS_INLINE bool has_room(const struct archetype *archetype) {
    return archetype->count < (size_t)archetype->capacity * archetype->chunks.count;
}

/// The row that is taken next. There must be room.
ALWAYS_INLINE struct place next_row(const weft_world *world, const struct archetype *archetype) {
    WEFT_ASSERT(has_room(archetype));
    const bool full = archetype->count == archetype->capacity * archetype->used_chunks;
    struct chunk *const chunk = chunk_at(world, archetype, archetype->used_chunks - !full);
    return (struct place){chunk, chunk->count};
}

/// Takes `count` rows of one chunk, from next_row() on.
ALWAYS_INLINE void take_rows(struct place place, uint32_t count) {
    struct archetype *const archetype = place.chunk->archetype;
    WEFT_ASSERT(place.row == place.chunk->count && place.row + count <= archetype->capacity);
    if (UNLIKELY(!archetype->count)) weft__archetype_filled(archetype);
    archetype->used_chunks = place.chunk->index + 1;
    archetype->count += count;
    place.chunk->count = place.row + count;
    mark_dirty(place.chunk);
}

/// Takes the archetype's next row for an entity. There must be room.
ALWAYS_INLINE struct place add_row(weft_world *world, const struct archetype *archetype,
                                   weft_entity entity) {
    const struct place place = next_row(world, archetype);
    take_rows(place, 1);
    set_place(world, place, entity);
    return place;
}

/// add_row() for an entity that gets the next id.
ALWAYS_INLINE struct place add_entity(weft_world *world, const struct archetype *archetype,
                                      weft_entity *entity) {
    struct id_cursor cursor = first_id(world);
    *entity = next_id(world, &cursor);
    take_ids(world, cursor, 1);
    return add_row(world, archetype, *entity);
}

ALWAYS_INLINE struct chunk *last_chunk(const weft_world *world, const struct archetype *archetype) {
    WEFT_ASSERT(archetype->used_chunks);
    return chunk_at(world, archetype, archetype->used_chunks - 1);
}

/// Makes room for a row's tags in another chunk.
static inline bool reserve_tags_for(weft_world *world, struct chunk *to, struct place from) {
    if (LIKELY(!has_tags(from.chunk)) || to == from.chunk) return true;
    // Room for all of the chunk's tags saves counting the row's.
    return (to->tags && to->tags->count + from.chunk->tags->count <= to->tags->capacity) ||
           weft__tags_reserve(world, to, weft__tags_on(from));
}

/// Makes sure that remove_row() cannot fail.
ALWAYS_INLINE bool prepare_to_remove_row(weft_world *world, struct place place) {
    struct chunk *const last = last_chunk(world, place.chunk->archetype);
    return reserve_tags_for(world, place.chunk, (struct place){last, last->count - 1});
}

/// Moves the masks, tags and marks of a row to a row of any archetype that has none, or drops them
/// if `to.chunk` is NULL.
void weft__move_extras(weft_world *world, struct place to, struct place from);

ALWAYS_INLINE void move_extras(weft_world *world, struct place to, struct place from) {
    if (UNLIKELY(from.chunk->masked || from.chunk->tags || from.chunk->archetype->watches.count)) {
        weft__move_extras(world, to, from);
    }
}

ALWAYS_INLINE struct place last_row(const weft_world *world, const struct archetype *archetype) {
    struct chunk *const chunk = last_chunk(world, archetype);
    return (struct place){chunk, chunk->count - 1};
}

/// Gives up an archetype's last `count` rows, which are in one chunk and have no extras.
ALWAYS_INLINE void drop_rows(struct chunk *chunk, uint32_t count) {
    struct archetype *const archetype = chunk->archetype;
    mark_dirty(chunk);
    archetype->count -= count;
    chunk->count -= count;
    if (UNLIKELY(!chunk->count))
        if (!--archetype->used_chunks) archetype_emptied(archetype);
}

/// Gives up a row whose extras have been moved.
ALWAYS_INLINE void remove_row(weft_world *world, struct place hole) {
    const struct archetype *const archetype = hole.chunk->archetype;
    const struct place last = last_row(world, archetype);
    WEFT_ASSERT(hole.row < hole.chunk->count && hole.chunk->index < archetype->used_chunks);
    drop_rows(last.chunk, 1);
    if (last.chunk == hole.chunk && last.row == hole.row) return;
    move_extras(world, hole, last);
    mark_dirty(hole.chunk);
    char *const to = hole.chunk->slab;
    const char *const from = last.chunk->slab;
    const size_t to_row = slab_row(hole), from_row = slab_row(last);
    const weft_entity filler = ((const weft_entity *)(const void *)from)[from_row];
    ((weft_entity *)(void *)to)[to_row] = filler;
    world->records.at[(uint32_t)filler].place = pack_place(world, hole);
    world->dirty_pages.at[(uint32_t)filler >> RECORD_PAGE_BITS] = true;
    const struct column *column = archetype->columns;
    for (uint32_t left = archetype->column_count; left; left--, column++) {
        const size_t offset = column->offset, size = column->size;
        copy_value(to + offset + to_row * size, from + offset + from_row * size, size);
    }
}

#endif
