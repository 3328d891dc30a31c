// Where each row goes depends only on ids and records. So those move first, and then each column
// repeats the same moves in a loop of its own, which knows the size and overlaps its cache misses.
#include "ecs/change/move_many.h"

#include "ecs/storage/move.h"

enum { MOST_MOVES = 128 };

/// Moves that go to consecutive rows of one chunk, and whose holes are filled from one chunk.
struct moves {
    struct place to, last; // The first move's.
    uint32_t count;
    struct hole {
        char *slab;
        size_t row; // In the slab.
    } holes[MOST_MOVES];
};

NO_INLINE static void move_masks(weft_world *world, const struct moves *moves, uint32_t nth,
                                 struct place from) {
    move_both_extras(world, (struct place){moves->to.chunk, moves->to.row + nth}, from,
                     (struct place){moves->last.chunk, moves->last.row - nth});
}

/// Moves the ids, records and masks of up to `most` entities, and lists their holes.
static void move_ids(weft_world *world, const weft_entity *entities, uint32_t most,
                     struct moves *moves) {
    const struct archetype *const source = moves->last.chunk->archetype;
    struct record *const records = world->records.at;
    struct chunk *const chunks = world->chunks.at;
    bool *const dirty_pages = world->dirty_pages.at;
    weft_entity *const joined = entities_of(moves->to.chunk) + moves->to.row;
    const weft_entity *const tail = entities_of(moves->last.chunk) + moves->last.row;
    const uint32_t slots = world->records.count, to = pack_place(world, moves->to);
    const uint32_t last_masked = moves->last.chunk->masked;
    size_t nth = 0;
    for (; nth < most; nth++) {
        const weft_entity entity = entities[nth];
        const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
        if (UNLIKELY(slot >= slots || !(generation & 1) || records[slot].generation != generation))
            break;
        const uint32_t hole = records[slot].place;
        const struct place from = {&chunks[hole >> ROW_BITS], hole % WEFT_MAX_CHUNK_ROWS};
        if (UNLIKELY(from.chunk->archetype != source || has_tags(from.chunk))) break;
        if (UNLIKELY(from.chunk->masked | last_masked))
            move_masks(world, moves, (uint32_t)nth, from);
        mark_dirty(from.chunk);
        moves->holes[nth] = (struct hole){from.chunk->slab, slab_row(from)};
        const weft_entity filler = entities_of(from.chunk)[from.row] = *(tail - nth);
        joined[nth] = entity;
        move_records(records, dirty_pages, entity, filler, to + (uint32_t)nth);
    }
    moves->count = (uint32_t)nth;
}

/// `kept` is false for the column that is removed.
ALWAYS_INLINE void move_sized(const struct moves *moves, struct column_copy copy, size_t size,
                              bool kept) {
    char *to = kept ? moves->to.chunk->slab + copy.to + slab_row(moves->to) * size : NULL;
    const char *const tail = moves->last.chunk->slab + copy.from + slab_row(moves->last) * size;
    const struct hole *const end = moves->holes + moves->count;
    for (const struct hole *hole = moves->holes; hole != end; hole++) {
        const char *const last = tail - (size_t)(hole - moves->holes) * size;
        char *const value = hole->slab + copy.from + hole->row * size;
        if (kept) {
            shift_value(to, value, last, size);
            to += size;
        } else if (value != last) {
            copy_value(value, last, size);
        }
    }
}

ALWAYS_INLINE void move_column(const struct moves *moves, struct column_copy copy, bool kept) {
    switch (copy.size) {
    case 4: move_sized(moves, copy, 4, kept); break;
    case 8: move_sized(moves, copy, 8, kept); break;
    case 12: move_sized(moves, copy, 12, kept); break;
    case 16: move_sized(moves, copy, 16, kept); break;
    default: move_sized(moves, copy, copy.size, kept); break;
    }
}

size_t weft__move_many(weft_world *world, const weft_entity *entities, size_t count,
                       const struct archetype *source, const struct archetype_edge *edge,
                       const void *data) {
    if (!is_unheard(world, source, edge) || !has_room(edge->to)) return 0;
    struct moves moves;
    moves.to = next_row(world, edge->to);
    moves.last = last_row(world, source);
    if (has_tags(moves.last.chunk)) return 0;
    const size_t rows = min_size(edge->to->capacity - moves.to.row, moves.last.chunk->count);
    move_ids(world, entities, (uint32_t)min_size(min_size(count, rows), MOST_MOVES), &moves);
    if (!moves.count) return 0;
    for (uint32_t i = 0; i < edge->copy_count; i++) move_column(&moves, edge->copies[i], true);
    if (edge->adds) {
        store_value(value_at(moves.to.chunk, edge->column, moves.to.row), data,
                    (size_t)moves.count * edge->size);
    } else if (edge->size) {
        move_column(&moves, (struct column_copy){.from = edge->offset, .size = edge->size}, false);
    }
    take_rows(moves.to, moves.count);
    drop_rows(moves.last.chunk, moves.count);
    advance_clock(world, moves.count);
    return moves.count;
}
