// A packed row is its header, a mark for each watcher, the indices of its masked columns, the ids
// of its tags, and then its values.
#include "ecs/storage/packed_row.h"

#include "ecs/storage/tags.h"
#include "ecs/storage/watch.h"

struct header {
    weft_entity entity; // First, for packed_entity().
    uint32_t masked, tags;
};

struct packed_mark {
    uint64_t stamp;
    bool seen, written, member;
};

size_t weft__packed_size(const struct archetype *archetype, uint32_t tags) {
    size_t size = sizeof(struct header) + archetype->watches.count * sizeof(struct packed_mark) +
                  (archetype->column_count + (size_t)1 + tags) * sizeof(uint32_t);
    for (uint32_t column = 0; column < archetype->column_count; column++)
        size += archetype->columns[column].size;
    return align_up(size, 8);
}

static bool take_bit(uint64_t *word, uint32_t row) {
    const bool set = *word & row_bit(row);
    *word &= ~row_bit(row);
    return set;
}

static struct packed_mark take_mark(const struct chunk_marks *marks, uint32_t row) {
    struct packed_mark mark = {.stamp = marks->stamps ? marks->stamps[row] : 0};
    if (marks->members) mark.member = take_bit(&marks->members[row / 64], row);
    if (!marks->words) return mark;
    struct word_marks *const bits = &marks->words[row / 64];
    mark.seen = take_bit(&bits->seen, row);
    mark.written = take_bit(&bits->written, row);
    (void)take_bit(&bits->fresh, row);
    (void)take_bit(&bits->touched, row);
    return mark;
}

static void put_mark(struct chunk_marks *marks, uint32_t row, struct packed_mark mark) {
    if (marks->members) put_bit(&marks->members[row / 64], row, mark.member);
    if (marks->stamps) stamp_rows(marks, row / 64, row_bit(row), mark.stamp);
    if (!marks->words) return;
    put_bit(&marks->words[row / 64].seen, row, mark.seen);
    put_bit(&marks->words[row / 64].written, row, mark.written);
    if (mark.written || !mark.seen) marks->dirty |= row_bit(row / 64);
}

void weft__row_pack(struct place place, char *packed) {
    struct chunk *const chunk = place.chunk;
    const struct archetype *const archetype = chunk->archetype;
    const uint32_t watchers = archetype->watches.count, columns = archetype->column_count;
    struct header *const header = (struct header *)(void *)packed;
    struct packed_mark *const marks = packed ? (struct packed_mark *)(header + 1) : NULL;
    uint32_t *const numbers = packed ? (uint32_t *)(marks + watchers) : NULL;
    mark_dirty(chunk);
    for (uint32_t i = 0; i < watchers; i++) {
        const struct packed_mark mark =
            take_mark(&archetype->watches.at[i]->marks.at[chunk->index], place.row);
        if (packed) marks[i] = mark;
    }
    uint32_t count = 0;
    for (uint32_t column = 0; chunk->masked && column <= columns; column++) {
        if (LIKELY(!bit_at(mask_of(chunk, column), place.row))) continue;
        put_mask_bit(place, column, false);
        if (packed) numbers[count++] = column;
    }
    const uint32_t masked = count;
    for (uint32_t nth = chunk->tags ? chunk->tags->count : 0; nth--;) {
        if (!bit_at(tag_mask_at(chunk, nth), place.row)) continue;
        if (packed) numbers[count++] = chunk->tags->ids[nth];
        weft__tag_put(place, chunk->tags->ids[nth], false);
    }
    if (!packed) return;

    *header = (struct header){entities_of(chunk)[place.row], masked, count - masked};
    char *value = (char *)(numbers + count);
    const size_t row = chunk->first + place.row;
    for (const struct column *column = archetype->columns; column < archetype->columns + columns;
         value += column++->size)
        copy_value(value, chunk->slab + column->offset + row * column->size, column->size);
}

static void unpack_marks(struct place place, const struct packed_mark *marks,
                         const struct archetype *from) {
    const struct archetype *const to = place.chunk->archetype;
    for (uint32_t i = 0, j = 0; i < from->watches.count; i++) {
        const weft_query *const query = from->watches.at[i]->query;
        while (j < to->watches.count && to->watches.at[j]->query->serial < query->serial) j++;
        if (j < to->watches.count && to->watches.at[j]->query == query)
            put_mark(&to->watches.at[j]->marks.at[place.chunk->index], place.row, marks[i]);
    }
}

void weft__row_unpack(struct place place, const char *packed, const struct archetype *from,
                      uint32_t odd) {
    const struct chunk *const chunk = place.chunk;
    const struct archetype *const to = chunk->archetype;
    const struct header *const header = (const struct header *)(const void *)packed;
    const struct packed_mark *const marks = (const struct packed_mark *)(header + 1);
    const uint32_t *number = (const uint32_t *)(marks + from->watches.count);
    const uint32_t shift = to->column_count - from->column_count; // Of the columns from `odd` on.
    const uint32_t lost = to->column_count < from->column_count ? odd : NO_INDEX;

    unpack_marks(place, marks, from);
    for (uint32_t left = header->masked; left; left--, number++) {
        if (*number != lost) put_mask_bit(place, *number < odd ? *number : *number + shift, true);
    }
    for (uint32_t left = header->tags; left; left--) weft__tag_put(place, *number++, true);

    const char *value = (const char *)number;
    const size_t row = chunk->first + place.row;
    for (uint32_t column = 0; column < from->column_count; column++) {
        const size_t size = from->columns[column].size;
        if (column != lost)
            copy_value(chunk->slab + to->columns[column < odd ? column : column + shift].offset +
                           row * size,
                       value, size);
        value += size;
    }
}
