// The plan as a whole. It holds until the systems change, or the archetypes of one of their
// queries.
#include "sched/plan/plan.h"

#include "sched/core/system.h"
#include "sched/plan/chain.h"
#include "sched/plan/conflict.h"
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
            if (system->batch >= plan->batches) plan->batches = system->batch + 1;
        }
    }
}

static bool list_successors(weft_sched *sched) {
    struct plan *const plan = &sched->plan;
    struct system *const *const systems = sched->systems.at;
    if (!VEC_RESERVE(memory_of(sched), plan->successors, plan->edges.count)) return false;
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) systems[rank]->successor_count = 0;
    for (uint32_t i = 0; i < plan->edges.count; i++)
        systems[plan->edges.at[i].from]->successor_count++;
    for (uint32_t rank = 0, first = 0; rank < sched->systems.count; rank++) {
        struct system *const system = systems[rank];
        system->first_successor = first;
        first += system->successor_count;
        system->successor_count = 0;
        for (uint32_t n = 0; n < system->edge_count; n++) {
            struct system *const from = systems[plan->edges.at[system->first_edge + n].from];
            plan->successors.at[from->first_successor + from->successor_count++] = rank;
        }
    }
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

static bool build(weft_sched *sched) {
    sort_archetypes(sched->world);
    weft__free_chains(sched);
    if (!divide(sched) || (!sched->linear && !weft__find_conflicts(sched))) return false;
    number_batches(sched);
    return sched->linear || (list_successors(sched) && weft__find_chains(sched));
}

weft_status weft__compile(weft_sched *sched, bool *compiled) {
    struct plan *const plan = &sched->plan;
    const weft_query *query;
    if (plan->valid && !weft__plan_outdated_by(sched, &query)) return WEFT_OK;
    plan->valid = false;
    const weft_status status = plan->ordered ? WEFT_OK : weft__order(sched, false);
    if (status) return status;
    if (!build(sched)) {
        weft__free_chains(sched);
        return weft__no_memory(sched->world, "compile the plan");
    }
    for (uint32_t rank = 0; rank < sched->systems.count; rank++)
        refresh_conditions(sched->systems.at[rank]);
    plan->epoch = plan->checked_epoch = world_epoch(sched->world);
    plan->valid = *compiled = true;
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
    VEC_FREE(memory_of(sched), sched->plan.successors);
    VEC_FREE(memory_of(sched), sched->plan.sequence);
}
