// Selecting rows. It reads only the masks that the query's terms name, so it never races with a
// system that toggles something else.
#include "ecs/storage/filter.h"

#include "ecs/storage/delivery.h"
#include "ecs/storage/relation.h"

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

uint64_t weft__filter_by_pairs(const struct filter *filter, size_t word, uint64_t bits) {
    const weft_query *const query = filter->by_pairs;
    const weft_entity *const entities = filter->entities + word * 64;
    EACH_BIT(i, query->pair_terms) {
        const struct relation_term term = relation_term_at(query, i);
        const struct relation *const relation = relation_at(query->world, term.index);
        uint64_t related = 0;
        if (term.kind != WEFT_TERM_RELATED_TO) {
            EACH_BIT(bit, bits)
                related |= (uint64_t)(first_pair(relation, BY_SOURCE, entities[bit]) != 0) << bit;
        } else {
            // The target may not have its row yet, or its slot may be another's by now.
            const uint32_t first = first_pair(relation, BY_TARGET, term.other);
            EACH_BIT(bit, first && relation->pairs.at[first].target == term.other ? bits : 0)
                related |= (uint64_t)(weft__pair_find(relation, entities[bit], term.other) != 0)
                           << bit;
        }
        bits &= term.kind == WEFT_TERM_NOT_RELATED ? ~related : related;
    }
    return bits;
}

void weft__filter_gather(struct filter *filter, const struct match *match,
                         const struct chunk *chunk) {
    const weft_query *const query = match->query;
    const bool masked = LOAD(chunk->masked);
    if (query->pair_terms) {
        filter->by_pairs = query;
        filter->entities = entities_of(chunk);
    }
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
    const weft_query *const opening = match->query->opening_terms ? match->query : NULL;
    if (opening) words &= weft__words_with_mail(opening, chunk);
    if (!words || (scope.kind == ROWS_SINCE && marks->newest <= scope.since)) return;
    struct filter filter;
    filter_init(&filter, match, chunk);
    if (!filter.rows) return;
    EACH_BIT(word, words) {
        uint64_t bits = filter_bits(&filter, word, rows_in_word(word, begin, end));
        if (scope.kind == CAPTURED_ROWS)
            bits &= marks->words[word].fresh | marks->words[word].touched;
        if (scope.kind == ROWS_SINCE) bits = stamped_since(marks, word, bits, scope.since);
        if (opening) bits = weft__rows_with_mail(opening, chunk, word, bits);
        selection->bits[word] = bits;
        selection->words |= (uint64_t)(bits != 0) << word;
        selection->count += count_bits(bits);
    }
}

enum { SPARSE_ROWS = 6 }; // A word with fewer is faster listed bit by bit.

/// Eight row numbers, which one instruction can add to.
typedef uint16_t eight_rows __attribute__((vector_size(16)));

// The set bits of each byte, in order, and how many they are. Each macro doubles the table of the
// one before: first the bytes without its bit, then those with it.
// A list without bit 7 ends in a 0, which is only filling.
#define LIST_0(...) {__VA_ARGS__},
#define LIST_1(...) LIST_0(__VA_ARGS__) LIST_0(0, __VA_ARGS__)
#define LIST_2(...) LIST_1(__VA_ARGS__) LIST_1(1, __VA_ARGS__)
#define LIST_3(...) LIST_2(__VA_ARGS__) LIST_2(2, __VA_ARGS__)
#define LIST_4(...) LIST_3(__VA_ARGS__) LIST_3(3, __VA_ARGS__)
#define LIST_5(...) LIST_4(__VA_ARGS__) LIST_4(4, __VA_ARGS__)
#define LIST_6(...) LIST_5(__VA_ARGS__) LIST_5(5, __VA_ARGS__)
#define LIST_7(...) LIST_6(__VA_ARGS__) LIST_6(6, __VA_ARGS__)
static const eight_rows set_bits[256] = {LIST_7(0) LIST_7(7)};
#define COUNT_2(n) (n), (n) + 1, (n) + 1, (n) + 2
#define COUNT_4(n) COUNT_2(n), COUNT_2((n) + 1), COUNT_2((n) + 1), COUNT_2((n) + 2)
#define COUNT_6(n) COUNT_4(n), COUNT_4((n) + 1), COUNT_4((n) + 1), COUNT_4((n) + 2)
static const uint8_t bit_counts[256] = {COUNT_6(0), COUNT_6(1), COUNT_6(1), COUNT_6(2)};

