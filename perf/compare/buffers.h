// The work of `buffers` and `buffers-edit`: each entity has an inventory of 0 to 8 items, which one
// pass weighs and the other wears down.
#ifndef PERF_COMPARE_BUFFERS_H
#define PERF_COMPARE_BUFFERS_H

#include "perf/compare/contender.h"

WEFT_BEGIN_C

typedef struct inventory_item {
    uint32_t weight, wear;
} inventory_item;

static inline uint32_t inventory_size(size_t entity) {
    return (uint32_t)((uint64_t)entity * 0x9e3779b97f4a7c15U >> 40) % 9;
}

static inline inventory_item inventory_first(size_t entity, uint32_t nth) {
    const inventory_item item = {(uint32_t)(entity % 100) + nth, nth};
    return item;
}

static inline uint32_t inventory_weigh(const inventory_item *items, size_t count) {
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) total += items[i].weight + items[i].wear;
    return total;
}

static inline void inventory_wear(inventory_item *items, size_t count) {
    for (size_t i = 0; i < count; i++) items[i].wear += items[i].weight;
}

static inline uint64_t inventory_digest(uint64_t sum, uint32_t load, const inventory_item *items,
                                        size_t count) {
    return (sum * 31 + load) * 31 + inventory_weigh(items, count);
}

extern const compare_contender compare_weft_buffers[], compare_entt_buffers[];

WEFT_END_C

#endif
