// The clock and order statistics.
#include "perf/timing.h"

#include <math.h>
#include <stdlib.h>
#include <uv.h>

uint64_t now_ns(void) {
    return uv_hrtime();
}

static int compare_samples(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_samples(double *samples, size_t count) {
    if (count) qsort(samples, count, sizeof *samples, compare_samples);
}

double quantile(const double *sorted, size_t count, double fraction) {
    if (!count) return NAN;
    const double place = fraction * (double)(count - 1);
    const size_t below = (size_t)place;
    if (below + 1 >= count) return sorted[count - 1];
    return sorted[below] + (place - (double)below) * (sorted[below + 1] - sorted[below]);
}
