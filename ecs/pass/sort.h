// A stable counting sort that workers share. Its memory lasts the tick.
#ifndef WEFT_ECS_PASS_SORT_H
#define WEFT_ECS_PASS_SORT_H

#include "ecs/pass/parallel.h"

/// A good grain for a loop that does little with each index.
enum { BLOCK_ITEMS = 4096 };

struct sort_entry {
    uint32_t key, item;
};

struct sorter {
    weft_ctx *ctx;
    size_t count;
    struct sort_entry *entries; // The caller fills them. A sort may move the array.
    struct sort_entry *spare;
    uint32_t *cursors;      // For each block and band: how many entries, and then where they go.
    uint32_t *digit_starts; // Made when first needed.
    uint32_t digit_bits;
};

// Those that return false had no memory, and have failed the ctx.

/// `count` is below 2^32.
bool weft__sorter_init(struct sorter *sorter, weft_ctx *ctx, size_t count);

/// Sorts by keys below `range`. Sets `starts[key]` to the number of entries with a smaller key, for
/// each key up to and including `range`.
void weft__sort_counted(struct sorter *sorter, uint32_t range, uint32_t *starts);

/// Sorts by keys of at most `largest`, in time and memory that follow the count.
bool weft__sort(struct sorter *sorter, uint32_t largest);

/// Calls `range` in parallel for each block of BLOCK_ITEMS indices.
static inline void for_blocks(weft_ctx *ctx, size_t count, weft_ctx_range_fn *range, void *arg) {
    (void)weft__for(ctx, count, BLOCK_ITEMS, range, arg, 0);
}

static inline size_t blocks_in(size_t count) {
    return (count + BLOCK_ITEMS - 1) / BLOCK_ITEMS;
}

#endif
