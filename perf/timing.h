// The clock and the order statistics that all measurements use.
#ifndef PERF_TIMING_H
#define PERF_TIMING_H

#include <weft/base.h>

WEFT_BEGIN_C

/// Monotonic.
uint64_t now_ns(void);

void sort_samples(double *samples, size_t count);

/// Interpolates among sorted samples: 0 gives the least, 0.5 the median. NaN if there are none.
double quantile(const double *sorted, size_t count, double fraction);

WEFT_END_C

#endif
