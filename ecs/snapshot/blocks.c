// The blocks that snapshots share. A block that is only partly filled can be released too.
#include "ecs/snapshot/image.h"

static void *block_create(const weft_world *world, size_t header, size_t bytes, size_t alignment) {
    struct shared *const block =
        weft__allocate(&world->memory, bytes, max_size(alignment, _Alignof(max_align_t)));
    if (!block) return NULL;
    memset(block, 0, header);
    atomic_init(&block->references, 1);
    block->bytes = bytes;
    return block;
}

static size_t frozen_alignment(const struct type *type, uint32_t rows) {
    return max_size(type->alignment, least_alignment_for(rows));
}

/// Returns where the columns end. It sets their offsets in `placed`, unless that is NULL.
static size_t place_columns(const weft_world *twin, const struct archetype *shape, uint32_t rows,
                            struct column *placed, size_t *alignment) {
    size_t end = rows * sizeof(weft_entity);
    for (uint32_t i = 0; i < shape->column_count; i++) {
        const struct type *const type = column_type(twin, shape, i);
        end = align_up(end, frozen_alignment(type, rows));
        if (placed) {
            placed[i] = shape->columns[i];
            placed[i].offset = (uint32_t)end;
        }
        end += (size_t)rows * type->size;
        *alignment = max_size(*alignment, frozen_alignment(type, rows));
    }
    return align_up(end, sizeof(uint64_t));
}

struct frozen *weft__frozen_create(const weft_world *twin, const struct archetype *shape,
                                   uint32_t rows) {
    size_t alignment = 16;
    const size_t masks_offset = place_columns(twin, shape, rows, NULL, &alignment);
    const size_t masks = (shape->column_count + 1) * sizeof(uint64_t) * words_for(rows);
    const size_t lookup = (shape->lookup_mask + 1) * sizeof *shape->lookup;
    const size_t header = sizeof(struct frozen) + sizeof *shape;
    const size_t data =
        align_up(header + shape->column_count * sizeof *shape->columns + lookup, alignment);
    struct frozen *const frozen =
        block_create(twin, header, data + masks_offset + masks, alignment);
    if (!frozen) return NULL;

    struct archetype *const own = (struct archetype *)(void *)(frozen + 1);
    own->column_count = shape->column_count;
    own->capacity = rows;
    own->words = words_for(rows);
    own->rows_per_chunk = shape->rows_per_chunk;
    own->signature = shape->signature;
    own->owns = shape->owns;
    own->lookup_mask = shape->lookup_mask;
    own->lookup = memcpy(own->columns + own->column_count, shape->lookup, lookup);
    place_columns(twin, shape, rows, own->columns, &alignment);
    char *const slab = (char *)frozen + data;
    frozen->chunk = (struct chunk){.slab = slab,
                                   .masks = memset(slab + masks_offset, 0, masks),
                                   .archetype = own,
                                   .count = rows};
    return frozen;
}

static size_t marks_words(const struct frozen *frozen, bool stamped) {
    return stamped ? frozen->chunk.count : 2 * words_for(frozen->chunk.count);
}

uint64_t *weft__frozen_add_marks(const weft_world *twin, struct frozen *frozen, uint64_t key,
                                 bool stamped) {
    if (!VEC_ROOM(&twin->memory, frozen->marks)) return NULL;
    uint64_t *const words = NEW(&twin->memory, uint64_t, marks_words(frozen, stamped));
    if (!words) return NULL;
    struct frozen_marks *place = frozen->marks.at + frozen->marks.count++;
    for (; place > frozen->marks.at && place[-1].key > key; place--) *place = place[-1];
    *place = (struct frozen_marks){key, stamped, words};
    frozen->watchers += key;
    return words;
}

void weft__frozen_release(weft_world *twin, struct frozen *frozen) {
    if (!frozen || !ref_drop(&frozen->shared.references)) return;
    struct chunk *const chunk = &frozen->chunk;
    for (uint32_t column = 0; frozen->held; column++) {
        const struct type *const type = column_type(twin, chunk->archetype, column);
        for (uint32_t row = 0; is_held(type) && frozen->held && row < chunk->count; row++) {
            detach(type, value_at(chunk, column, row), 0);
            frozen->held--;
        }
    }
    for (uint32_t i = 0; i < frozen->marks.count; i++) {
        const struct frozen_marks marks = frozen->marks.at[i];
        DELETE(&twin->memory, marks.words, marks_words(frozen, marks.stamped));
    }
    VEC_FREE(&twin->memory, frozen->marks);
    weft__tags_free(twin, chunk);
    weft__release(&twin->memory, frozen, frozen->shared.bytes);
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

const struct named *weft__tag_after(const weft_world *world, struct place place,
                                    const struct named *previous) {
    const struct named *least = NULL;
    for (uint32_t nth = 0; place.chunk->tags && nth < place.chunk->tags->count; nth++) {
        if (!bit_at(tag_mask_at(place.chunk, nth), place.row)) continue;
        const struct named *const tag = named_at(world, KIND_TAG, place.chunk->tags->ids[nth]);
        if (previous && strcmp(tag->name, previous->name) <= 0) continue;
        if (!least || strcmp(tag->name, least->name) < 0) least = tag;
    }
    return least;
}

struct page *weft__page_create(const weft_world *twin, uint32_t records) {
    return block_create(twin, sizeof(struct page),
                        sizeof(struct page) + records * sizeof(struct record), 1);
}

struct series *weft__series_create(const weft_world *world, enum series_kind kind,
                                   const struct type *type, size_t count) {
    const size_t values = align_up(
        sizeof(struct series) + count * entities_in(kind) * sizeof(weft_entity), type->alignment);
    struct series *const series =
        block_create(world, sizeof *series, values + count * type->size, type->alignment);
    if (!series) return NULL;
    series->count = count;
    series->entities = (weft_entity *)(void *)(series + 1);
    series->values = (char *)series + values;
    return series;
}

void weft__series_release(const weft_world *world, const struct type *type, struct series *series) {
    if (!series || !ref_drop(&series->shared.references)) return;
    for (size_t i = 0; i < series->held; i++) detach(type, series->values + i * type->size, 0);
    weft__release(&world->memory, series, series->shared.bytes);
}
