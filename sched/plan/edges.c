// Expanding joins into edges.
#include "sched/plan/edges.h"

static void mark_sources(const weft_sched *sched, const struct system *system) {
    for (uint32_t n = 0; n < system->wait_count; n++) {
        const struct join *const join = join_of(sched, system, n);
        for (uint32_t i = 0; i < join->source_count; i++)
            source_of(sched, join, i)->unvisited = true;
    }
}

void weft__each_edge(const weft_sched *sched, const struct system *system, edge_fn *visit,
                     void *user) {
    const struct plan *const plan = &sched->plan;
    mark_sources(sched, system);
    for (uint32_t n = 0; n < system->edge_count; n++) {
        const struct edge *const edge = &plan->edges.at[system->first_edge + n];
        sched->systems.at[edge->from]->unvisited = false;
        visit(edge, system, user);
    }
    for (uint32_t n = 0; n < system->wait_count; n++) {
        const struct join *const join = join_of(sched, system, n);
        struct edge edge = plan->waits.at[system->first_wait + n];
        for (uint32_t i = 0; i < join->source_count; i++) {
            if (!source_of(sched, join, i)->unvisited) continue;
            source_of(sched, join, i)->unvisited = false;
            edge.from = plan->sources.at[join->first_source + i].rank;
            edge.from_writes = plan->sources.at[join->first_source + i].writes;
            visit(&edge, system, user);
        }
    }
}
