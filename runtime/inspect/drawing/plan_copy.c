// The copy points to nothing of the scheduler's.
#include "runtime/inspect/drawing/plan_copy.h"

#include <stdlib.h>
#include <string.h>
#include <weft/plan.h>

struct copying {
    struct plan_copy *plan;
    size_t capacity;
    bool failed;
};

static void copy_edge(size_t from, size_t to, const char *reason, void *user) {
    struct copying *const copying = user;
    struct plan_copy *const plan = copying->plan;
    if (!copying->failed && plan->edge_count == copying->capacity) {
        copying->capacity = 2 * copying->capacity + 64;
        struct planned_edge *const edges = realloc(plan->edges, copying->capacity * sizeof *edges);
        if (edges) plan->edges = edges;
        copying->failed = !edges;
    }
    if (copying->failed) return;
    plan->edges[plan->edge_count] = (struct planned_edge){from, to, strdup(reason)};
    copying->failed = !plan->edges[plan->edge_count++].reason;
}

bool weft__plan_copy(struct plan_copy *plan, weft_sched *sched) {
    const size_t count = weft_sched_count(sched);
    *plan = (struct plan_copy){.systems = calloc(count + 1, sizeof *plan->systems)};
    if (!plan->systems || weft_sched_compile(sched) != WEFT_OK) return false;
    for (size_t i = 0; i < count; i++) {
        const weft_system_report *const report = weft_sched_system_at(sched, i);
        weft_system_desc desc;
        if (weft_sched_get_system_desc(sched, i, &desc) != WEFT_OK) return false;
        plan->systems[plan->system_count++] = (struct planned_system){.name = strdup(report->name),
                                                                      .stage = report->stage,
                                                                      .batch = report->batch,
                                                                      .chain = report->chain,
                                                                      .alone = report->alone,
                                                                      .parallel = report->parallel,
                                                                      .enabled = !desc.disabled,
                                                                      .outcome = report->outcome,
                                                                      .rows = report->rows,
                                                                      .work_ns = report->work_ns};
        if (!plan->systems[i].name) return false;
    }
    struct copying copying = {.plan = plan};
    return weft_sched_each_edge(sched, copy_edge, &copying) == WEFT_OK && !copying.failed;
}

void weft__plan_copy_free(struct plan_copy *plan) {
    for (size_t i = 0; i < plan->system_count; i++) free(plan->systems[i].name);
    for (size_t i = 0; i < plan->edge_count; i++) free(plan->edges[i].reason);
    free(plan->systems);
    free(plan->edges);
}
