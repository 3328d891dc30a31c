// Sorting in two levels: blocks of entries into bands of keys, and then each band by itself, in
// cache. Every step writes disjoint memory, and none depends on the number of workers.
#include "ecs/pass/sort.h"

#include "ecs/call/output.h"

enum { MAX_BANDS = 128, LEAST_DIGIT_BITS = 8, MOST_DIGIT_BITS = 24 };

/// One sort by a digit of the keys, `key >> shift & mask`, which is below `range`.
struct round {
    struct sorter *sorter;
    uint32_t shift, mask, range;
    uint32_t band_bits, bands; // A digit's band is `digit >> band_bits`.
    uint32_t *starts;
    uint32_t band_starts[MAX_BANDS + 1];
};

static uint32_t bits_in(uint64_t number) {
    return number ? 64 - (uint32_t)__builtin_clzll(number) : 0;
}

/// A band is worth its own step if it has about a block of entries.
static size_t most_bands(size_t count) {
    return min_size(max_size(blocks_in(count), 1), MAX_BANDS);
}

bool weft__sorter_init(struct sorter *sorter, weft_ctx *ctx, size_t count) {
    const size_t bits = min_size(max_size(bits_in(count) + 1, LEAST_DIGIT_BITS), MOST_DIGIT_BITS);
    *sorter = (struct sorter){
        .ctx = ctx,
        .count = count,
        .entries = CTX_NEW(ctx, struct sort_entry, count),
        .spare = CTX_NEW(ctx, struct sort_entry, count),
        .cursors = CTX_NEW(ctx, uint32_t, blocks_in(count) * MAX_BANDS),
        .digit_bits = (uint32_t)bits,
    };
    return sorter->entries && sorter->spare && sorter->cursors;
}

static uint32_t *cursors_of(const struct round *round, size_t block) {
    return round->sorter->cursors + block * MAX_BANDS;
}

static void count_bands(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct round *const round = arg;
    const struct sort_entry *const entries = round->sorter->entries;
    const uint32_t shift = round->shift + round->band_bits, mask = round->mask >> round->band_bits;
    uint32_t *const counts = cursors_of(round, begin / BLOCK_ITEMS);
    memset(counts, 0, round->bands * sizeof *counts);
    for (size_t i = begin; i < end; i++) counts[entries[i].key >> shift & mask]++;
}

static void place_bands(struct round *round) {
    const size_t blocks = blocks_in(round->sorter->count);
    uint32_t next = 0;
    for (uint32_t band = 0; band < round->bands; band++) {
        round->band_starts[band] = next;
        for (size_t block = 0; block < blocks; block++) {
            uint32_t *const cursor = cursors_of(round, block) + band;
            const uint32_t count = *cursor;
            *cursor = next;
            next += count;
        }
    }
}

static void fill_bands(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct round *const round = arg;
    const struct sort_entry *const entries = round->sorter->entries;
    struct sort_entry *const banded = round->sorter->spare;
    const uint32_t shift = round->shift + round->band_bits, mask = round->mask >> round->band_bits;
    uint32_t *const cursors = cursors_of(round, begin / BLOCK_ITEMS);
    for (size_t i = begin; i < end; i++)
        banded[cursors[entries[i].key >> shift & mask]++] = entries[i];
}

/// Gets one band's digits. Filling each from its end, backwards, leaves its cursor at its start.
static void sort_band(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct round *const round = arg;
    const struct sort_entry *const banded = round->sorter->spare;
    struct sort_entry *const sorted = round->sorter->entries;
    const size_t band = begin >> round->band_bits;
    const uint32_t first = round->band_starts[band], last = round->band_starts[band + 1];
    const uint32_t shift = round->shift, mask = round->mask;
    uint32_t *const starts = round->starts;
    memset(starts + begin, 0, (end - begin) * sizeof *starts);
    for (uint32_t i = first; i < last; i++) starts[banded[i].key >> shift & mask]++;
    uint32_t total = first;
    for (size_t digit = begin; digit < end; digit++) starts[digit] = total += starts[digit];
    for (uint32_t i = last; i-- > first;)
        sorted[--starts[banded[i].key >> shift & mask]] = banded[i];
}

static void run_round(struct round *round) {
    struct sorter *const sorter = round->sorter;
    const uint64_t last = round->range - 1;
    while (last >> round->band_bits >= most_bands(sorter->count)) round->band_bits++;
    round->bands = (uint32_t)(last >> round->band_bits) + 1;
    round->band_starts[round->bands] = round->starts[round->range] = (uint32_t)sorter->count;
    if (round->bands > 1) {
        for_blocks(sorter->ctx, sorter->count, count_bands, round);
        place_bands(round);
        for_blocks(sorter->ctx, sorter->count, fill_bands, round);
    } else {
        struct sort_entry *const entries = sorter->entries;
        sorter->entries = sorter->spare;
        sorter->spare = entries;
    }
    (void)weft__for(sorter->ctx, round->range, (size_t)1 << round->band_bits, sort_band, round, 0);
}

void weft__sort_counted(struct sorter *sorter, uint32_t range, uint32_t *starts) {
    WEFT_ASSERT(range);
    run_round(
        &(struct round){.sorter = sorter, .mask = UINT32_MAX, .range = range, .starts = starts});
}

bool weft__sort(struct sorter *sorter, uint32_t largest) {
    const uint32_t bits = bits_in(largest);
    if (!bits || sorter->count < 2) return true;
    if (!sorter->digit_starts)
        sorter->digit_starts = CTX_NEW(sorter->ctx, uint32_t, (1U << sorter->digit_bits) + 1);
    if (!sorter->digit_starts) return false;
    const uint32_t rounds = (bits - 1) / sorter->digit_bits + 1, width = (bits - 1) / rounds + 1;
    const uint32_t mask = (1U << width) - 1;
    for (uint32_t shift = 0; shift < bits; shift += width) {
        run_round(&(struct round){.sorter = sorter,
                                  .shift = shift,
                                  .mask = mask,
                                  .range = (uint32_t)min_size(largest >> shift, mask) + 1,
                                  .starts = sorter->digit_starts});
    }
    return true;
}
