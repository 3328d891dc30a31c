// Compiling the plan: order, then segments, conflicts, batches and chains.
#ifndef WEFT_SCHED_PLAN_PLAN_H
#define WEFT_SCHED_PLAN_PLAN_H

#include "sched/core/state.h"

/// Puts the systems in plan order, and sets their ranks and predecessors. On a failure, which is
/// reported unless `silent`, the order is the best that can be had.
weft_status weft__order(weft_sched *sched, bool silent);

/// Fills the plan's edges, for every segment. Returns false if there is no memory.
bool weft__find_conflicts(weft_sched *sched);

/// Makes the chains and the sequence, from the edges and batches.
bool weft__find_chains(weft_sched *sched);
void weft__free_chains(weft_sched *sched);

/// A system whose archetypes are not those that the plan was compiled for, with the query; or NULL.
const struct system *weft__plan_outdated_by(weft_sched *sched, const weft_query **query);

/// Compiles the plan if it is out of date, and sets `*compiled` if it did.
weft_status weft__compile(weft_sched *sched, bool *compiled);
void weft__plan_free(weft_sched *sched);

#endif
