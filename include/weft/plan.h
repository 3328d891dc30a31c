// The plan, made visible. Each call compiles it first, so none may be made during a tick.
#ifndef WEFT_PLAN_H
#define WEFT_PLAN_H

#include <weft/sched.h>

WEFT_BEGIN_C

typedef enum weft_plan_format {
    WEFT_PLAN_TABLE, ///< Each system's batch and chain, and why it is no earlier.
    WEFT_PLAN_DOT,   ///< A Graphviz graph, with the reason on each edge.
} weft_plan_format;

/// Writes the plan as text; a zeroed sink is an error, since Weft prints nothing itself.
WEFT_API weft_status weft_sched_write_plan(weft_sched *sched, weft_plan_format format,
                                           weft_sink sink);

/// `from` and `to` are indices for weft_sched_system_at(). The reason lasts for the call.
typedef void weft_edge_fn(size_t from, size_t to, const char *reason, void *user);

/// Visits the plan's direct dependencies, by `to`. Where a stage's end, a flush or an exclusive
/// phase divides the plan, each system that waits only for that gets one edge across the divide.
WEFT_API weft_status weft_sched_each_edge(weft_sched *sched, weft_edge_fn *visit, void *user);

WEFT_API weft_status weft_sched_get_system_desc_sized(const weft_sched *sched, size_t index,
                                                      weft_system_desc *desc, size_t desc_size);

/// Fills in the descriptor of the system that weft_sched_system_at() gives, as it is now and
/// without `on_init`; WEFT_ERR_UNKNOWN, quietly, past the last. It compiles nothing. Strings last
/// as long as the system.
WEFT_INLINE weft_status weft_sched_get_system_desc(const weft_sched *sched, size_t index,
                                                   weft_system_desc *desc) {
    return weft_sched_get_system_desc_sized(sched, index, desc, sizeof *desc);
}

WEFT_END_C

#endif
