// The short way through a tiny system's turn. It serves a callback system whose last turn left
// nothing to reset, for as long as its turns stay that way, and leaves what the full turn would.
#include "sched/run/turn.h"

enum { LOOKAHEAD = 12 };

/// Where a streak of quick turns is.
struct streak {
    struct system *const *at, *const *last;
};

/// With thousands of systems, their memory is most of their cost.
ALWAYS_INLINE void look_ahead(const struct streak *streak) {
    __builtin_prefetch(streak->at[LOOKAHEAD]);
}

/// Takes turns while they are QUICK_RUN. Returns false if one left something in the ctx.
ALWAYS_INLINE bool run_each(struct streak *streak, bool far, weft_ctx *ctx) {
    ctx->mode = CTX_RUNNING;
    do {
        struct system *const system = *streak->at;
        if (UNLIKELY(system->actor.quick != QUICK_RUN)) break;
        if (far) look_ahead(streak);
        ctx->actor = &system->actor;
        ctx->head.user = system->actor.user;
        ctx->head.permits = permits_for(&system->actor, CTX_RUNNING);
        system->actor.quick_call.run(ctx);
        system->actor.elapsed = 0;
        streak->at++;
        if (UNLIKELY((uintptr_t)ctx->output | ctx->status | ctx->passes)) {
            end_turn(system, ctx);
            return false;
        }
    } while (streak->at < streak->last);
    return true;
}

/// Takes turns while they are QUICK_SKIP. Returns false if a gate said yes or failed.
ALWAYS_INLINE bool skip_each(struct streak *streak, bool far, weft_ctx *ctx, weft_sched *sched) {
    struct system *const *const first = streak->at;
    const double dt = sched->troupe.dt;
    ctx->mode = CTX_GATE;
    ctx->head.permits = permits_for(ctx->actor, CTX_GATE);
    bool yes = false;
    do {
        struct system *const system = *streak->at;
        if (UNLIKELY(system->actor.quick != QUICK_SKIP)) break;
        if (far) look_ahead(streak);
        ctx->actor = &system->actor;
        ctx->head.user = system->actor.user;
        yes = system->actor.quick_call.should_run(ctx);
        if (UNLIKELY(yes | ctx->status)) break;
        system->actor.elapsed += dt;
    } while (++streak->at < streak->last);
    sched->skipped += (uint32_t)(streak->at - first);
    if (UNLIKELY(ctx->status)) {
        struct system *const system = *streak->at++;
        system->actor.elapsed += dt;
        weft__keep_output(system, ctx);
        return false;
    }
    if (yes) (*streak->at)->asked = true;
    return !yes;
}

/// Returns whether it reached the streak's end with nothing left in the ctx.
ALWAYS_INLINE bool take_turns(struct streak *streak, bool far, weft_ctx *ctx, weft_sched *sched) {
    bool more = true;
    while (more && streak->at < streak->last) {
        const enum quick quick = (*streak->at)->actor.quick;
        more = quick == QUICK_RUN ? run_each(streak, far, ctx)
                                  : quick == QUICK_SKIP && skip_each(streak, far, ctx, sched);
    }
    return more;
}

uint32_t weft__run_quickly(weft_sched *sched, struct system *const *systems, uint32_t begin,
                           uint32_t end) {
    weft_ctx ctx;
    ctx_init(&ctx, sched->world, &systems[begin]->actor, &sched->seat->lane, NULL, 0);
    const uint32_t far_end = end - begin > 32 * LOOKAHEAD ? end - LOOKAHEAD : begin;
    struct streak streak = {systems + begin, systems + far_end};
    if (take_turns(&streak, true, &ctx, sched)) {
        streak.last = systems + end;
        (void)take_turns(&streak, false, &ctx, sched);
    }
    return (uint32_t)(streak.at - systems);
}
