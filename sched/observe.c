// A scheduler's observer, and the exchange of its profiler.
#include "sched/core/state.h"

weft_status weft_sched_set_observer(weft_sched *sched, const weft_observer *observer) {
    const weft_observer known = observer ? *observer : (weft_observer){0};
    const weft_status status = check_between_ticks(sched, __func__);
    if (status) return status;
    if (observer && !(known.before_tick && known.after_tick && known.on_end))
        return weft__fail(sched->world, WEFT_ERR_INVALID, "an observer needs all its functions");
    const weft_observer old = sched->observer;
    if (observer && old.on_end) {
        return weft__fail(sched->world, WEFT_ERR_DUPLICATE,
                          "the scheduler has an observer already; take that one off first");
    }
    sched->observer = known;
    sched->observed = false;
    if (old.on_end) old.on_end(sched, old.user);
    return WEFT_OK;
}

bool weft_sched_observe(weft_sched *sched) {
    if ((sched && !sched->observer.before_tick) || check_between_ticks(sched, __func__))
        return false;
    sched->observed = true;
    return sched->observer.before_tick(sched, sched->observer.user);
}

weft_status weft_sched_swap_profiler(weft_sched *sched, weft_profiler *profiler) {
    const weft_status status = check_between_ticks(sched, __func__);
    if (status) return status;
    if (!profiler || !profiler->begin != !profiler->end) {
        return weft__fail(sched->world, WEFT_ERR_INVALID,
                          "%s needs a profiler with both of its hooks, or neither", __func__);
    }
    const weft_profiler old = sched->profiler;
    sched->profiler = *profiler;
    *profiler = old;
    const weft_profiler *const hooks = sched->profiler.begin ? &sched->profiler : NULL;
    sched->only_worker.thread.profiler = hooks;
    if (sched->workers) weft__workers_set_profiler(sched->workers, hooks);
    if (!hooks) return WEFT_OK;
    sched->untimed_ticks = 0;
    // Chains get their names when a plan is compiled with a profiler.
    if (sched->plan.chains.count && !sched->plan.chains.at[0]->name) sched->plan.valid = false;
    return WEFT_OK;
}
