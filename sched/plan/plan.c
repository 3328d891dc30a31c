// The plan as a whole. It holds until the systems change, or the archetypes of one of their
// queries.
#include "sched/plan/plan.h"

#include "sched/core/system.h"
#include "sched/plan/chain.h"
#include "sched/plan/conflict.h"
#include "sched/plan/edges.h"
#include "sched/plan/mail.h"
#include "sched/plan/order.h"

static bool divide(weft_sched *sched) {
    struct plan *const plan = &sched->plan;
    struct system *const *const systems = sched->systems.at;
    plan->segments.count = 0;
    for (uint32_t begin = 0, end = 1; end <= sched->systems.count; end++) {
        const struct system *const last = systems[end - 1];
        const bool final = end == sched->systems.count;
        const struct system *const next = final ? last : systems[end];
        const bool applies = final || next->flush || next->stage != last->stage;
        if (!applies && !last->alone && !next->alone) continue;
        if (!VEC_PUSH(memory_of(sched), plan->segments,
                      (struct segment){.begin = begin, .end = end, .applies = applies}))
            return false;
        begin = end;
    }
    return true;
}

/// A join's sources all come before the first system that waits for it.
static uint32_t batch_after(const weft_sched *sched, struct join *join) {
    if (!join->batch_after) {
        for (uint32_t i = 0; i < join->source_count; i++)
            join->batch_after =
                (uint32_t)max_size(join->batch_after, source_of(sched, join, i)->batch + 1);
    }
    return join->batch_after;
}

static void number_batches(weft_sched *sched) {
    struct plan *const plan = &sched->plan;
    plan->batches = 0;
    for (uint32_t i = 0; i < plan->segments.count; i++) {
        const uint32_t floor = plan->batches;
        for (uint32_t rank = plan->segments.at[i].begin; rank < plan->segments.at[i].end; rank++) {
            struct system *const system = sched->systems.at[rank];
            system->batch = sched->linear ? rank : floor;
            for (uint32_t n = 0; n < system->edge_count; n++) {
                const uint32_t after =
                    sched->systems.at[plan->edges.at[system->first_edge + n].from]->batch + 1;
                if (after > system->batch) system->batch = after;
            }
            for (uint32_t n = 0; n < system->wait_count; n++)
                system->batch = (uint32_t)max_size(system->batch,
                                                   batch_after(sched, join_of(sched, system, n)));
            if (system->batch >= plan->batches) plan->batches = system->batch + 1;
        }
    }
}

static void add_successor(struct plan *plan, uint32_t first, uint32_t *count, uint32_t successor,
                          bool counting) {
    if (!counting) plan->successors.at[first + *count] = successor;
    ++*count;
}

static void add_successors(weft_sched *sched, bool counting) {
    struct plan *const plan = &sched->plan;
    struct system *const *const systems = sched->systems.at;
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) {
        struct system *const system = systems[rank];
        system->successor_count = 0;
        for (uint32_t n = 0; n < system->edge_count; n++) {
            struct system *const from = systems[plan->edges.at[system->first_edge + n].from];
            add_successor(plan, from->first_successor, &from->successor_count, rank, counting);
        }
        for (uint32_t n = 0; n < system->wait_count; n++) {
            struct join *const join = join_of(sched, system, n);
            add_successor(plan, join->first_successor, &join->successor_count, rank, counting);
        }
    }
    for (uint32_t index = 0; index < plan->joins.count; index++) {
        for (uint32_t i = 0; i < plan->joins.at[index].source_count; i++) {
            struct system *const from = source_of(sched, &plan->joins.at[index], i);
            add_successor(plan, from->first_successor, &from->successor_count,
                          sched->systems.count + index, counting);
        }
    }
}

static bool list_successors(weft_sched *sched) {
    struct plan *const plan = &sched->plan;
    if (!VEC_RESERVE(memory_of(sched), plan->successors,
                     (size_t)plan->edges.count + plan->waits.count + plan->sources.count))
        return false;
    add_successors(sched, true);
    uint32_t first = 0;
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) {
        sched->systems.at[rank]->first_successor = first;
        first += sched->systems.at[rank]->successor_count;
    }
    for (uint32_t index = 0; index < plan->joins.count; index++) {
        plan->joins.at[index].first_successor = first;
        first += plan->joins.at[index].successor_count;
        plan->joins.at[index].successor_count = 0;
    }
    add_successors(sched, false);
    return true;
}

const struct system *weft__plan_outdated_by(weft_sched *sched, const weft_query **query) {
    struct plan *const plan = &sched->plan;
    if (sched->linear || plan->checked_epoch == world_epoch(sched->world)) return NULL;
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) {
        const struct system_state *const state = &sched->systems.at[rank]->state;
        for (uint32_t i = 0; i <= state->queries.count; i++) {
            *query = i ? state->queries.at[i - 1] : state->query;
            if (*query && (*query)->matched_epoch > plan->epoch) return sched->systems.at[rank];
        }
    }
    plan->checked_epoch = world_epoch(sched->world);
    return NULL;
}

static bool build(weft_sched *sched, bool same_systems) {
    sort_archetypes(sched->world);
    weft__free_chains(sched);
    if (!divide(sched) || (!sched->linear && !weft__find_conflicts(sched, same_systems)))
        return false;
    number_batches(sched);
    return sched->linear || (list_successors(sched) && weft__find_chains(sched));
}

weft_status weft__compile(weft_sched *sched, bool *compiled) {
    struct plan *const plan = &sched->plan;
    const weft_query *query;
    if (plan->valid && !weft__plan_outdated_by(sched, &query)) return WEFT_OK;
    const bool same_systems = plan->valid;
    plan->valid = false;
    const weft_status status = plan->ordered ? WEFT_OK : weft__order(sched, false);
    if (status) return status;
    if (!build(sched, same_systems)) {
        weft__free_chains(sched);
        return weft__no_memory(sched->world, "compile the plan");
    }
    for (uint32_t rank = 0; rank < sched->systems.count; rank++)
        refresh_conditions(sched->systems.at[rank]);
    plan->epoch = plan->checked_epoch = world_epoch(sched->world);
    plan->valid = *compiled = true;
    if (!same_systems) weft__report_undelivered_mail(sched);
    return WEFT_OK;
}

weft_status weft_sched_compile(weft_sched *sched) {
    bool compiled;
    const weft_status status = check_between_ticks(sched, __func__);
    return status ? status : weft__compile(sched, &compiled);
}

void weft__plan_free(weft_sched *sched) {
    weft__free_chains(sched);
    VEC_FREE(memory_of(sched), sched->plan.chains);
    VEC_FREE(memory_of(sched), sched->plan.segments);
    VEC_FREE(memory_of(sched), sched->plan.edges);
    VEC_FREE(memory_of(sched), sched->plan.joins);
    VEC_FREE(memory_of(sched), sched->plan.sources);
    VEC_FREE(memory_of(sched), sched->plan.waits);
    VEC_FREE(memory_of(sched), sched->plan.findings);
    VEC_FREE(memory_of(sched), sched->plan.successors);
    VEC_FREE(memory_of(sched), sched->plan.sequence);
}
