// The short way through a tiny system's turn. It serves a callback system whose last turn left
// nothing to reset, for as long as its turns stay that way, and leaves what the full turn would.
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
        if (UNLIKELY((uintptr_t)ctx->output | ctx->status | ctx->passes)) {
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

/// Returns whether it reached the range's end with nothing left in the ctx.
ALWAYS_INLINE bool take_turns(struct turn_range *turns, bool far, weft_ctx *ctx,
                              weft_sched *sched) {
    bool more = true;
    while (more && turns->at < turns->last) {
        const enum quick quick = (*turns->at)->quick;
        more = quick == QUICK_RUN ? run_each(turns, far, ctx)
                                  : quick == QUICK_SKIP && skip_each(turns, far, ctx, sched);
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
