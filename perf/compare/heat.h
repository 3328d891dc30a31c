// A trial's contenders, timed in turns. All take the same number of steps.
#ifndef PERF_COMPARE_HEAT_H
#define PERF_COMPARE_HEAT_H

#include "perf/compare/trial.h"

enum { HEAT_MAX_ENTRANTS = 16, HEAT_MAX_ROUNDS = 1000 };

typedef struct entrant {
    label name;
    const compare_contender *contender;
    compare_setting setting;
    void *state;
    double costs[HEAT_MAX_ROUNDS]; ///< In the trial's unit, one for each round.
    double bytes;                  ///< For one unit of the count.
    uint64_t checksum;
} entrant;

typedef struct heat {
    const trial *trial;
    size_t rounds, steps; ///< A zero is replaced by what the trial needs.
    size_t count;
    entrant entrants[HEAT_MAX_ENTRANTS];
} heat;

/// Warms up, times every round, takes the checksums and destroys the states.
void heat_run(heat *h);

/// Returns once no other thread of the process is running, so that one library's idle spinning
/// takes no CPU from the next.
void await_quiet(void);

#endif
