// Log-linear buckets. All weights halve after every HALF_LIFE samples, so a weight fits in 16 bits.
#include "runtime/histogram.h"
#include "runtime/assert.h"

enum { HALF_LIFE = 2048 };

static unsigned bucket_of(uint64_t ns) {
    if (ns < HISTOGRAM_STEPS) return (unsigned)ns;
    const unsigned shift = 59 - (unsigned)__builtin_clzll(ns); // Leaves the top five bits.
    const unsigned bucket = shift * HISTOGRAM_STEPS + (unsigned)(ns >> shift);
    return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

static uint64_t middle_of(unsigned bucket) {
    if (bucket < HISTOGRAM_STEPS) return bucket;
    const uint64_t width = (uint64_t)1 << (bucket / HISTOGRAM_STEPS - 1);
    return (HISTOGRAM_STEPS + bucket % HISTOGRAM_STEPS) * width + width / 2;
}

void weft__histogram_add(struct histogram *histogram, uint64_t ns) {
    if (histogram->count && histogram->count % HALF_LIFE == 0)
        for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) histogram->weights[i] /= 2;
    histogram->weights[bucket_of(ns)]++;
    WEFT_ASSERT(histogram->weights[bucket_of(ns)] <= 2 * HALF_LIFE);
    histogram->count++;
    histogram->sum += ns;
    if (ns > histogram->max) histogram->max = ns;
}

weft_timing weft__histogram_read(const struct histogram *histogram) {
    weft_timing timing = {
        .count = histogram->count, .sum_ns = histogram->sum, .max_ns = histogram->max};
    uint32_t total = 0;
    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) total += histogram->weights[i];
    if (!total) return timing;

    static const uint32_t percents[] = {50, 90, 99};
    uint64_t *const results[] = {&timing.p50_ns, &timing.p90_ns, &timing.p99_ns};
    uint32_t passed = 0, end = 0;
    for (size_t i = 0; i < sizeof percents / sizeof *percents; i++) {
        while (passed * 100 < total * percents[i]) passed += histogram->weights[end++];
        const uint64_t middle = middle_of(end - 1);
        *results[i] = middle < histogram->max ? middle : histogram->max;
    }
    return timing;
}
