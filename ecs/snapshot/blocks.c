// The blocks that snapshots share. A block that is only partly filled can be released too.
#include "ecs/snapshot/blocks.h"

#include "ecs/core/buffer.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/tags.h"

static void *block_create(const weft_world *world, size_t header, size_t bytes, size_t alignment) {
    struct shared *const block =
        weft__allocate(&world->memory, bytes, max_size(alignment, _Alignof(max_align_t)));
    if (!block) return NULL;
    memset(block, 0, header);
    atomic_init(&block->references, 1);
    block->bytes = bytes;
    return block;
}

static size_t column_alignment(const struct type *type, uint32_t rows) {
    return max_size(type->alignment, least_alignment_for(rows));
}

/// Returns where the columns end. It sets their offsets in `placed`, unless that is NULL.
static size_t place_columns(const weft_world *schema_world, const struct archetype *layout,
                            uint32_t rows, struct column *placed, size_t *alignment) {
    size_t end = rows * sizeof(weft_entity);
    for (uint32_t i = 0; i < layout->column_count; i++) {
        const struct type *const type = column_type(schema_world, layout, i);
        end = align_up(end, column_alignment(type, rows));
        if (placed) {
            placed[i] = layout->columns[i];
            placed[i].offset = (uint32_t)end;
        }
        end += (size_t)rows * type->size;
        *alignment = max_size(*alignment, column_alignment(type, rows));
    }
    return align_up(end, sizeof(uint64_t));
}

struct snapshot_chunk *weft__snapshot_chunk_create(const weft_world *schema_world,
                                                   const struct archetype *layout, uint32_t rows) {
    size_t alignment = 16;
    const size_t masks_offset = place_columns(schema_world, layout, rows, NULL, &alignment);
    const size_t masks = (layout->column_count + 1) * sizeof(uint64_t) * words_for(rows);
    const size_t lookup = (layout->lookup_mask + 1) * sizeof *layout->lookup;
    const size_t header = sizeof(struct snapshot_chunk) + sizeof *layout;
    const size_t held = align_up(header + layout->column_count * sizeof *layout->columns + lookup,
                                 _Alignof(struct held_column *));
    const size_t held_size = layout->owns ? layout->column_count * sizeof(struct held_column *) : 0;
    const size_t data = align_up(held + held_size, alignment);
    struct snapshot_chunk *const stored =
        block_create(schema_world, header, data + masks_offset + masks, alignment);
    if (!stored) return NULL;

    struct archetype *const own = (struct archetype *)(void *)(stored + 1);
    own->column_count = layout->column_count;
    own->capacity = rows;
    own->words = words_for(rows);
    own->rows_per_chunk = layout->rows_per_chunk;
    own->signature = layout->signature;
    own->owns = layout->owns;
    own->lookup_mask = layout->lookup_mask;
    own->lookup = memcpy(own->columns + own->column_count, layout->lookup, lookup);
    place_columns(schema_world, layout, rows, own->columns, &alignment);
    if (held_size)
        stored->held = (struct held_column **)memset((char *)stored + held, 0, held_size);
    char *const slab = (char *)stored + data;
    stored->chunk = (struct chunk){.slab = slab,
                                   .masks = memset(slab + masks_offset, 0, masks),
                                   .archetype = own,
                                   .count = rows};
    return stored;
}

struct held_column *weft__held_column_add(const weft_world *schema_world,
                                          struct snapshot_chunk *stored, uint32_t column) {
    const struct type *const type = column_type(schema_world, stored->chunk.archetype, column);
    const size_t rows = stored->chunk.count;
    const size_t header = sizeof(struct held_column) + rows * sizeof(uint64_t);
    const size_t values = align_up(header, type->alignment);
    struct held_column *const held =
        block_create(schema_world, header, values + rows * type->size, type->alignment);
    if (held) held->values = (char *)held + values;
    return stored->held[column] = held;
}

