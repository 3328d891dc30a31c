// The parts of a turn that are not on every system's path.
#include "sched/run/turn.h"

#include "ecs/call/hooks.h"
#include "ecs/call/system_state.h"

void weft__skip(struct system *system, weft_outcome outcome) {
    system->outcome = outcome;
    system->actor.elapsed += system->actor.troupe->dt;
    if (system->actor.timed) system->work_ns = system->serial_ns = system->span_ns = 0;
}

static bool follows_failure(const struct system *system) {
    for (uint32_t i = 0; i < system->predecessors.count; i++) {
        const weft_outcome outcome = system->predecessors.at[i]->outcome;
        if (outcome == WEFT_FAILED || outcome == WEFT_SKIPPED_AFTER_FAILURE) return true;
    }
    return false;
}

static weft_outcome ask(struct system *system, struct lane *lane) {
    if (system->asked) {
        system->asked = false;
        return WEFT_RAN;
    }
    weft_ctx ctx;
    ctx_init(&ctx, system->sched->world, &system->actor, lane, system->actor.user,
             (system->actor.mode & CTX_WHOLE) | CTX_GATE);
    const bool yes = system->should_run(&ctx);
    if (UNLIKELY(ctx.status)) {
        weft__keep_output(system, &ctx);
        return WEFT_FAILED;
    }
    return yes ? WEFT_RAN : WEFT_SKIPPED_SHOULD_RUN;
}

static weft_outcome check_schedule(struct system *system, struct lane *lane) {
    if (!system->enabled) return WEFT_SKIPPED_DISABLED;
    if (follows_failure(system)) return WEFT_SKIPPED_AFTER_FAILURE;
    if (system->every > 1 && system->actor.troupe->tick % system->every != system->offset)
        return WEFT_SKIPPED_RATE;
    return system->should_run ? ask(system, lane) : WEFT_RAN;
}

static weft_outcome check_input(struct system *system, struct lane *lane, weft_outcome outcome,
                                bool latch) {
    struct actor *const actor = &system->actor;
    weft_world *const world = system->sched->world;
    if (outcome != WEFT_RAN && !system->drop_skipped_events) return outcome;
    bool awake = !system->reactive;
    if (actor->cursor_count && !weft__actor_poll(world, actor, &awake) && outcome != WEFT_FAILED) {
        weft_ctx ctx;
        turn_ctx_init(&ctx, world, system, lane);
        weft__violate(&ctx, WEFT_ERR_NO_MEMORY,
                      "lost events, since there was no memory to queue them");
        weft__keep_output(system, &ctx);
        return WEFT_FAILED;
    }
    if (outcome == WEFT_RAN && actor->query && actor->query->changed_count)
        awake |= !latch || weft__latch(actor->query);
    if (outcome == WEFT_RAN && !awake) outcome = WEFT_SKIPPED_UNCHANGED;
    if (actor->cursor_count && (outcome == WEFT_RAN || system->drop_skipped_events)) {
        system->events_lost = weft__actor_consume(actor);
    }
    return outcome;
}

bool weft__pass_gates(struct system *system, struct lane *lane, bool latch) {
    weft_outcome outcome = check_schedule(system, lane);
    if (system->reactive || system->actor.cursor_count)
        outcome = check_input(system, lane, outcome, latch);
    if (outcome != WEFT_RAN) weft__skip(system, outcome);
    if (outcome == WEFT_SKIPPED_SHOULD_RUN && !system->alone && !system->chain &&
        system->every <= 1 && !system->predecessors.count && !system->drop_skipped_events &&
        !has_hooks(system)) {
        system->actor.quick = QUICK_SKIP;
        system->actor.quick_call.should_run = system->should_run;
    }
    return outcome == WEFT_RAN;
}

void weft__keep_output(struct system *system, weft_ctx *ctx) {
    system->runs = weft__ctx_finish(ctx);
    system->actor.quick = QUICK_NEVER;
    system->actor.status = ctx->status;
    if (ctx->status) system->outcome = WEFT_FAILED;
    share_flag(&system->sched->has_output);
}

void weft__own_world(struct system *system) {
    weft_world *const world = system->sched->world;
    atomic_store(&world->gate, weft__thread_id());
    world->quiet = system->actor.ignore_own_changes ? system->actor.query : NULL;
    world->culprit = system->actor.name;
}

void weft__disown_world(weft_ctx *ctx) {
    weft_world *const world = ctx->world;
    (void)weft__conclude_slowly(world, WEFT_OK);
    world->quiet = NULL;
    world->culprit = NULL;
    atomic_store(&world->gate, GATE_SHUT);
}

void weft__keep_time(struct system *system, uint64_t wall_ns) {
    const struct meter meter = system->actor.meter;
    system->serial_ns = wall_ns > meter.wall_ns ? wall_ns - meter.wall_ns : 0;
    system->actor.cost_ns = system->work_ns = system->serial_ns + meter.work_ns;
    system->span_ns = system->serial_ns + meter.span_ns;
    system->actor.meter = (struct meter){0};
    system->actor.timed = false;
}

void weft__perform_in_full(struct system *system, struct lane *lane) {
    const uint64_t token = zone_begin(lane->profiler, WEFT_ZONE_SYSTEM, system->actor.name, 0);
    const uint64_t start = system->actor.timed ? weft__now_ns() : 0;
    weft_ctx ctx;
    turn_ctx_init(&ctx, system->sched->world, system, lane);
    if (system->alone) weft__own_world(system);
    make_calls(&ctx, system);
    if (system->alone) weft__disown_world(&ctx);
    end_turn(system, &ctx);
    if (system->actor.timed) weft__keep_time(system, weft__now_ns() - start);
    zone_end(lane->profiler, token);
}
