// A scheduler and its list of systems, between ticks.
#include "sched/core/spread.h"
#include "sched/core/system.h"
#include "sched/plan/chain.h"
#include "sched/plan/order.h"
#include "sched/plan/plan.h"
#include "sched/run/host_segment.h"

static weft_status rank_silently(struct sched_state *state) {
    return weft__order((weft_sched *)state, true);
}

static weft_status check_desc(const weft_world *world, const weft_sched_desc *desc) {
    const weft_executor *const executor = &desc->executor;
    if (executor->workers > WEFT_MAX_WORKERS) {
        return weft__fail(world, WEFT_ERR_LIMIT, "the executor has %u workers; the limit is %d",
                          executor->workers, WEFT_MAX_WORKERS);
    }
    if ((executor->workers > 1 && !executor->submit) || (executor->submit && !executor->workers)) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "an executor needs both its submit function and its number of workers");
    }
    if (!executor->wait != !executor->signal || !desc->profiler.begin != !desc->profiler.end) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "an executor's wait and signal, and a profiler's begin and end, "
                          "come in pairs; give both or neither");
    }
    return desc->name && *desc->name ? weft__check_name(world, desc->name, "scheduler") : WEFT_OK;
}

static bool make_workers(weft_sched *sched, const weft_sched_desc *desc) {
    struct thread_state *const thread = &sched->only_worker.thread;
    thread->bump = world_bump(sched->world);
    thread->profiler = desc->profiler.begin ? &sched->profiler : NULL;
    sched->worker = &sched->only_worker;
    if (sched->worker_count == 1) return true;
    thread->spread = weft__workers_spread;
    thread->spread_above_ns = desc->always_spread ? 0 : SPREAD_ABOVE_NS;
    sched->workers = weft__workers_create(&desc->executor, thread);
    if (sched->workers) sched->worker = weft__workers_first(sched->workers);
    return sched->workers;
}

static void release(weft_sched *sched) {
    const weft_allocator *const memory = memory_of(sched);
    if (sched->workers) weft__workers_release(sched->workers);
    weft__host_segment_free(sched);
    weft__table_free(memory, &sched->names);
    weft__table_free(memory, &sched->handles);
    VEC_FREE(memory, sched->systems);
    weft__sched_detach(sched->world, &sched->state);
    DELETE(memory, sched, 1);
}

weft_sched *weft_sched_create_sized(weft_world *world, const weft_sched_desc *given,
                                    size_t desc_size) {
    const char *const call = "weft_sched_create";
    weft_sched_desc desc;
    if (weft__check_idle(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call) ||
        check_desc(world, &desc)) {
        return NULL;
    }
    weft_sched *const sched = NEW(world_memory(world), weft_sched, 1);
    if (sched) {
        sched->world = world;
        const bool attached = weft__sched_attach(world, &sched->state, desc.name);
        sched->state.rank = rank_silently;
        sched->identity = weft__sched_identity(world, &sched->state) << 32;
        sched->worker_count = desc.linear || !desc.executor.workers ? 1 : desc.executor.workers;
        sched->linear = desc.linear;
        sched->tuning.workers = sched->worker_count;
        sched->tuning.least_steps = desc.linear          ? UINT32_MAX
                                    : desc.always_spread ? 1
                                                         : LEAST_PHASED_STEPS;
        sched->no_chains = desc.no_chains;
        sched->always_spread = desc.always_spread;
        sched->time_all = desc.time_all;
        sched->profiler = desc.profiler;
        sched->report = (weft_tick_report){.workers = sched->worker_count,
                                           .fallback_reason = sched->fallback_reason};
        if (attached && make_workers(sched, &desc)) return sched;
        release(sched);
    }
    weft__no_memory(world, "make a scheduler");
    return NULL;
}

static void stop_system(struct system *system) {
    weft__system_stop(system->sched->world, &system->state, system->on_shutdown);
}

