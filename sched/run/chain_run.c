// The turns of a chain's members, which begin and end together.
#include "sched/run/chain_run.h"

#include "sched/run/turn.h"

bool weft__chain_prepare(const weft_sched *sched, struct chain *chain) {
    weft__chain_divide(chain);
    // With fewer chunks than workers, members that could overlap would leave workers idle.
    return chain->job.count >= max_size(sched->worker_count, 2);
}

uint64_t weft__chain_cost(const struct chain *chain) {
    uint64_t cost = 0;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        const struct system *const system = chain_system(chain, i);
        if (system->state.cost_ns != UNKNOWN_COST) {
            cost += system->state.cost_ns;
        } else if (system->outcome == WEFT_NOT_TICKED || system->admitted) {
            return UNKNOWN_COST;
        }
    }
    return cost;
}

/// Returns whether any member is to run.
static bool admit_members(const weft_sched *sched, struct chain *chain,
                          struct thread_state *thread) {
    bool any = false;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        struct chain_member *const member = &chain->members.at[i];
        struct system *const system = system_of(member->system);
        member->running = admit(sched, system, thread, false);
        member->work_ns = 0;
        if (!member->running) continue;
        weft__turn_begin(&member->ctx, system, thread);
        turn_pass_init(&member->pass, &member->ctx, system);
        member->captured = member->pass.scope.kind != CAPTURED_ROWS;
        chain->job.timed |= system->state.timed && member->captured;
        system->admitted = member->captured;
        any = true;
    }
    return any;
}

static void end_member(const struct chain *chain, struct chain_member *member,
                       uint64_t sampled_ns) {
    struct system *const system = system_of(member->system);
    system->admitted = false;
    if (!member->captured) {
        weft__skip(system, WEFT_SKIPPED_UNCHANGED);
        return;
    }
    const uint64_t start = chain->job.timed ? weft__now_ns() : 0;
    (void)weft__pass_end(&member->pass, NULL);
    system->state.timed = chain->job.timed;
    if (chain->job.timed) {
        const double share = (double)member->work_ns / (double)max_size(sampled_ns, 1);
        system->state.parallel_time.work_ns += (uint64_t)(share * (double)chain->job.work_ns);
        system->state.parallel_time.span_ns += (uint64_t)(share * (double)chain->job.span_ns);
    }
    weft__turn_end(&member->ctx, system, start);
}

void weft__chain_run(const weft_sched *sched, struct chain *chain, struct thread_state *thread) {
    struct job *const job = &chain->job;
    job->timed = sched->report.timed;
    if (!admit_members(sched, chain, thread)) return;
    job->name = chain->name;
    const uint64_t token = zone_begin(thread->profiler, WEFT_ZONE_SYSTEM, job->name, chain->number);
    const uint64_t cost_ns = weft__chain_cost(chain);
    if (thread->spread && cost_ns >= thread->spread_above_ns) {
        thread->spread(thread, job, cost_ns);
    } else {
        weft__job_run(job, thread, 0, job->count);
    }
    uint64_t sampled_ns = 0;
    for (uint32_t i = 0; i < chain->members.count; i++) sampled_ns += chain->members.at[i].work_ns;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        if (chain->members.at[i].running) end_member(chain, &chain->members.at[i], sampled_ns);
    }
    zone_end(thread->profiler, token);
}
