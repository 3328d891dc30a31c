// The blocks that snapshots share. Creating one gives a reference, or NULL without a report.
#ifndef WEFT_ECS_SNAPSHOT_BLOCKS_H
#define WEFT_ECS_SNAPSHOT_BLOCKS_H

#include "ecs/snapshot/image.h"

/// Has the archetype's columns, with `rows` rows of raw memory and clear masks.
struct snapshot_chunk *weft__snapshot_chunk_create(const weft_world *schema_world,
                                                   const struct archetype *layout, uint32_t rows);

void weft__snapshot_chunk_release(weft_world *schema_world, struct snapshot_chunk *stored);

/// Gives a held column raw memory for its values. Fill that, and then call show_held_column().
struct held_column *weft__held_column_add(const weft_world *schema_world,
                                          struct snapshot_chunk *stored, uint32_t column);

static inline void show_held_column(const struct snapshot_chunk *stored, uint32_t column) {
    memcpy(value_at(&stored->chunk, column, 0), stored->held[column]->values,
           (size_t)stored->chunk.count * stored->chunk.archetype->columns[column].size);
}

/// Adds zeroed marks in their place by key, and returns their words.
uint64_t *weft__snapshot_chunk_add_marks(const weft_world *schema_world,
                                         struct snapshot_chunk *stored, uint64_t key, bool stamped);

/// Copies the entity ids and the masks between chunks of one count.
void weft__copy_ids_and_masks(struct chunk *to, const struct chunk *from);

/// Copies the tags of a chunk with the same `rows_per_chunk` into one with room and no tags.
void weft__copy_tags(struct chunk *to, const struct chunk *from);

struct page *weft__page_create(const weft_world *schema_world, uint32_t records);

/// Its entities and values are raw memory.
struct snapshot_array *weft__array_create(const weft_world *world, enum kind kind,
                                          const struct type *type, size_t count);

void weft__array_release(const weft_world *world, const struct type *type,
                         struct snapshot_array *array);

#endif
