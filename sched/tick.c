// A tick from its beginning to its end, and when it is timed.
#include <math.h>

#include "ecs/base/float_mode.h"
#include "sched/plan/plan.h"
#include "sched/run/dispatch.h"
#include "sched/run/host_segment.h"
#include "sched/run/segment.h"

enum {
    CLOCK_NS = 120,         // What timing one system costs, about.
    TIMING_SHARE = 200,     // Timing may take a 200th of the time.
    LONGEST_UNTIMED = 2048, // At most this many ticks pass untimed.
    WATCH_EVERY = 7,        // With workers, so many untimed ticks apart are checked for growth.
};

/// Runs the segments of the stages up to this one.
static void run_through(weft_sched *sched, int32_t stage) {
    if (sched->workers) weft__workers_expect_work(sched->workers, true);
    while (sched->segment < sched->plan.segments.count) {
        const struct segment *const segment = &sched->plan.segments.at[sched->segment];
        if (stage != INT32_MAX && sched->systems.at[segment->begin]->stage > stage) break;
        weft__segment_open(sched);
        weft__dispatch(sched, segment);
        weft__segment_close(sched);
    }
    if (sched->workers) weft__workers_expect_work(sched->workers, false);
}

static void start_report(weft_sched *sched, bool compiled) {
    weft_tick_report *const report = &sched->report;
    report->tick = sched->state.tick;
    report->batches = sched->plan.valid ? sched->plan.batches : 0;
    report->compiled = compiled;
    report->fell_back = false;
    report->systems_run = report->systems_skipped = report->systems_failed = 0;
    report->commands_applied = report->commands_dropped = report->calls_refused =
        report->commands_in_phases = 0;
    report->timed = sched->plan.valid && (sched->time_all || compiled || !sched->untimed_ticks--);
    if (report->timed)
        report->work_ns = report->serial_ns = report->commands_ns = report->critical_path_ns = 0;
    sched->fallback_reason[0] = '\0';
}

static bool is_clocked(const weft_sched *sched) {
    return sched->report.timed || sched->follows_timed ||
           (sched->workers && sched->untimed_ticks % WATCH_EVERY == 0);
}

static weft_status observe(weft_sched *sched, const char *call) {
    const weft_status status = check_between_ticks(sched, call);
    if (status) return status;
    if (!sched->observed) (void)sched->observer.before_tick(sched, sched->observer.user);
    sched->observed = false;
    return WEFT_OK;
}

static weft_status begin(weft_sched *sched, double dt, const char *call) {
    if (!sched) return check_between_ticks(sched, call);
    weft_world *const world = sched->world;
    weft_status status = UNLIKELY(sched->observer.before_tick) ? observe(sched, call) : WEFT_OK;
    if (!status) status = weft__world_acquire(world, call);
    if (status) return status;
    bool compiled = false;
    status = isfinite(dt)
                 ? weft__compile(sched, &compiled)
                 : weft__fail(world, WEFT_ERR_INVALID, "%s got a dt that is not finite", call);
    start_report(sched, compiled);
    sched->report.status = status;
    if (status) {
        sched->report.timed = false;
        sched->untimed_ticks = 0;
        weft__world_release(world);
        return status;
    }
    atomic_store_explicit(&sched->phase, PHASE_WORKING, memory_order_relaxed);
    tick_begin(world, &sched->state, dt);
    sched->float_mode = get_float_mode();
    if (sched->workers) weft__workers_set_float_mode(sched->workers, sched->float_mode);
    sched->segment = sched->skipped = sched->failed = 0;
    sched->may_have_failed = false;
    sched->applied_before = world_stats(world)->commands_applied;
    sched->dropped_before = world_stats(world)->commands_dropped;
    if (is_clocked(sched)) sched->started_ns = weft__now_ns();
    return WEFT_OK;
}

static uint32_t ticks_to_repay(uint64_t timing_ns, uint64_t wall_ns) {
    return (uint32_t)min_size(timing_ns * TIMING_SHARE / (wall_ns + 1), LONGEST_UNTIMED);
}

