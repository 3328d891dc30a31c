// Comparing two chunks a column at a time. Only a column that differs is looked at by row.
#include "ecs/replication/chunk_diff.h"

#include "ecs/snapshot/image.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/tags.h"

static bool same_components(const struct archetype *a, const struct archetype *b) {
    if (a->column_count != b->column_count) return false;
    for (uint32_t i = 0; i < a->column_count; i++) {
        if (a->columns[i].component != b->columns[i].component) return false;
    }
    return true;
}

static void mark_rows(uint64_t *mask, uint32_t begin, uint32_t end) {
    for (uint32_t word = begin / 64; begin < end && word < words_for(end); word++) {
        mask[word] |= rows_in_word(word, begin, end);
    }
}

/// Marks the rows whose bytes differ, and returns whether there are any.
static bool mark_unequal(uint64_t *mask, const char *a, const char *b, size_t size, uint32_t rows) {
    if (memcmp(a, b, rows * size) == 0) return false;
    for (uint32_t first = 0; first < rows; first += 64) {
        const uint32_t end = (uint32_t)min_size(first + 64, rows);
        uint64_t *const word = &mask[first / 64];
        if (*word == UINT64_MAX) continue;
        if (memcmp(a + first * size, b + first * size, (end - first) * size) == 0) continue;
        for (uint32_t row = first; row < end; row++) {
            if (memcmp(a + row * size, b + row * size, size) != 0) *word |= row_bit(row);
        }
    }
    return true;
}

/// `b` NULL is a clear mask.
static void mark_flipped(uint64_t *mask, const uint64_t *a, const uint64_t *b, uint32_t rows) {
    for (uint32_t word = 0; word < words_for(rows); word++) {
        mask[word] |= (a[word] ^ (b ? b[word] : 0)) & rows_in_word(word, 0, rows);
    }
}

static void mark_tags_of(uint64_t *mask, const struct chunk *chunk, const struct chunk *other,
                         uint32_t rows) {
    for (uint32_t nth = 0; chunk->tags && nth < chunk->tags->count; nth++) {
        mark_flipped(mask, tag_mask_at(chunk, nth), weft__tag_mask(other, chunk->tags->ids[nth]),
                     rows);
    }
}

void weft__chunk_diff(struct chunk_diff *diff, const weft_world *schema_world,
                      const struct entity_selection *chosen, const struct chunk *from,
                      const struct chunk *to) {
    const struct archetype *const layout = to->archetype;
    const uint32_t rows = from && same_components(from->archetype, layout)
                              ? (uint32_t)min_size(from->count, to->count)
                              : 0;
    memset(diff->unlike, 0, words_for(to->count) * sizeof(uint64_t));
    memset(diff->written, 0, words_for(to->count) * sizeof(uint64_t));
    diff->column_count = 0;
    mark_rows(diff->unlike, rows, to->count);
    if (!rows) return;
    mark_unequal(diff->unlike, (const char *)entities_of(from), (const char *)entities_of(to),
                 sizeof(weft_entity), rows);
    for (uint32_t i = 0; i <= layout->column_count; i++) {
        mark_flipped(diff->unlike, mask_of(from, i), mask_of(to, i), rows);
    }
    if (!chosen->selection.without_tags) {
        mark_tags_of(diff->unlike, from, to, rows);
        mark_tags_of(diff->unlike, to, from, rows);
    }
    for (uint32_t i = 0; i < layout->column_count; i++) {
        const struct type *const type = column_type(schema_world, layout, i);
        if (is_blank(type) || !selects_component(chosen, type->named.index)) continue;
        // The bytes of a value with hooks do not tell what it holds.
        const bool opaque = is_held_by_hooks(type) &&
                            (held_column_of(from, i) != held_column_of(to, i) || !type->desc.save);
        if (opaque) mark_rows(diff->written, 0, rows);
        if (opaque || mark_unequal(diff->written, value_at(from, i, 0), value_at(to, i, 0),
                                   type->size, rows)) {
            diff->columns[diff->column_count++] = (uint16_t)i;
        }
    }
}
