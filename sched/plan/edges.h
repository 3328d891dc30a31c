// A system's dependencies one by one, as users see them.
#ifndef WEFT_SCHED_PLAN_EDGES_H
#define WEFT_SCHED_PLAN_EDGES_H

#include "sched/core/state.h"

typedef void edge_fn(const struct edge *edge, const struct system *to, void *user);

/// Visits the system's edges, and one for each further system that its joins wait for. Each source
/// comes once.
void weft__each_edge(const weft_sched *sched, const struct system *system, edge_fn *visit,
                     void *user);

/// The join that a system's nth wait is for.
static inline struct join *join_of(const weft_sched *sched, const struct system *system,
                                   uint32_t nth) {
    return &sched->plan.joins.at[sched->plan.waits.at[system->first_wait + nth].from];
}

static inline struct system *source_of(const weft_sched *sched, const struct join *join,
                                       uint32_t nth) {
    return sched->systems.at[sched->plan.sources.at[join->first_source + nth].rank];
}

#endif
