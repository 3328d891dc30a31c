// Percentiles of durations in fixed memory. A zeroed histogram is empty.
#ifndef WEFT_RUNTIME_HISTOGRAM_H
#define WEFT_RUNTIME_HISTOGRAM_H

#include <weft/metrics.h>

/// Sixteen buckets for each doubling, up to 2^40 ns (18 minutes).
enum { HISTOGRAM_STEPS = 16, HISTOGRAM_BUCKETS = HISTOGRAM_STEPS * 37 };

struct histogram {
    uint64_t count, sum, max;
    uint16_t weights[HISTOGRAM_BUCKETS];
};

void weft__histogram_add(struct histogram *histogram, uint64_t ns);
weft_timing weft__histogram_read(const struct histogram *histogram);

#endif