static void finish_timing(weft_sched *sched) {
    weft_tick_report *const report = &sched->report;
    const uint64_t wall_ns = weft__now_ns() - sched->started_ns;
    const bool follows_timed = sched->follows_timed;
    sched->follows_timed = report->timed;
    if (!report->timed) {
        // With many tiny systems, timing them was most of that tick, as this one shows.
        if (follows_timed && wall_ns < report->wall_ns / 2)
            sched->untimed_ticks = ticks_to_repay(report->wall_ns - wall_ns, wall_ns);
        // Work that has grown may now be worth spreading.
        if (wall_ns > report->wall_ns * 2 + SPREAD_ABOVE_NS / 2) sched->untimed_ticks = 0;
        return;
    }
    report->wall_ns = wall_ns;
    report->work_ns += report->commands_ns;
    report->serial_ns += report->commands_ns;
    report->critical_path_ns += report->commands_ns;
    const uint64_t timing_ns = (sched->systems.count + (uint64_t)2) * CLOCK_NS;
    // A new plan's first tick is cold, so it says little about the next.
    sched->untimed_ticks = report->compiled ? 0 : ticks_to_repay(timing_ns, wall_ns);
}

static weft_status first_failure(const weft_sched *sched) {
    for (uint32_t rank = 0; sched->may_have_failed && rank < sched->systems.count; rank++) {
        if (sched->systems.at[rank]->state.status) return sched->systems.at[rank]->state.status;
    }
    return WEFT_OK;
}

static weft_status end(weft_sched *sched) {
    weft_world *const world = sched->world;
    weft_tick_report *const report = &sched->report;
    run_through(sched, INT32_MAX);

    report->systems_skipped = sched->skipped;
    report->systems_failed = sched->failed;
    report->calls_refused = tick_refusals(world);
    report->systems_run = sched->systems.count - sched->skipped;
    report->commands_applied = world_stats(world)->commands_applied - sched->applied_before;
    report->commands_dropped = world_stats(world)->commands_dropped - sched->dropped_before;
    const uint64_t start = report->timed ? weft__now_ns() : 0;
    const weft_status other = weft__tick_end(world, &sched->state, sched->worker_count + 1);
    const uint64_t end_ns = report->timed ? weft__now_ns() - start : 0;
    report->work_ns += end_ns;
    report->serial_ns += end_ns;
    report->critical_path_ns += end_ns;
    const weft_status failure = first_failure(sched);
    const weft_status status = report->status = failure ? failure : other;
    if (is_clocked(sched)) finish_timing(sched);
    atomic_store_explicit(&sched->phase, PHASE_IDLE, memory_order_relaxed);
    weft__world_release(world);
    if (UNLIKELY(sched->observer.after_tick))
        sched->observer.after_tick(sched, sched->observer.user);
    return status;
}

weft_status weft_sched_tick(weft_sched *sched, double dt) {
    weft_status status = begin(sched, dt, __func__);
    if (status) return status;
    const weft_profiler *const profiler = sched->worker->thread.profiler;
    const uint64_t token = zone_begin(profiler, WEFT_ZONE_TICK, "tick", sched->state.tick);
    run_through(sched, INT32_MAX);
    zone_end(profiler, token);
    return end(sched);
}

weft_status weft_sched_begin(weft_sched *sched, double dt) {
    const weft_status status = begin(sched, dt, __func__);
    if (!status) atomic_store(&sched->phase, PHASE_BETWEEN);
    return status;
}

/// Goes on with a tick, maybe on another thread than began it, through a stage or to its end.
static weft_status resume(weft_sched *sched, int32_t stage, bool ends, const char *call) {
    bool handed = false;
    weft_status status = weft__tick_enter(sched, &handed, call);
    if (status) return status;

    const uint64_t own_mode = swap_float_mode(sched->float_mode);
    if (handed) status = weft__host_segment_finish(sched, call);
    if (!status && ends) {
        status = end(sched);
    } else if (!status) {
        run_through(sched, stage);
        atomic_store(&sched->phase, PHASE_BETWEEN);
    }
    swap_float_mode(own_mode);
    return status;
}

weft_status weft_sched_run_stage(weft_sched *sched, int32_t stage) {
    return resume(sched, stage, false, __func__);
}

weft_status weft_sched_end(weft_sched *sched) {
    return resume(sched, INT32_MAX, true, __func__);
}
