// The short way through a tiny system's turn. It serves a callback system whose last turn left
// nothing to reset, for as long as its turns stay that way, and leaves what the full turn would.
#include "sched/turn.h"

enum { LOOKAHEAD = 8 };

/// With thousands of systems, their memory is most of their cost.
ALWAYS_INLINE void look_ahead(struct system *const *systems) {
    __builtin_prefetch(systems[LOOKAHEAD]);
    __builtin_prefetch(&systems[LOOKAHEAD]->run);
    __builtin_prefetch(systems[LOOKAHEAD / 2]->actor.grants.at);
}

uint32_t weft__run_quickly(weft_sched *sched, struct system *const *systems, uint32_t begin,
                           uint32_t end) {
    weft_ctx ctx;
    ctx_init(&ctx, sched->world, NULL, &sched->seat->lane, NULL, 0);
    struct system *const *at = systems + begin, *const *const last = systems + end;
    struct system *const *const last_far = end - begin > 32 * LOOKAHEAD ? last - LOOKAHEAD : at;
    for (; at < last; at++) {
        struct system *const system = *at;
        if (at < last_far) look_ahead(at);
        ctx.actor = &system->actor;
        ctx.user = system->actor.user;
        if (LIKELY(system->quick == QUICK_RUN)) {
            ctx.mode = CTX_RUNNING;
            system->run(&ctx);
            system->actor.elapsed = 0;
            if (LIKELY(!ctx.output && !(ctx.status | ctx.passes))) continue;
            end_turn(system, &ctx);
            return (uint32_t)(at + 1 - systems);
        }
        if (system->quick != QUICK_SKIP) break;
        ctx.mode = CTX_GATE;
        if (UNLIKELY(system->should_run(&ctx))) {
            system->asked = true;
            if (!ctx.status) break;
        }
        system->actor.elapsed += sched->troupe.dt;
        if (UNLIKELY(ctx.status)) {
            system->asked = false;
            weft__keep_output(system, &ctx);
            return (uint32_t)(at + 1 - systems);
        }
        sched->skipped++;
    }
    return (uint32_t)(at - systems);
}
