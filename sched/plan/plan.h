// Compiling the plan: order, then segments, conflicts, batches and chains.
#ifndef WEFT_SCHED_PLAN_PLAN_H
#define WEFT_SCHED_PLAN_PLAN_H

#include "sched/core/state.h"

/// A system whose archetypes are not those that the plan was compiled for, with the query; or NULL.
const struct system *weft__plan_outdated_by(weft_sched *sched, const weft_query **query);

/// Compiles the plan if it is out of date, and sets `*compiled` if it did.
weft_status weft__compile(weft_sched *sched, bool *compiled);
void weft__plan_free(weft_sched *sched);

#endif
