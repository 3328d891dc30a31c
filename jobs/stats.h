// What the workers' counters say about the whole pool.
#ifndef WEFT_JOBS_STATS_H
#define WEFT_JOBS_STATS_H

#include "jobs/state.h"

/// Counts the queued and started jobs. Returns 0 only if there were none at some moment of the
/// call.
uint64_t weft__pool_unfinished(const weft_pool *pool);

#endif