static void release_held_column(const weft_world *schema_world, const struct type *type,
                                struct held_column *held) {
    if (!held || !ref_drop(&held->shared.references)) return;
    for (size_t i = 0; i < held->held; i++) {
        char *const value = held->values + i * type->size;
        if (!lies_in_row(type, value)) detach(type, value, 0);
    }
    weft__release(&schema_world->memory, held, held->shared.bytes);
}

static size_t marks_words(const struct snapshot_chunk *stored, bool stamped) {
    return stamped ? stored->chunk.count : 2 * words_for(stored->chunk.count);
}

uint64_t *weft__snapshot_chunk_add_marks(const weft_world *schema_world,
                                         struct snapshot_chunk *stored, uint64_t key,
                                         bool stamped) {
    if (!VEC_ROOM(&schema_world->memory, stored->marks)) return NULL;
    uint64_t *const words = NEW(&schema_world->memory, uint64_t, marks_words(stored, stamped));
    if (!words) return NULL;
    struct snapshot_marks *place = stored->marks.at + stored->marks.count++;
    for (; place > stored->marks.at && place[-1].key > key; place--) *place = place[-1];
    *place = (struct snapshot_marks){key, stamped, words};
    stored->watchers += key;
    return words;
}

void weft__snapshot_chunk_release(weft_world *schema_world, struct snapshot_chunk *stored) {
    if (!stored || !ref_drop(&stored->shared.references)) return;
    struct chunk *const chunk = &stored->chunk;
    for (uint32_t i = 0; stored->held && i < chunk->archetype->column_count; i++) {
        release_held_column(schema_world, column_type(schema_world, chunk->archetype, i),
                            stored->held[i]);
    }
    for (uint32_t i = 0; i < stored->marks.count; i++) {
        const struct snapshot_marks marks = stored->marks.at[i];
        DELETE(&schema_world->memory, marks.words, marks_words(stored, marks.stamped));
    }
    VEC_FREE(&schema_world->memory, stored->marks);
    weft__tags_free(schema_world, chunk);
    weft__release(&schema_world->memory, stored, stored->shared.bytes);
}

void weft__copy_ids_and_masks(struct chunk *to, const struct chunk *from) {
    memcpy(entities_of(to), entities_of(from), from->count * sizeof(weft_entity));
    to->masked = from->masked;
    for (uint32_t i = 0; from->masked && i <= from->archetype->column_count; i++) {
        memcpy(mask_of(to, i), mask_of(from, i), words_for(from->count) * sizeof(uint64_t));
    }
}

void weft__copy_tags(struct chunk *to, const struct chunk *from) {
    if (!has_tags(from)) return;
    const uint32_t count = to->tags->count = from->tags->count;
    memcpy(to->tags->ids, from->tags->ids, count * sizeof *to->tags->ids);
    memcpy(tag_mask_at(to, 0), tag_mask_at(from, 0),
           count * sizeof(uint64_t) * tag_words(from->archetype));
}

struct page *weft__page_create(const weft_world *schema_world, uint32_t records) {
    return block_create(schema_world, sizeof(struct page),
                        sizeof(struct page) + records * sizeof(struct record), 1);
}

struct snapshot_array *weft__array_create(const weft_world *world, enum kind kind,
                                          const struct type *type, size_t count) {
    const size_t values =
        align_up(sizeof(struct snapshot_array) + count * entities_in(kind) * sizeof(weft_entity),
                 type->alignment);
    struct snapshot_array *const array =
        block_create(world, sizeof *array, values + count * type->size, type->alignment);
    if (!array) return NULL;
    array->count = count;
    array->entities = (weft_entity *)(void *)(array + 1);
    array->values = (char *)array + values;
    return array;
}

void weft__array_release(const weft_world *world, const struct type *type,
                         struct snapshot_array *array) {
    if (!array || !ref_drop(&array->shared.references)) return;
    for (size_t i = 0; i < array->held; i++) detach(type, array->values + i * type->size, 0);
    weft__relation_image_free(&world->memory, array->pairs);
    if (array->timers) weft__release(&world->memory, array->timers, array->timers->shared.bytes);
    weft__release(&world->memory, array, array->shared.bytes);
}
