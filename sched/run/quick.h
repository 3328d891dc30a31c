// The quick turns of tiny systems.
#ifndef WEFT_SCHED_RUN_QUICK_H
#define WEFT_SCHED_RUN_QUICK_H

#include "sched/core/state.h"

/// Takes the turns of `systems[begin]` on for as long as they are quick, in an untimed tick on the
/// ticking thread. Returns where it stopped.
uint32_t weft__run_quickly(weft_sched *sched, struct system *const *systems, uint32_t begin,
                           uint32_t end);

/// Makes the next turn of a query system that has just run a quick one, if it can be.
void weft__keep_view(weft_sched *sched, struct system *system);

#endif
