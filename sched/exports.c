// Compiles the inline functions of this layer's headers as exported ones, for other languages.
#include <weft/ecs.h>

#undef WEFT_INLINE
#define WEFT_INLINE WEFT_API
#include <weft/graph.h>
#include <weft/plan.h>
#include <weft/sched.h>
#include <weft/trace.h>
