// What a trial found: its subject's cost beside each rival's.
#ifndef PERF_COMPARE_OUTCOME_H
#define PERF_COMPARE_OUTCOME_H

#include "perf/compare/round.h"
#include "perf/compare/stats.h"

/// A figure that does not apply, or was not measured, is NaN.
typedef struct finding {
    label rival; ///< Empty if the subject stands alone; the limit is then on its cost.
    const char *unit;
    double cost, rival_cost; ///< Medians.
    estimate ratio;
    double limit;
    verdict verdict;
} finding;

typedef struct outcome {
    trial trial;
    label name;
    const char *subject;
    size_t rounds, steps; ///< 0 if nothing was timed.
    uint64_t checksum;
    bool agreed; ///< No rival's checksum differs.
    size_t count;
    finding findings[MAX_PARTICIPANTS + TRIAL_MAX_TARGETS];
} outcome;

typedef struct method {
    size_t rounds, steps; ///< 0 leaves them to the trial.
    bool only_weft;
} method;

/// Runs the trial, and complains of each checksum that differs.
void outcome_measure(outcome *result, const trial *t, const method *how);

#endif
