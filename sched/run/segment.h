// Running the plan a segment at a time.
#ifndef WEFT_SCHED_RUN_SEGMENT_H
#define WEFT_SCHED_RUN_SEGMENT_H

#include "sched/core/state.h"

/// Whether systems must run one at a time, in plan order.
static inline bool is_serial(const weft_sched *sched) {
    return sched->linear || sched->report.fell_back;
}

/// Enters a call that advances a tick, which must be between segments or have one with the host.
/// Sets
/// `*handed` for the latter. Leaving is storing the next phase.
weft_status weft__tick_enter(weft_sched *sched, bool *handed, const char *call);

/// Falls back if it must, gives the next segment its stamps, and hands the world to its systems.
void weft__segment_open(weft_sched *sched);

/// Takes the world for this thread, lets the segment's output take effect, and moves to the next.
void weft__segment_close(weft_sched *sched);

#endif
