// The few services that every contender shares. None returns a failure.
#include "perf/compare/contender.h"
#include "perf/compare/kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

void compare_require(bool ok, const char *what) {
    if (ok) return;
    fprintf(stderr, "weft-bench: compare could not %s\n", what);
    // Other threads may be running, so exit handlers are not safe.
    _Exit(1);
}

void *compare_allocate(size_t count, size_t size) {
    const size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;
    void *memory = aligned_alloc(CACHE_LINE, bytes);
    compare_require(memory != NULL, "get enough memory; --quick needs less");
    return memset(memory, 0, bytes);
}

uint32_t *compare_shuffled(size_t count) {
    uint32_t *order = compare_allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        const size_t other = scramble(i) % (i + 1);
        order[i] = order[other];
        order[other] = (uint32_t)i;
    }
    return order;
}

void compare_shuffle(uint64_t *ids, size_t count) {
    uint32_t *order = compare_shuffled(count);
    uint64_t *given = memcpy(compare_allocate(count, sizeof *ids), ids, count * sizeof *ids);
    for (size_t i = 0; i < count; i++) ids[i] = given[order[i]];
    free(given);
    free(order);
}