/// Eight rows at a time with no branch on the bits, which a half-disabled chunk would mispredict.
ALWAYS_INLINE uint16_t *list_word(const uint64_t *bits, uint16_t first, uint16_t *rows) {
    eight_rows offset = (eight_rows){0} + first;
    if (*bits == UINT64_MAX) {
        offset += set_bits[255];
#pragma GCC unroll 8
        for (int byte = 0; byte < 8; byte++, offset += 8, rows += 8)
            memcpy(rows, &offset, sizeof offset);
        return rows;
    }
    const uint8_t *const bytes = (const uint8_t *)bits;
#pragma GCC unroll 8
    for (int nth = 0; nth < 8; nth++, offset += 8) {
        const size_t byte = bytes[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? nth : 7 - nth];
        const eight_rows eight = set_bits[byte] + offset;
        memcpy(rows, &eight, sizeof eight);
        rows += bit_counts[byte];
    }
    return rows;
}

static void list_rows(const struct selection *selection, uint32_t base, uint16_t *rows) {
    const bool sparse = selection->count < SPARSE_ROWS * count_bits(selection->words);
    EACH_BIT(word, selection->words) {
        if (sparse || word * 64 < base) {
            EACH_BIT(bit, selection->bits[word]) *rows++ = (uint16_t)(word * 64 + bit - base);
        } else {
            rows = list_word(&selection->bits[word], (uint16_t)(word * 64 - base), rows);
        }
    }
}

/// Selects a whole chunk's rows by a filter that only has masks to be clear in, and returns whether
/// that is all of them. One mask at a time costs far less than one word at a time.
static bool select_unmasked(struct selection *selection, const struct filter *filter) {
    const uint32_t words = words_for(filter->rows);
    uint64_t *restrict const bits = selection->bits;
    uint64_t hidden = 0;
    memset(bits, 0xff, words * sizeof *bits);
    bits[words - 1] = rows_in_word(words - 1, 0, filter->rows);
    for (uint32_t i = 0; i < filter->clear_count; i++) {
        // Plain loads: only another view of the same chunk could be toggling these.
        const uint64_t *const mask = filter->clear[i];
        for (uint32_t word = 0; word < words; word++) {
            bits[word] &= ~mask[word];
            hidden |= mask[word];
        }
    }
    selection->words = rows_in_word(0, 0, words);
    selection->count = filter->rows;
    return !hidden;
}

/// Lists what select_unmasked() left, and corrects its `words` and `count`.
static void list_unmasked(struct selection *selection, uint16_t *const rows) {
    uint16_t *next = rows;
    EACH_BIT(word, selection->words) {
        const uint64_t bits = selection->bits[word], but_one = bits & (bits - 1);
        if (but_one & (but_one - 1)) {
            next = list_word(&selection->bits[word], (uint16_t)(word * 64), next);
            continue;
        }
        EACH_BIT(bit, bits) *next++ = (uint16_t)(word * 64 + bit);
        selection->words &= ~((uint64_t)!bits << word);
    }
    selection->count = (uint32_t)(next - rows);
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
    if (scope.kind == ALL_ROWS && end - begin == chunk->count && match->plain) {
        struct filter filter;
        filter_init(&filter, match, chunk);
        WEFT_ASSERT(filter.rows && !filter.set_count);
        if (!filter.any_count) {
            if (!select_unmasked(selection, &filter)) list_unmasked(selection, rows);
            return;
        }
    }
    weft__select(selection, match, chunk, scope, begin, end);
    if (selection->count != end - begin) list_rows(selection, begin, rows);
}

void weft__narrow_and_list(struct selection *selection, const uint64_t *among, uint32_t begin,
                           uint16_t *rows) {
    selection->count = 0;
    EACH_BIT(word, selection->words) {
        const uint64_t bits = selection->bits[word] &= among[word];
        selection->words &= ~((uint64_t)!bits << word);
        selection->count += count_bits(bits);
    }
    list_rows(selection, begin, rows);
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
