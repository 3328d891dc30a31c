// The shared sort is stable, at every size and range.
#include "test/support/fixture.h"

#include "ecs/pass/sort.h"
#include "test/stress/dice.h"

static uint32_t key_of(uint32_t item, uint32_t largest) {
    uint64_t dice = item / 3;
    return item % 5 ? (uint32_t)(stir(&dice, 0) % ((uint64_t)largest + 1)) : largest;
}

static void check_sort(weft_ctx *ctx, uint32_t count, uint32_t largest, bool counted) {
    struct sorter sorter;
    CHECK(weft__sorter_init(&sorter, ctx, count));
    for (uint32_t i = 0; i < count; i++)
        sorter.entries[i] = (struct sort_entry){key_of(i, largest), i};
    uint32_t *const starts = counted ? weft_ctx_scratch(ctx, (largest + 2) * sizeof *starts) : NULL;
    if (counted) weft__sort_counted(&sorter, largest + 1, starts);
    CHECK(counted || weft__sort(&sorter, largest));
    uint64_t least = 0;
    for (uint32_t at = 0; at < count; at++) {
        const struct sort_entry entry = sorter.entries[at];
        const uint64_t both = (uint64_t)entry.key << 32 | entry.item;
        CHECK(both >= least && entry.item < count && entry.key == key_of(entry.item, largest));
        CHECK(!counted || (starts[entry.key] <= at && at < starts[entry.key + 1]));
        least = both + 1;
    }
    for (uint32_t key = 0; counted && key <= largest; key++) CHECK(starts[key] <= starts[key + 1]);
    CHECK(!counted || (starts[0] == 0 && starts[largest + 1] == count));
}

static void check_sorts(weft_ctx *ctx) {
    static const uint32_t counts[] = {0, 1, 2, 4096, 4097, 20000};
    static const uint32_t largests[] = {0, 1, 255, 256, 70000, UINT32_MAX};
    for (size_t c = 0; c < 6; c++) {
        for (size_t l = 0; l < 6; l++) {
            check_sort(ctx, counts[c], largests[l], false);
            if (largests[l] < UINT32_MAX) check_sort(ctx, counts[c], largests[l], true);
        }
    }
}

SCENARIO(sort, keeps_the_order_of_equal_keys) {
    ADD(.name = "sort", .access = {weft_no_access()}, .run = check_sorts);
    TICK(1);
    CHECK_EQ(report_of("sort")->outcome, WEFT_RAN);
}
