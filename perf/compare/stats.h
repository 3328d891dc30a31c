// Turns paired samples into a ratio and a verdict. It assumes nothing about their distribution.
#ifndef PERF_COMPARE_STATS_H
#define PERF_COMPARE_STATS_H

#include <math.h>
#include <stddef.h>

/// Noise can decide a target below this, so it gets more rounds and the benefit of the doubt.
#define TIGHT_LIMIT 1.3

typedef struct estimate {
    double value, low, high;
} estimate;

typedef enum verdict {
    VERDICT_NONE, ///< There is no target.
    VERDICT_MET,
    VERDICT_UNCLEAR, ///< The ratio is over a tight target, but its interval is not.
    VERDICT_MISSED,
    VERDICT_UNMEASURED, ///< One side is missing from the build.
    VERDICT_COUNT,
} verdict;

/// How many sorted samples lie outside each end of the median's 95% interval. With fewer than six
/// samples even their whole range is less sure than that.
static inline size_t interval_margin(size_t count) {
    // The number of samples below the true median is binomial.
    double exactly = ldexp(1, -(int)count), at_most = exactly;
    for (size_t below = 1;; below++) {
        exactly *= (double)(count + 1 - below) / (double)below;
        at_most += exactly;
        if (at_most > 0.025) return below - 1;
    }
}

static inline verdict judge(estimate ratio, double limit) {
    if (limit == 0) return VERDICT_NONE;
    if (isnan(ratio.value)) return VERDICT_UNMEASURED;
    if (ratio.value <= limit) return VERDICT_MET;
    return limit < TIGHT_LIMIT && ratio.low <= limit ? VERDICT_UNCLEAR : VERDICT_MISSED;
}

#endif
