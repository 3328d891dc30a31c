// Moving one row along an edge, and filling its hole, in one walk over the columns.
#ifndef WEFT_ECS_STORAGE_MOVE_H
#define WEFT_ECS_STORAGE_MOVE_H

#include "ecs/storage/rows.h"

/// Whether no type hook, watcher or log is to hear of a move along the edge.
ALWAYS_INLINE bool is_unheard(const weft_world *world, const struct archetype *source,
                              const struct archetype_edge *edge) {
    return !edge->owns && !(source->watches.count | edge->to->watches.count) &&
           (!world->logs.count || edge->adds || !component_at(world, edge->component)->removals);
}

/// shift_value() for a size from `piece` to twice that, as two pieces that may overlap.
ALWAYS_INLINE void shift_pieces(char *to, char *hole, const char *last, size_t size, size_t piece) {
    char leaving[2][16], filling[2][16];
    memcpy(leaving[0], hole, piece);
    memcpy(leaving[1], hole + size - piece, piece);
    memcpy(filling[0], last, piece);
    memcpy(filling[1], last + size - piece, piece);
    memcpy(to, leaving[0], piece);
    memcpy(to + size - piece, leaving[1], piece);
    memcpy(hole, filling[0], piece);
    memcpy(hole + size - piece, filling[1], piece);
}

/// Copies `hole` to `to`, and then `last`, which may be the same, to `hole`.
ALWAYS_INLINE void shift_value(char *to, char *hole, const char *last, size_t size) {
    if (LIKELY(size - 8 <= 8)) {
        shift_pieces(to, hole, last, size, 8);
    } else if (size - 4 < 4) {
        shift_pieces(to, hole, last, size, 4);
    } else if (size - 17 < 16) {
        shift_pieces(to, hole, last, size, 16);
    } else if (size - 2 < 2) {
        shift_pieces(to, hole, last, size, 2);
    } else if (size == 1) {
        shift_pieces(to, hole, last, 1, 1);
    } else {
        memcpy(to, hole, size);
        memmove(hole, last, size);
    }
}

/// Gives the entity a new place, and its old one to the filler, which may be the entity itself.
ALWAYS_INLINE void move_records(struct record *records, bool *dirty_pages, weft_entity entity,
                                weft_entity filler, uint32_t place) {
    records[(uint32_t)filler].place = records[(uint32_t)entity].place;
    records[(uint32_t)entity].place = place;
    dirty_pages[(uint32_t)filler >> RECORD_PAGE_BITS] = true;
    dirty_pages[(uint32_t)entity >> RECORD_PAGE_BITS] = true;
}

/// Moves the extras of a row that is about to move, and of the `last` row, which fills its hole.
static inline void move_both_extras(weft_world *world, struct place to, struct place from,
                                    struct place last) {
    move_extras(world, to, from);
    if (last.chunk != from.chunk || last.row != from.row) move_extras(world, from, last);
}

/// Moves the entity to the next row of the edge's target, and its archetype's `last` row into the
/// hole. Their extras have been moved. `data` is the added value, and may lie in a row.
ALWAYS_INLINE void move_row(weft_world *world, weft_entity entity,
                            const struct archetype_edge *edge, struct place to, struct place from,
                            struct place last, bool adds, const void *data) {
    take_rows(to, 1);
    drop_rows(last.chunk, 1);
    mark_dirty(from.chunk);
    advance_clock(world, 1);
    char *const to_slab = to.chunk->slab, *const from_slab = from.chunk->slab;
    const char *const last_slab = last.chunk->slab;
    const size_t to_row = slab_row(to), from_row = slab_row(from), last_row = slab_row(last);
    const weft_entity filler = ((const weft_entity *)(const void *)last_slab)[last_row];
    ((weft_entity *)(void *)from_slab)[from_row] = filler;
    ((weft_entity *)(void *)to_slab)[to_row] = entity;
    move_records(world->records.at, world->dirty_pages.at, entity, filler, pack_place(world, to));

    const size_t odd_offset = edge->offset, odd_size = edge->size;
    if (adds) {
        store_value(to_slab + odd_offset + to_row * odd_size, data, odd_size);
    } else {
        char *const hole = from_slab + odd_offset + from_row * odd_size;
        const char *const filling = last_slab + odd_offset + last_row * odd_size;
        if (hole != filling) copy_value(hole, filling, odd_size);
    }
    const struct column_copy *const end = edge->copies + edge->copy_count;
    for (const struct column_copy *copy = edge->copies; copy != end; copy++) {
        const size_t size = copy->size, offset = copy->from;
        shift_value(to_slab + copy->to + to_row * size, from_slab + offset + from_row * size,
                    last_slab + offset + last_row * size, size);
    }
}

#endif
