// Which rows of a chunk a query matches, 64 at a time.
#ifndef WEFT_ECS_STORAGE_FILTER_H
#define WEFT_ECS_STORAGE_FILTER_H

#include "ecs/storage/tags.h"

/// The masks that decide a match in one chunk. It lasts until the chunk's tags or rows change.
struct filter {
    uint32_t rows; // 0 if nothing can match.
    uint32_t clear_count, set_count, any_count;
    const uint64_t *clear[WEFT_MAX_TERMS + 1]; // A row's bit must be clear in each of these.
    const uint64_t *set[WEFT_MAX_TERMS];       // It must be set in each of these.
    const uint64_t *any[WEFT_MAX_TERMS]; // It must be clear in one of these, if there are any.
    const weft_query *by_pairs;          // The query, if it selects by a relation; else NULL.
    const weft_entity *entities;         // The chunk's, if so.
};

/// Those of the rows in `bits` that have the pairs which the filter's query asks for.
uint64_t weft__filter_by_pairs(const struct filter *filter, size_t word, uint64_t bits);

void weft__filter_gather(struct filter *filter, const struct match *match,
                         const struct chunk *chunk);

/// Whether the chunk has nothing that could tell its rows apart.
static inline bool is_plain(const struct chunk *chunk) {
    return !LOAD(chunk->masked) && !has_tags(chunk);
}

static inline void filter_init(struct filter *filter, const struct match *match,
                               const struct chunk *chunk) {
    filter->rows = chunk->count;
    filter->clear_count = filter->set_count = filter->any_count = 0;
    filter->by_pairs = NULL;
    if (!is_plain(chunk) || !match->plain) weft__filter_gather(filter, match, chunk);
}

static inline uint64_t filter_bits(const struct filter *filter, size_t word, uint64_t bits) {
    if (word * 64 >= filter->rows) return 0;
    bits &= rows_in_word(word, 0, filter->rows);
    uint64_t all_off = filter->any_count ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < filter->clear_count; i++) bits &= ~LOAD(filter->clear[i][word]);
    for (uint32_t i = 0; i < filter->set_count; i++) bits &= LOAD(filter->set[i][word]);
    for (uint32_t i = 0; i < filter->any_count; i++) all_off &= LOAD(filter->any[i][word]);
    bits &= ~all_off;
    return UNLIKELY(filter->by_pairs) ? weft__filter_by_pairs(filter, word, bits) : bits;
}

static inline uint64_t filter_word(const struct filter *filter, size_t word) {
    return filter_bits(filter, word, UINT64_MAX);
}

static inline bool row_matches(const struct match *match, struct place place) {
    struct filter filter;
    filter_init(&filter, match, place.chunk);
    return filter_bits(&filter, place.row / 64, row_bit(place.row));
}

/// What narrows a pass beyond its query's terms.
struct scope {
    enum { ALL_ROWS, CAPTURED_ROWS, ROWS_SINCE } kind;
    uint64_t since;
};

/// Some rows of a chunk. Only the words named in `words` are valid, and none of those is empty.
struct selection {
    uint64_t words;
    uint32_t count;
    uint64_t bits[MAX_WORDS];
};

void weft__select(struct selection *selection, const struct match *match, const struct chunk *chunk,
                  struct scope scope, uint32_t begin, uint32_t end);

/// Also lists the rows, less `begin`, unless all are selected. It may write up to ROW_LIST_SLACK
/// entries past the last.
enum { ROW_LIST_SLACK = 8 };
void weft__select_and_list(struct selection *selection, const struct match *match,
                           const struct chunk *chunk, struct scope scope, uint32_t begin,
                           uint32_t end, uint16_t *rows);

/// Narrows a selection to the rows whose bits are set in `among`, and lists those, less `begin`.
void weft__narrow_and_list(struct selection *selection, const uint64_t *among, uint32_t begin,
                           uint16_t *rows);

uint32_t weft__count_selected(const struct match *match, const struct chunk *chunk,
                              struct scope scope, uint32_t begin, uint32_t end);
size_t weft__count_rows(const weft_query *query, struct scope scope);

#endif
