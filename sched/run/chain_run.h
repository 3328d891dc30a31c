// A chain's turn.
#ifndef WEFT_SCHED_RUN_CHAIN_RUN_H
#define WEFT_SCHED_RUN_CHAIN_RUN_H

#include "sched/core/state.h"

/// Counts the chain's chunks, and says whether it should run chunk by chunk in this tick.
bool weft__chain_prepare(const weft_sched *sched, struct chain *chain);

uint64_t weft__chain_cost(const struct chain *chain);

/// Takes all the members' turns, after weft__chain_prepare().
void weft__chain_run(const weft_sched *sched, struct chain *chain, struct thread_state *thread);

#endif
