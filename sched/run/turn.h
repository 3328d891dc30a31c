// One system's turn in a tick: its conditions, its calls, and what it leaves. Every way of running
// a plan goes through these.
#ifndef WEFT_SCHED_RUN_TURN_H
#define WEFT_SCHED_RUN_TURN_H

#include "sched/core/state.h"

/// A quick turn resets no counts, and a hook's commands add to them outside the turn.
static inline bool has_hooks(const struct system *system) {
    const weft_query *const query = system->state.query;
    return system->state.on_restore || (query && query->watching & WATCH_HOOKS);
}

/// With `capture` false, `.changed` is left for the caller to test, chunk by chunk.
bool weft__check_conditions(struct system *system, struct thread_state *thread, bool capture);

/// Starts the turn, and returns whether the system is to run.
ALWAYS_INLINE bool admit(const weft_sched *sched, struct system *system,
                         struct thread_state *thread, bool capture) {
    struct system_state *const state = &system->state;
    system->quick = QUICK_NEVER;
    state->status = WEFT_OK;
    state->commands_dropped = system->rows = system->events_lost = 0;
    state->timed = sched->report.timed || system->needs_timing || state->cost_ns == UNKNOWN_COST;
    return LIKELY(!system->conditional) || weft__check_conditions(system, thread, capture);
}

void weft__skip(struct system *system, weft_outcome outcome);

ALWAYS_INLINE void turn_ctx_init(weft_ctx *ctx, weft_world *world, struct system *system,
                                 struct thread_state *thread) {
    ctx_init(ctx, world, &system->state, thread, system->state.user, system->state.mode);
}

/// Starts the pass of a query system.
ALWAYS_INLINE void turn_pass_init(struct pass *pass, weft_ctx *ctx, const struct system *system) {
    pass_init(pass, ctx, system->state.query, system->each, system->parallel);
    if (system->parallel) pass->mode |= CTX_OWN_ROWS;
    if (system->reduce.size) weft__pass_reduce(pass, &system->reduce);
    pass->ordinals = system->ordinals;
}

/// Makes an admitted system's calls, whatever its kind.
ALWAYS_INLINE void make_calls(weft_ctx *ctx, const struct system *system) {
    if (system->each) {
        struct pass pass;
        turn_pass_init(&pass, ctx, system);
        (void)weft__pass_run(&pass, NULL);
    } else if (system->run) {
        system->run(ctx);
    }
}

void weft__keep_output(struct system *system, weft_ctx *ctx);

ALWAYS_INLINE void note_ran(struct system *system, weft_ctx *ctx) {
    system->outcome = WEFT_RAN;
    system->rows = ctx->rows;
    system->state.elapsed = 0;
    system->quick = QUICK_NEVER;
    if (UNLIKELY(ctx->output || ctx->status)) weft__keep_output(system, ctx);
}

/// Bracket the calls of an admitted system, on one thread if it is an exclusive phase. If the turn
/// is timed, what it did outside parallel work counts from `start_ns`.
void weft__turn_begin(weft_ctx *ctx, struct system *system, struct thread_state *thread);
void weft__turn_end(weft_ctx *ctx, struct system *system, uint64_t start_ns);

void weft__perform_in_full(struct system *system, struct thread_state *thread);

/// Runs an admitted system. The inline part is the turn that is not timed, traced or exclusive.
ALWAYS_INLINE void perform(const weft_sched *sched, struct system *system,
                           struct thread_state *thread) {
    if (UNLIKELY(system->state.timed || system->alone || thread->profiler)) {
        weft__perform_in_full(system, thread);
        return;
    }
    weft_ctx ctx;
    turn_ctx_init(&ctx, sched->world, system, thread);
    make_calls(&ctx, system);
    note_ran(system, &ctx);
    const bool idle = !ctx.output && !ctx.status && !ctx.passes && !ctx.found_room;
    if (idle && system->run && !system->conditional && !has_hooks(system) &&
        system->state.cost_ns < SPREAD_ABOVE_NS) {
        system->quick = QUICK_RUN;
        system->quick_call.run = system->run;
    }
}

/// Takes a system's whole turn, or the rest of it if it has been admitted.
static inline void run_system(const weft_sched *sched, struct system *system,
                              struct thread_state *thread) {
    if (system->admitted || admit(sched, system, thread, true)) perform(sched, system, thread);
    system->admitted = false;
}

#endif
