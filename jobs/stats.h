// What the workers' counters say about the whole pool.
#ifndef WEFT_JOBS_STATS_H
#define WEFT_JOBS_STATS_H

#include "jobs/state.h"

/// Tells whether, at some moment of the call, every job submitted had finished.
bool weft__pool_is_quiescent(const weft_pool *pool);

#endif
