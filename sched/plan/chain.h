// Choosing chains.
#ifndef WEFT_SCHED_PLAN_CHAIN_H
#define WEFT_SCHED_PLAN_CHAIN_H

#include "sched/core/state.h"

/// Makes the chains and the sequence, from the edges and batches.
bool weft__find_chains(weft_sched *sched);

void weft__free_chains(weft_sched *sched);

#endif
