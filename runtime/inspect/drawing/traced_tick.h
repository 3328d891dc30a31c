// One tick of a trace, with its serial part and its critical path.
#ifndef WEFT_INSPECT_DRAWING_TRACED_TICK_H
#define WEFT_INSPECT_DRAWING_TRACED_TICK_H

#include <weft/trace.h>

#include "runtime/inspect/drawing/plan_copy.h"

struct interval {
    uint64_t begin_ns, end_ns;
};

struct traced_system {
    struct interval time; // From its first zone to its last; zeros if it has none.
    bool critical;
};

struct traced_tick {
    const weft_trace *trace;
    const struct plan_copy *plan;
    weft_trace_zone zone; // The tick's own.
    uint32_t threads;
    struct traced_system *systems; // As in the plan.
    struct interval *serial;       // When no parallel system ran, and at most one thread worked.
    size_t serial_count;
};

/// Takes the trace's last tick, or its first if it filled up. Returns false if it has none, or
/// there is no memory. Either way, free it.
bool weft__traced_tick(struct traced_tick *traced, const weft_trace *trace,
                       const struct plan_copy *plan);
void weft__traced_tick_free(struct traced_tick *traced);

/// The zone's system, which for a chain is the first; or else the number of systems.
size_t weft__system_of_zone(const struct plan_copy *plan, const weft_zone *zone);

static inline bool is_during(const struct traced_tick *traced, const weft_trace_zone *zone) {
    return zone->end_ns >= traced->zone.begin_ns && zone->begin_ns <= traced->zone.end_ns;
}

#endif