void weft_sched_destroy(weft_sched *sched) {
    if (sched && atomic_load(&sched->held)) {
        weft__fail(sched->world, WEFT_ERR_BUSY,
                   "weft_sched_destroy got a scheduler that is held, as by a room; remove the "
                   "room, and destroy the scheduler in or after its on_removed");
        return;
    }
    if (!sched || check_between_ticks(sched, __func__)) return;
    (void)weft_sched_set_observer(sched, NULL);
    if (sched->state.unranked) rank_silently(&sched->state);
    for (uint32_t rank = 0; rank < sched->systems.count; rank++)
        stop_system(sched->systems.at[rank]);
    weft__plan_free(sched);
    while (sched->state.systems.count) {
        weft__system_destroy(system_of(sched->state.systems.at[--sched->state.systems.count]));
    }
    release(sched);
}

static void invalidate_plan(weft_sched *sched) {
    weft__free_chains(sched);
    sched->plan.ordered = sched->plan.valid = false;
    sched->state.unranked = true;
}

static void add_system(weft_sched *sched, struct system *system) {
    system->serial = ++sched->serial;
    system->report.system.id = sched->identity | system->serial;
    system->state.rank = sched->systems.count;
    sched->systems.at[sched->systems.count++] = system;
    sched->state.systems.at[sched->state.systems.count++] = &system->state;
    weft__table_insert(&sched->names, system->state.name_hash, &system->state);
    weft__table_insert(&sched->handles, mix64(system->report.system.id), system);
    invalidate_plan(sched);
}

static void remove_system(weft_sched *sched, struct system *system) {
    stop_system(system);
    invalidate_plan(sched);
    weft__table_erase(&sched->names, system->state.name_hash, &system->state);
    weft__table_erase(&sched->handles, mix64(system->report.system.id), system);
    VEC_ERASE(sched->systems, system);
    VEC_ERASE(sched->state.systems, &system->state);
    weft__system_destroy(system);
}

weft_system weft_sched_add_sized(weft_sched *sched, const weft_system_desc *given,
                                 size_t desc_size) {
    const char *const call = "weft_sched_add";
    weft_system_desc desc;
    if (check_between_ticks(sched, call) ||
        weft__read_desc(sched->world, &desc, sizeof desc, given, desc_size, call)) {
        return (weft_system){0};
    }
    const weft_allocator *const memory = memory_of(sched);
    if (!VEC_ROOM(memory, sched->systems) || !VEC_ROOM(memory, sched->state.systems) ||
        !weft__table_reserve(memory, &sched->names) ||
        !weft__table_reserve(memory, &sched->handles)) {
        weft__no_memory(sched->world, "add a system");
        return (weft_system){0};
    }
    struct system *const system = weft__system_create(sched, &desc);
    if (!system) return (weft_system){0};
    add_system(sched, system);
    if (!weft__system_start(sched->world, &system->state, desc.on_init))
        return system->report.system;
    system->on_shutdown = NULL;
    remove_system(sched, system);
    return (weft_system){0};
}

static weft_status look_up(const weft_sched *sched, weft_system handle, struct system **system,
                           const char *call) {
    uint32_t probe = 0;
    *system = table_next(&sched->handles, mix64(handle.id), &probe);
    if (*system) return WEFT_OK;
    const bool ours = (handle.id & ~(uint64_t)UINT32_MAX) == sched->identity;
    const weft_status status = !handle.id ? WEFT_ERR_INVALID
                               : ours     ? WEFT_ERR_STALE
                                          : WEFT_ERR_FOREIGN;
    weft__fail(sched->world, status, "%s got %s; use a handle that weft_sched_add() returned", call,
               !handle.id ? "a null system"
               : ours     ? "a system that was removed"
                          : "a system of another scheduler");
    return status;
}

weft_status weft_sched_remove(weft_sched *sched, weft_system handle) {
    struct system *system;
    weft_status status = check_between_ticks(sched, __func__);
    if (!status) status = look_up(sched, handle, &system, __func__);
    if (!status) remove_system(sched, system);
    return status;
}

weft_system weft_sched_find(const weft_sched *sched, const char *name) {
    const struct system *const system = sched && name ? system_named(sched, name) : NULL;
    return system ? system->report.system : (weft_system){0};
}

