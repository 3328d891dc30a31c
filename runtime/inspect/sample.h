// Making samples, for whoever has the world.
#ifndef WEFT_INSPECT_SAMPLE_H
#define WEFT_INSPECT_SAMPLE_H

#include "runtime/inspect/state.h"

/// Returns NULL if there is no memory. A timeline ends the subject's tracing, and takes its trace.
struct sample *weft__sample_make(struct subject *subject, enum sample_kind kind);

/// NULL is ignored.
void weft__sample_free(struct sample *sample);

/// Traces the next tick, if there is memory for that.
void weft__tracing_begin(struct subject *subject);

/// Returns the trace, which the caller destroys; or NULL.
weft_trace *weft__tracing_end(struct subject *subject);

/// The processor time that this thread has used, which a loaded machine does not stretch.
uint64_t weft__thread_time_ns(void);

#endif
