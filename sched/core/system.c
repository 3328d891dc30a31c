// From a descriptor to a system, and its end. What a descriptor's defaults mean is settled here.
#include "sched/core/system.h"

static uint32_t count_terms(const weft_term *terms, uint32_t capacity) {
    while (capacity && !terms[capacity - 1].kind) capacity--;
    return capacity;
}

static bool has_changed_list(const weft_system_desc *desc) {
    for (uint32_t i = 0; i < WEFT_MAX_TERMS; i++) {
        if (desc->changed[i].id) return true;
    }
    return false;
}

static const char *fault_of(const weft_system_desc *desc) {
    const bool has_query = count_terms(desc->query, WEFT_MAX_TERMS);
    if (desc->each && desc->run) return "has both .each and .run; keep one";
    if (!desc->each && !desc->run && !desc->hosted)
        return "has neither .each nor .run; give it one";
    if (desc->exclusive && has_query)
        return "is exclusive, so it cannot have a .query; use a standalone query";
    if (desc->each && desc->hosted)
        return "is hosted, so it cannot have .each; use .run, or no function";
    if (desc->each && !has_query) return "has .each but no .query; give it one, or use .run";
    if (!has_query && has_changed_list(desc)) return "has .changed but no .query; give it one";
    if (!has_query && (desc->on_enter || desc->on_exit))
        return "has membership hooks but no .query; give it one";
    if (desc->defer_hooks && !desc->on_enter && !desc->on_exit)
        return "has .defer_hooks but no membership hooks; give it one";
    if (!desc->each && (desc->parallel || desc->ordinals || desc->reduce.size)) {
        return "has .parallel, .ordinals or .reduce but no .each; set them in its passes instead";
    }
    if (desc->parallel && desc->pinned) return "is both parallel and pinned; keep one";
    if (!is_reduce_valid(&desc->reduce) || (desc->reduce.size && !desc->reduce.finish)) {
        return "has a .reduce that lacks its size, fold or finish; give all three";
    }
    if (desc->offset && desc->offset >= desc->every)
        return "has an .offset that is not below its .every";
    return NULL;
}

static weft_status check_desc(const weft_sched *sched, const weft_system_desc *desc) {
    const weft_world *const world = sched->world;
    const weft_status status = weft__check_name(world, desc->name, "system");
    if (status) return status;
    if (system_named(sched, desc->name)) {
        return weft__fail(world, WEFT_ERR_DUPLICATE,
                          "the scheduler already has a system named \"%s\"; rename one",
                          desc->name);
    }
    if (sched->systems.count == WEFT_MAX_SYSTEMS || desc->locals_size > WEFT_MAX_RESOURCE_SIZE) {
        return weft__fail(world, WEFT_ERR_LIMIT,
                          "system \"%s\" is past the limit of %d systems, or of %u bytes of locals",
                          desc->name, WEFT_MAX_SYSTEMS, WEFT_MAX_RESOURCE_SIZE);
    }
    const char *const fault = fault_of(desc);
    return fault ? weft__fail(world, WEFT_ERR_INVALID, "system \"%s\" %s", desc->name, fault)
                 : WEFT_OK;
}

static bool copy_lists(struct system *system, const weft_system_desc *desc) {
    const weft_allocator *const memory = memory_of(system->sched);
    for (uint32_t i = 0; i < WEFT_MAX_ORDERS; i++) {
        if (desc->after[i] &&
            !(VEC_ROOM(memory, system->after) && (system->after.at[system->after.count++] =
                                                      weft__copy_string(memory, desc->after[i]))))
            return false;
        if (desc->before[i] &&
            !(VEC_ROOM(memory, system->before) && (system->before.at[system->before.count++] =
                                                       weft__copy_string(memory, desc->before[i]))))
            return false;
    }
    weft_system_report *const report = &system->report;
    report->query_count = count_terms(desc->query, WEFT_MAX_TERMS);
    report->access_count = count_terms(desc->access, WEFT_MAX_ACCESS);
    if (!VEC_RESERVE(memory, system->terms, report->query_count + report->access_count + 1))
        return false;
    report->query = memcpy(system->terms.at, desc->query, report->query_count * sizeof(weft_term));
    report->access = memcpy(system->terms.at + report->query_count, desc->access,
                            report->access_count * sizeof(weft_term));
    system->state.name = weft__copy_string(memory, desc->name);
    if (desc->locals_size)
        system->state.locals = weft__allocate_zeroed(memory, desc->locals_size, CACHE_LINE);
    return system->state.name &&
           weft__dummy_reserve(
               system->sched->world,
               max_size(desc->locals_size, min_size(desc->reduce.size, WEFT_MAX_RESOURCE_SIZE))) &&
           (system->state.locals || !desc->locals_size);
}

