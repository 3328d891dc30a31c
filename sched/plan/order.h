// Plan order.
#ifndef WEFT_SCHED_PLAN_ORDER_H
#define WEFT_SCHED_PLAN_ORDER_H

#include "sched/core/state.h"

/// Puts the systems in plan order, and sets their ranks and predecessors. On a failure, which is
/// reported unless `silent`, the order is the best that can be had.
weft_status weft__order(weft_sched *sched, bool silent);

#endif
