// A tick as nodes and edges, for a host that runs them in its own task graph.
//
//     weft_sched_begin(sched, dt);
//     while (!weft_sched_next_segment(sched, &segment) && segment) { run its nodes }
//     weft_sched_end(sched);
//
// The node calls may come from any threads at once. Each node runs once, after the nodes that have
// an edge to it have ended; anything else is WEFT_ERR_ORDER. They return only such refusals: a
// system's own failure comes from weft_sched_end(), which also runs any nodes that were not
// started. A node is a whole system: chains do not run chunk by chunk here.
#ifndef WEFT_GRAPH_H
#define WEFT_GRAPH_H

#include <weft/sched.h>

WEFT_BEGIN_C

/// `from` must end before `to` starts. Both are nodes of the segment.
typedef struct weft_edge {
    uint32_t from, to;
} weft_edge;

/// The part of a tick up to the next stage, flush or exclusive phase. After a fallback, and in
/// linear mode, its nodes form a line. It lasts until the next segment is asked for.
typedef struct weft_segment {
    uint32_t first_node, node_count; ///< A node is a system's index in the plan.
    /// `systems[n]` describes node `first_node + n`: its name, access and kind. A `pinned` one must
    /// run on the thread that asked for the segment.
    const weft_system_report *const *systems;
    const weft_edge *edges;
    size_t edge_count;
} weft_segment;

/// Ends the previous segment, whose nodes must all have ended, applies any commands that are due,
/// and hands out the next. `*segment` is NULL when none is left.
WEFT_API weft_status weft_sched_next_segment(weft_sched *sched, const weft_segment **segment);

/// Runs a node from start to end. Its parallel work uses the scheduler's executor, if there is one.
WEFT_API weft_status weft_node_run(weft_sched *sched, uint32_t node);

/// Starts a node and runs its gates. `*parts`, unless it is NULL, gets the number of parts that the
/// host must run before it closes the node: a parallel system's views, 1 for any other function,
/// and 0 if there is nothing to call. An exclusive phase stays on the thread that opened it.
WEFT_API weft_status weft_node_open(weft_sched *sched, uint32_t node, size_t *parts);

/// Runs parts `begin` up to `end` of an open node. Each part runs once, in any order.
WEFT_API weft_status weft_node_run_parts(weft_sched *sched, uint32_t node, size_t begin,
                                         size_t end);

/// The ctx of an open `.hosted` node, for the host's own code to use until it closes the node, on
/// one thread at a time. NULL if a gate skipped the node.
WEFT_API weft_ctx *weft_node_ctx(weft_sched *sched, uint32_t node);

/// Ends an open node whose parts have all run, and finishes its reduction.
WEFT_API weft_status weft_node_close(weft_sched *sched, uint32_t node);

WEFT_END_C

#endif
