// Selecting rows. It reads only the masks that the query's terms name, so it never races with a
// system that toggles something else.
#include "ecs/storage/filter.h"

static void gather_tag(struct filter *filter, const struct chunk *chunk, struct query_term term) {
    const uint64_t *const mask = weft__tag_mask(chunk, term.index);
    if (term.kind == WEFT_TERM_NOT_TAGGED) {
        if (mask) filter->clear[filter->clear_count++] = mask;
    } else if (mask) {
        filter->set[filter->set_count++] = mask;
    } else {
        filter->rows = 0;
    }
}

void weft__filter_gather(struct filter *filter, const struct match *match,
                         const struct chunk *chunk) {
    const weft_query *const query = match->query;
    const bool masked = LOAD(chunk->masked);
    if (masked && !query->include_inactive) {
        filter->clear[filter->clear_count++] = mask_of(chunk, match->archetype->column_count);
    }
    for (uint32_t i = 0; i < query->term_count; i++) {
        const struct term_column resolved = match->terms[i];
        switch (resolved.kind) {
        case WEFT_TERM_TAGGED:
        case WEFT_TERM_NOT_TAGGED: gather_tag(filter, chunk, query->terms[i]); break;
        case WEFT_TERM_READS:
        case WEFT_TERM_WRITES:
        case WEFT_TERM_REQUIRED:
            if (masked) filter->clear[filter->clear_count++] = mask_of(chunk, resolved.column);
            break;
        case WEFT_TERM_DISABLED:
            if (resolved.column != NO_COLUMN)
                filter->set[filter->set_count++] = mask_of(chunk, resolved.column);
            break;
        case WEFT_TERM_ANY_OF:
            if (resolved.column != NO_COLUMN)
                filter->any[filter->any_count++] = mask_of(chunk, resolved.column);
            break;
        default: break;
        }
    }
}

static uint64_t stamped_since(const struct chunk_marks *marks, size_t word, uint64_t bits,
                              uint64_t since) {
    if (marks->word_stamps[word] <= since) return 0;
    uint64_t newer = 0;
    EACH_BIT(bit, bits) newer |= (uint64_t)(marks->stamps[word * 64 + bit] > since) << bit;
    return newer;
}

void weft__select(struct selection *selection, const struct match *match, const struct chunk *chunk,
                  struct scope scope, uint32_t begin, uint32_t end) {
    selection->words = 0;
    selection->count = 0;
    const struct chunk_marks *const marks =
        scope.kind == ALL_ROWS ? NULL : &match->marks.at[chunk->index];
    uint64_t words = rows_in_word(0, begin / 64, words_for(end));
    if (scope.kind == CAPTURED_ROWS) words &= marks->captured;
    if (!words || (scope.kind == ROWS_SINCE && marks->newest <= scope.since)) return;
    struct filter filter;
    filter_init(&filter, match, chunk);
    if (!filter.rows) return;
    EACH_BIT(word, words) {
        uint64_t bits = filter_word(&filter, word) & rows_in_word(word, begin, end);
        if (scope.kind == CAPTURED_ROWS)
            bits &= marks->words[word].fresh | marks->words[word].touched;
        if (scope.kind == ROWS_SINCE) bits = stamped_since(marks, word, bits, scope.since);
        selection->bits[word] = bits;
        selection->words |= (uint64_t)(bits != 0) << word;
        selection->count += count_bits(bits);
    }
}

/// Four rows at a time with no branch on the bits, which a half-disabled chunk would mispredict.
static uint16_t *list_word(uint64_t bits, uint64_t first, uint16_t *rows) {
    static const uint16_t set_bits[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const uint64_t lanes = 0x0001000100010001U;
    uint64_t offset = first * lanes;
#pragma GCC unroll 16
    for (int nibble = 0; nibble < 16; nibble++, bits >>= 4, offset += 4 * lanes) {
        uint64_t four;
        memcpy(&four, set_bits[bits & 15], sizeof four);
        four += offset;
        memcpy(rows, &four, sizeof four);
        rows += counts[bits & 15];
    }
    return rows;
}

static void list_rows(const struct selection *selection, uint32_t base, uint16_t *rows) {
    const bool sparse = selection->count < 8 * count_bits(selection->words);
    EACH_BIT(word, selection->words) {
        if (sparse || word * 64 < base) {
            EACH_BIT(bit, selection->bits[word]) *rows++ = (uint16_t)(word * 64 + bit - base);
        } else {
            rows = list_word(selection->bits[word], word * 64 - base, rows);
        }
    }
}

/// For a few changes in a whole chunk that has nothing else to filter by.
static void list_captured(struct selection *selection, const struct chunk_marks *marks,
                          uint16_t *rows) {
    uint32_t count = 0;
    uint64_t words = 0;
    EACH_BIT(word, marks->captured) {
        const uint64_t bits = selection->bits[word] =
            marks->words[word].fresh | marks->words[word].touched;
        words |= (uint64_t)(bits != 0) << word;
        EACH_BIT(bit, bits) rows[count++] = (uint16_t)(word * 64 + bit);
    }
    selection->words = words;
    selection->count = count;
}

void weft__select_and_list(struct selection *selection, const struct match *match,
                           const struct chunk *chunk, struct scope scope, uint32_t begin,
                           uint32_t end, uint16_t *rows) {
    if (scope.kind == CAPTURED_ROWS && end - begin == chunk->count && match->plain &&
        is_plain(chunk) &&
        count_bits(match->marks.at[chunk->index].captured) <= words_for(end) / 4 + 1) {
        list_captured(selection, &match->marks.at[chunk->index], rows);
        return;
    }
    weft__select(selection, match, chunk, scope, begin, end);
    if (selection->count != end - begin) list_rows(selection, begin, rows);
}

uint32_t weft__count_selected(const struct match *match, const struct chunk *chunk,
                              struct scope scope, uint32_t begin, uint32_t end) {
    if (scope.kind == ALL_ROWS && is_plain(chunk) && match->plain) return end - begin;
    struct selection selection;
    weft__select(&selection, match, chunk, scope, begin, end);
    return selection.count;
}

size_t weft__count_rows(const weft_query *query, struct scope scope) {
    size_t count = 0;
    for (uint32_t i = 0; i < query->active.count; i++) {
        const struct match *const match = query->active.at[i];
        for (uint32_t index = 0; index < match->archetype->used_chunks; index++) {
            const struct chunk *const chunk = chunk_at(query->world, match->archetype, index);
            count += weft__count_selected(match, chunk, scope, 0, chunk->count);
        }
    }
    return count;
}
