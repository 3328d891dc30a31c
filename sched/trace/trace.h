// What the two halves of tracing share.
#ifndef WEFT_SCHED_TRACE_TRACE_H
#define WEFT_SCHED_TRACE_TRACE_H

#include <weft/trace.h>

// Tells the trace's diagnostic callback, or stderr for a null trace, and returns the status.
weft_status weft__trace_fail(const weft_trace *trace, weft_status status, const char *message);

#endif
