// A trial's contenders, timed in turns. All take the same number of steps.
#ifndef PERF_COMPARE_ROUND_H
#define PERF_COMPARE_ROUND_H

#include "perf/compare/trial.h"

enum { MAX_PARTICIPANTS = 16, MAX_ROUNDS = 1000 };

typedef struct participant {
    label name;
    const compare_contender *contender;
    compare_setting setting;
    void *state;
    double costs[MAX_ROUNDS]; ///< In the trial's unit, one for each round.
    double bytes;             ///< For one unit of the count.
    uint64_t checksum;
} participant;

typedef struct timed_rounds {
    const trial *trial;
    size_t rounds, steps; ///< A zero is replaced by what the trial needs.
    size_t count;
    participant participants[MAX_PARTICIPANTS];
} timed_rounds;

/// Warms up, times every round, takes the checksums and destroys the states.
void rounds_run(timed_rounds *r);

/// Returns once no other thread of the process is running, so that one library's idle spinning
/// takes no CPU from the next.
void await_quiet(void);

#endif