static weft_status make_query(struct system *system, const weft_system_desc *desc) {
    weft_query_desc query = {.on_enter = desc->on_enter, .on_exit = desc->on_exit};
    memcpy(query.terms, desc->query, sizeof query.terms);
    memcpy(query.changed, desc->changed, sizeof query.changed);
    const weft_status status = weft__system_watch(system->sched->world, &system->state, &query);
    if (status) return status;
    system->reactive = system->state.query->changed_count;
    return !desc->defer_hooks || weft__defer_hooks(system->state.query)
               ? WEFT_OK
               : weft__no_memory(system->sched->world, "add a system");
}

static weft_status declare(struct system *system, const weft_system_desc *desc) {
    weft_world *const world = system->sched->world;
    struct system_state *const state = &system->state;
    weft_status status = weft__locals_declare(world, state, desc->locals_fields, desc->details);
    if (!status && system->report.query_count) status = make_query(system, desc);
    if (!status) status = weft__access_declare(world, state, desc->access, &system->alone);
    if (!status && desc->parallel)
        status = weft__access_check_parallel(world, state, desc->reduce.finish);
    system->alone |=
        desc->exclusive || (!system->report.query_count && !system->report.access_count);
    state->mode = CTX_RUNNING | (system->alone ? CTX_WHOLE | CTX_OWNER : 0);
    for (uint32_t i = 0; i < state->grants.count; i++)
        system->reactive |= state->grants.at[i].wakes;
    return status;
}

void weft__system_bind(struct system *system, const weft_system_desc *desc) {
    system->each = desc->each;
    system->run = desc->run;
    system->should_run = desc->should_run;
    system->reduce = desc->reduce;
    system->on_shutdown = desc->on_shutdown;
    system->state.on_restore = desc->on_restore;
    system->state.user = desc->user;
    system->state.cost_ns = UNKNOWN_COST;
    system->quick = QUICK_NEVER;
    weft_query *const query = system->state.query;
    if (!query) return;
    query->on_enter = desc->on_enter;
    query->on_exit = desc->on_exit;
    query->user = desc->user;
}

struct system *weft__system_create(weft_sched *sched, const weft_system_desc *desc) {
    if (check_desc(sched, desc)) return NULL;
    struct system *const system = NEW(memory_of(sched), struct system, 1);
    if (!system) {
        weft__no_memory(sched->world, "add a system");
        return NULL;
    }
    *system = (struct system){
        .state = {.grain = desc->grain,
                  .ignore_own_changes = desc->ignore_own_changes,
                  .sched = &sched->state,
                  .name_hash = weft__hash_name(desc->name),
                  .locals_size = desc->locals_size},
        .enabled = !desc->disabled,
        .parallel = desc->parallel,
        .ordinals = desc->ordinals,
        .pinned = desc->pinned,
        .hosted = desc->hosted,
        .flush = desc->flush,
        .drop_skipped_events = desc->drop_skipped_events,
        .every = desc->every,
        .offset = desc->offset,
        .sched = sched,
        .stage = desc->stage,
    };
    if (copy_lists(system, desc) ? declare(system, desc)
                                 : weft__no_memory(sched->world, "add a system")) {
        weft__system_destroy(system);
        return NULL;
    }
    weft__system_bind(system, desc);
    return system;
}

void weft__system_destroy(struct system *system) {
    const weft_allocator *const memory = memory_of(system->sched);
    weft__system_state_free(system->sched->world, &system->state);
    for (uint32_t i = 0; i < system->after.count; i++)
        weft__release_string(memory, system->after.at[i]);
    for (uint32_t i = 0; i < system->before.count; i++)
        weft__release_string(memory, system->before.at[i]);
    VEC_FREE(memory, system->after);
    VEC_FREE(memory, system->before);
    VEC_FREE(memory, system->terms);
    VEC_FREE(memory, system->predecessors);
    weft__release_string(memory, system->state.name);
    DELETE(memory, system, 1);
}

const weft_system_report *weft__report_of(struct system *system) {
    weft_system_report *const report = &system->report;
    report->name = system->state.name;
    report->stage = system->stage;
    report->batch = system->batch;
    report->chain = system->chain ? system->chain->number : 0;
    report->alone = system->alone;
    report->parallel = system->parallel;
    report->pinned = system->pinned;
    report->hosted = system->hosted;
    report->outcome = system->outcome;
    report->status = system->state.status;
    report->rows = system->rows;
    report->commands_dropped = system->state.commands_dropped;
    report->events_lost = system->events_lost;
    return report;
}
