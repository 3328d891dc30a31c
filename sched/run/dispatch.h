// Running a segment's systems on Weft's own workers.
#ifndef WEFT_SCHED_RUN_DISPATCH_H
#define WEFT_SCHED_RUN_DISPATCH_H

#include "sched/core/state.h"

/// Runs an open segment's systems.
void weft__dispatch(weft_sched *sched, const struct segment *segment);

#endif
