// The parts of a turn that are not on every system's path.
#include "sched/run/turn.h"

void weft__skip(struct system *system, weft_outcome outcome) {
    system->outcome = outcome;
    if (outcome != WEFT_FAILED) __atomic_fetch_add(&system->sched->skipped, 1, __ATOMIC_RELAXED);
    system->state.elapsed += system->state.sched->dt;
    if (!system->sched->report.timed) return;
    system->work_ns = system->serial_ns = system->span_ns = 0;
    system->needs_timing = true;
}

static bool follows_failure(const struct system *system) {
    for (uint32_t i = 0; i < system->predecessors.count; i++) {
        const struct system *const before = system->predecessors.at[i];
        // A sync that fails has still done all that it could.
        if (before->outcome == WEFT_FAILED ? !before->state.sync
                                           : before->outcome == WEFT_SKIPPED_AFTER_FAILURE)
            return true;
    }
    return false;
}

static weft_outcome ask(struct system *system, struct thread_state *thread) {
    if (system->asked) {
        system->asked = false;
        return WEFT_RAN;
    }
    weft_ctx ctx;
    ctx_init(&ctx, system->sched->world, &system->state, thread, system->state.user,
             (system->state.mode & CTX_WHOLE) | CTX_SHOULD_RUN);
    const bool yes = system->should_run(&ctx);
    if (UNLIKELY(ctx.status)) {
        weft__keep_output(system, &ctx);
        return WEFT_FAILED;
    }
    return yes ? WEFT_RAN : WEFT_SKIPPED_SHOULD_RUN;
}

static weft_outcome check_schedule(struct system *system, struct thread_state *thread) {
    if (!system->enabled) return WEFT_SKIPPED_DISABLED;
    if (follows_failure(system)) return WEFT_SKIPPED_AFTER_FAILURE;
    if (system->every > 1 && system->state.sched->tick % system->every != system->offset)
        return WEFT_SKIPPED_RATE;
    return system->should_run ? ask(system, thread) : WEFT_RAN;
}

static weft_outcome check_input(struct system *system, struct thread_state *thread,
                                weft_outcome outcome, bool capture) {
    struct system_state *const state = &system->state;
    weft_world *const world = system->sched->world;
    if (outcome != WEFT_RAN && !system->drop_skipped_events) return outcome;
    bool awake = !system->reactive;
    if (state->cursor_count) weft__merge_ahead_for(world, state, thread);
    if (state->cursor_count && !weft__cursors_poll(world, state, &awake) &&
        outcome != WEFT_FAILED) {
        weft_ctx ctx;
        turn_ctx_init(&ctx, world, system, thread);
        weft__violate(&ctx, WEFT_ERR_NO_MEMORY,
                      "lost events, since there was no memory to queue them");
        weft__keep_output(system, &ctx);
        return WEFT_FAILED;
    }
    if (outcome == WEFT_RAN && state->query && state->query->changed_count)
        awake |= !capture || weft__capture_changes(state->query);
    if (outcome == WEFT_RAN && !awake) outcome = WEFT_SKIPPED_UNCHANGED;
    if (state->cursor_count && (outcome == WEFT_RAN || system->drop_skipped_events)) {
        system->events_lost = weft__cursors_consume(state);
    }
    return outcome;
}

bool weft__check_conditions(struct system *system, struct thread_state *thread, bool capture) {
    const bool timed = system->sched->report.timed &&
                       (system->should_run || system->reactive || system->state.cursor_count);
    const uint64_t start = timed ? weft__now_ns() : 0;
    weft_outcome outcome = check_schedule(system, thread);
    if (system->reactive || system->state.cursor_count)
        outcome = check_input(system, thread, outcome, capture);
    if (timed) system->conditions_ns = weft__now_ns() - start;
    if (outcome != WEFT_RAN) weft__skip(system, outcome);
    if (outcome == WEFT_SKIPPED_SHOULD_RUN && !system->alone && !system->chain &&
        system->every <= 1 && !system->predecessors.count && !system->drop_skipped_events &&
        !has_hooks(system)) {
        system->quick = QUICK_SKIP;
        system->quick_call.should_run = system->should_run;
    }
    return outcome == WEFT_RAN;
}

void weft__keep_output(struct system *system, weft_ctx *ctx) {
    system->output = weft__ctx_finish(ctx);
    system->quick = QUICK_NEVER;
    system->state.status = ctx->status;
    if (ctx->status) system->outcome = WEFT_FAILED;
    share_flag(&system->sched->has_output);
}

/// Keeps a timed turn's figures. `wall_ns` includes the time of its parallel work.
static void keep_time(struct system *system, uint64_t wall_ns) {
    const struct parallel_time parallel_time = system->state.parallel_time;
    system->serial_ns = wall_ns > parallel_time.wall_ns ? wall_ns - parallel_time.wall_ns : 0;
    system->state.cost_ns = system->work_ns = system->serial_ns + parallel_time.work_ns;
    system->span_ns = system->serial_ns + parallel_time.span_ns;
    system->state.parallel_time = (struct parallel_time){0};
    system->report.work_ns = system->work_ns;
    system->state.timed = system->needs_timing = false;
}

void weft__turn_begin(weft_ctx *ctx, struct system *system, struct thread_state *thread) {
    turn_ctx_init(ctx, system->sched->world, system, thread);
    if (system->alone) weft__exclusive_begin(ctx->world, &system->state);
}

void weft__turn_end(weft_ctx *ctx, struct system *system, uint64_t start_ns) {
    if (system->alone) weft__exclusive_end(ctx->world);
    note_ran(system, ctx);
    if (system->state.timed) keep_time(system, weft__now_ns() - start_ns);
}

void weft__perform_in_full(struct system *system, struct thread_state *thread) {
    const uint64_t token = zone_begin(thread->profiler, WEFT_ZONE_SYSTEM, system->state.name, 0);
    const uint64_t start = system->state.timed ? weft__now_ns() : 0;
    weft_ctx ctx;
    weft__turn_begin(&ctx, system, thread);
    make_calls(&ctx, system);
    weft__turn_end(&ctx, system, start);
    zone_end(thread->profiler, token);
}
