// Compiles the inline functions of this layer's headers as exported ones, for other languages.
#include <weft/graph.h>
#include <weft/jobs.h>
#include <weft/plan.h>
#include <weft/sched.h>
#include <weft/trace.h>

#undef WEFT_INLINE
#define WEFT_INLINE WEFT_API
#include <weft/await.h>
#include <weft/metrics.h>
#include <weft/replay.h>
#include <weft/runtime.h>
