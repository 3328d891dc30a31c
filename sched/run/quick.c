// The short way through a tiny system's turn. It serves a callback system, or a query system with
// one view, whose last turn left nothing to reset, for as long as its turns stay that way. It
// leaves what the full turn would.
#include "sched/run/quick.h"

#include "sched/run/turn.h"

enum { LOOKAHEAD = 12 };

/// Where a sequence of quick turns is.
struct turn_range {
    struct system *const *at, *const *last;
};

/// With thousands of systems, their memory is most of their cost.
ALWAYS_INLINE void look_ahead(const struct turn_range *turns) {
    __builtin_prefetch(turns->at[LOOKAHEAD]);
}

/// Takes turns while they are QUICK_RUN. Returns false if one left something in the ctx.
ALWAYS_INLINE bool run_each(struct turn_range *turns, bool far, weft_ctx *ctx) {
    ctx->mode = CTX_RUNNING;
    do {
        struct system *const system = *turns->at;
        if (UNLIKELY(system->quick != QUICK_RUN)) break;
        if (far) look_ahead(turns);
        ctx->system = &system->state;
        ctx->head.user = system->state.user;
        ctx->head.permits = permits_for(&system->state, CTX_RUNNING);
        system->quick_call.run(ctx);
        system->state.elapsed = 0;
        turns->at++;
        if (UNLIKELY((uintptr_t)ctx->output | ctx->status | ctx->passes | ctx->found_room)) {
            note_ran(system, ctx);
            return false;
        }
    } while (turns->at < turns->last);
    return true;
}

/// Takes turns while they are QUICK_SKIP. Returns false if a `should_run` said yes or failed.
ALWAYS_INLINE bool skip_each(struct turn_range *turns, bool far, weft_ctx *ctx, weft_sched *sched) {
    struct system *const *const first = turns->at;
    const double dt = sched->state.dt;
    ctx->mode = CTX_SHOULD_RUN;
    ctx->head.permits = permits_for(ctx->system, CTX_SHOULD_RUN);
    bool yes = false;
    do {
        struct system *const system = *turns->at;
        if (UNLIKELY(system->quick != QUICK_SKIP)) break;
        if (far) look_ahead(turns);
        ctx->system = &system->state;
        ctx->head.user = system->state.user;
        yes = system->quick_call.should_run(ctx);
        if (UNLIKELY(yes | ctx->status)) break;
        system->state.elapsed += dt;
    } while (++turns->at < turns->last);
    sched->skipped += (uint32_t)(turns->at - first);
    if (UNLIKELY(ctx->status)) {
        struct system *const system = *turns->at++;
        system->state.elapsed += dt;
        weft__keep_output(system, ctx);
        return false;
    }
    if (yes) (*turns->at)->asked = true;
    return !yes;
}

/// Ends a turn whose view left something in its ctx, as the full turn's pass would.
NO_INLINE static void end_view(struct system *system, struct pass *pass) {
    weft_ctx *const ctx = &system->kept_view.ctx;
    pass->ctx->system = &system->state;
    pass->gather.rows = system->rows + ctx->rows;
    end_call(ctx, &pass->gather, 0);
    (void)weft__pass_end(pass, NULL);
    note_ran(system, pass->ctx);
}

/// Takes turns while they are QUICK_EACH. One turn's ctx and one pass serve them all, since a
/// view's call reads nothing of those that differs between such systems. Returns false if one left
/// something in its ctx, or could not use its view.
NO_INLINE static bool visit_each(struct turn_range *turns, weft_sched *sched) {
    struct system *const *at = turns->at, *const *const last = turns->last;
    weft_world *const world = sched->world;
    const uint64_t version = views_version(world);
    weft_ctx turn_ctx;
    struct pass pass;
    turn_ctx_init(&turn_ctx, world, *at, &sched->worker->thread);
    turn_pass_init(&pass, &turn_ctx, *at);
    bool more = true;
    do {
        struct system *const system = *at;
        struct kept_view *const kept = &system->kept_view;
        if (UNLIKELY(system->quick != QUICK_EACH)) break;
        more = renew_view(kept, &pass, &turn_ctx, world, version);
        if (UNLIKELY(!more)) break;
        system->rows = kept->view.end;
        system->quick_call.each(&kept->ctx, &kept->view.rows);
        system->state.elapsed = 0;
        at++;
        if (UNLIKELY((uintptr_t)kept->ctx.output | kept->ctx.status | kept->ctx.passes)) {
            end_view(system, &pass);
            more = false;
            break;
        }
    } while (at < last);
    turns->at = at;
    return more;
}

void weft__keep_view(weft_sched *sched, struct system *system) {
    const struct system_state *const state = &system->state;
    if (system->conditional || system->alone || system->reduce.size || state->grain ||
        system->output.commands.first || system->output.messages.first || state->status ||
        has_hooks(system) || !has_lone_view(state->query))
        return;
    weft_ctx turn_ctx;
    struct pass pass;
    turn_ctx_init(&turn_ctx, sched->world, system, &sched->worker->thread);
    turn_pass_init(&pass, &turn_ctx, system);
    keep_view(&system->kept_view, &pass);
    system->quick = QUICK_EACH;
    system->quick_call.each = system->each;
}

/// Returns whether it reached the range's end with nothing left in the ctx.
ALWAYS_INLINE bool take_turns(struct turn_range *turns, bool far, weft_ctx *ctx,
                              weft_sched *sched) {
    bool more = true;
    while (more && turns->at < turns->last) {
        const enum quick quick = (*turns->at)->quick;
        if (quick == QUICK_EACH) {
            struct turn_range copy = *turns; // So that `turns` can stay in registers.
            more = visit_each(&copy, sched);
            turns->at = copy.at;
        } else {
            more = quick == QUICK_RUN ? run_each(turns, far, ctx)
                                      : quick == QUICK_SKIP && skip_each(turns, far, ctx, sched);
        }
    }
    return more;
}

uint32_t weft__run_quickly(weft_sched *sched, struct system *const *systems, uint32_t begin,
                           uint32_t end) {
    weft_ctx ctx;
    ctx_init(&ctx, sched->world, &systems[begin]->state, &sched->worker->thread, NULL, 0);
    const uint32_t far_end = end - begin > 32 * LOOKAHEAD ? end - LOOKAHEAD : begin;
    struct turn_range turns = {systems + begin, systems + far_end};
    if (take_turns(&turns, true, &ctx, sched)) {
        turns.last = systems + end;
        (void)take_turns(&turns, false, &ctx, sched);
    }
    return (uint32_t)(turns.at - systems);
}
