// Conflicts between systems.
#ifndef WEFT_SCHED_PLAN_CONFLICT_H
#define WEFT_SCHED_PLAN_CONFLICT_H

#include "sched/core/state.h"

/// Fills the plan's edges, for every segment. Returns false if there is no memory.
bool weft__find_conflicts(weft_sched *sched);

#endif
