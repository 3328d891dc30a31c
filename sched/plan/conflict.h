// Conflicts between systems.
#ifndef WEFT_SCHED_PLAN_CONFLICT_H
#define WEFT_SCHED_PLAN_CONFLICT_H

#include "sched/core/state.h"

/// Fills the plan's edges, for every segment. With `same_systems`, only archetypes have changed
/// since the plan's epoch, when it was whole. Returns false if there is no memory.
bool weft__find_conflicts(weft_sched *sched, bool same_systems);

#endif
