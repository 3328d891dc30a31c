// Taking a segment back from the host.
#ifndef WEFT_SCHED_RUN_HOST_SEGMENT_H
#define WEFT_SCHED_RUN_HOST_SEGMENT_H

#include "sched/core/state.h"

/// Runs the nodes that the host has not started, and closes the segment. Refused if one is open.
weft_status weft__host_segment_finish(weft_sched *sched, const char *call);

void weft__host_segment_free(weft_sched *sched);

#endif
