// A scheduler's plan and last tick, copied so that they can be drawn while it goes on.
#ifndef WEFT_INSPECT_DRAWING_PLAN_COPY_H
#define WEFT_INSPECT_DRAWING_PLAN_COPY_H

#include <weft/sched.h>

struct planned_system {
    char *name;
    int32_t stage;
    uint32_t batch, chain;
    bool alone, parallel, enabled;
    weft_outcome outcome;
    uint64_t rows, work_ns;
};

struct planned_edge {
    size_t from, to;
    char *reason;
};

struct plan_copy {
    struct planned_system *systems;
    struct planned_edge *edges; // By `to`.
    size_t system_count, edge_count;
};

/// Compiles the plan first. Returns false if that fails, or there is no memory. Either way, free
/// it.
bool weft__plan_copy(struct plan_copy *plan, weft_sched *sched);
void weft__plan_copy_free(struct plan_copy *plan);

#endif