weft_status weft_sched_set_enabled(weft_sched *sched, weft_system handle, bool enabled) {
    struct system *system;
    weft_status status = check_between_ticks(sched, __func__);
    if (!status) status = look_up(sched, handle, &system, __func__);
    if (status) return status;
    system->enabled = enabled;
    refresh_conditions(system);
    return WEFT_OK;
}

static bool has_same_functions(const struct system *system, const weft_system_desc *desc) {
    const weft_query *const query = system->state.query;
    return !system->on_shutdown == !desc->on_shutdown &&
           !system->state.on_restore == !desc->on_restore && !system->each == !desc->each &&
           !system->run == !desc->run && !system->should_run == !desc->should_run &&
           system->reduce.size == desc->reduce.size && !system->reduce.fold == !desc->reduce.fold &&
           !system->reduce.finish == !desc->reduce.finish &&
           !(query && query->on_enter) == !desc->on_enter &&
           !(query && query->on_exit) == !desc->on_exit;
}

/// Whether the descriptor gives no query, or the system's own.
static bool has_same_query(const struct system *system, const weft_system_desc *desc) {
    const weft_query *const query = system->state.query;
    bool has_terms = false, same_terms = true, has_changed = false, same_changed = true;
    for (uint32_t i = 0; i < WEFT_MAX_TERMS; i++) {
        const weft_term term =
            i < system->report.query_count ? system->report.query[i] : (weft_term){0};
        has_terms |= desc->query[i].kind != 0;
        same_terms &= desc->query[i].kind == term.kind && desc->query[i].id == term.id &&
                      desc->query[i].reserved == term.reserved;
        const uint64_t id = desc->changed[i].id;
        has_changed |= id != 0;
        same_changed &= query && i < query->changed_count
                            ? is_handle(system->sched->world, KIND_COMPONENT, id) &&
                                  handle_index(id) == query->changed[i]
                            : !id;
    }
    return (!has_terms || same_terms) && (!has_changed || same_changed);
}

weft_status weft_sched_reload_sized(weft_sched *sched, const weft_system_desc *given,
                                    size_t desc_size) {
    const char *const call = "weft_sched_reload";
    weft_system_desc desc;
    weft_status status = check_between_ticks(sched, call);
    if (!status) status = weft__read_desc(sched->world, &desc, sizeof desc, given, desc_size, call);
    if (!status) status = weft__check_name(sched->world, desc.name, "system");
    if (status) return status;
    struct system *const system = system_named(sched, desc.name);
    if (!system)
        return weft__fail(sched->world, WEFT_ERR_UNKNOWN,
                          "there is no system \"%s\" to reload; add it", desc.name);
    if (system->state.sync) {
        return weft__fail(sched->world, WEFT_ERR_INVALID,
                          "\"%s\" is a sync, which cannot be reloaded", desc.name);
    }
    if (!has_same_functions(system, &desc)) {
        return weft__fail(sched->world, WEFT_ERR_INVALID,
                          "system \"%s\" cannot gain or lose a function by "
                          "reloading; remove it and add it again",
                          desc.name);
    }
    if (!has_same_query(system, &desc)) {
        return weft__fail(sched->world, WEFT_ERR_INVALID,
                          "system \"%s\" cannot get another .query or .changed by reloading; "
                          "remove it and add it again",
                          desc.name);
    }
    weft__system_bind(system, &desc);
    return WEFT_OK;
}

const weft_query *weft_sched_query(const weft_sched *sched, weft_system handle) {
    struct system *system;
    return !sched || look_up(sched, handle, &system, __func__) ? NULL : system->state.query;
}

uint64_t weft_sched_next_tick(const weft_sched *sched) {
    return sched ? sched->state.tick : 0;
}

weft_world *weft_sched_world(const weft_sched *sched) {
    return sched ? sched->world : NULL;
}

const weft_tick_report *weft_sched_last_tick(const weft_sched *sched) {
    return sched ? &sched->report : NULL;
}

size_t weft_sched_count(const weft_sched *sched) {
    return sched ? sched->systems.count : 0;
}

const weft_system_report *weft_sched_system_at(weft_sched *sched, size_t index) {
    if (!sched || check_entry(sched->world, __func__) || index >= sched->systems.count) return NULL;
    return weft__report_of(sched->systems.at[index]);
}
