// A system's descriptor, put together again from what the scheduler keeps.
#include <weft/plan.h>

#include "sched/core/state.h"

static void describe_query(const weft_query *query, weft_system_desc *desc) {
    desc->on_enter = query->on_enter;
    desc->on_exit = query->on_exit;
    desc->defer_hooks = query->exits != NULL;
    for (uint32_t i = 0; i < query->changed_count; i++)
        desc->changed[i] = weft_component_at(query->world, query->changed[i]);
}

static void describe(const struct system *system, weft_system_desc *desc) {
    const struct system_state *const state = &system->state;
    const weft_system_report *const report = &system->report;
    *desc = (weft_system_desc){.name = state->name,
                               .stage = system->stage,
                               .each = system->each,
                               .run = system->run,
                               .user = state->user,
                               .parallel = system->parallel,
                               .grain = state->grain,
                               .ordinals = system->ordinals,
                               .reduce = system->reduce,
                               .exclusive = system->alone && !report->query_count,
                               .flush = system->flush,
                               .pinned = system->pinned,
                               .hosted = system->hosted,
                               .disabled = !system->enabled,
                               .every = system->every,
                               .offset = system->offset,
                               .should_run = system->should_run,
                               .ignore_own_changes = state->ignore_own_changes,
                               .drop_skipped_events = system->drop_skipped_events,
                               .locals_size = state->locals_size,
                               .on_shutdown = system->on_shutdown,
                               .on_restore = state->on_restore};
    for (uint32_t i = 0; i < system->after.count; i++) desc->after[i] = system->after.at[i];
    for (uint32_t i = 0; i < system->before.count; i++) desc->before[i] = system->before.at[i];
    memcpy(desc->query, report->query, report->query_count * sizeof *desc->query);
    memcpy(desc->access, report->access, report->access_count * sizeof *desc->access);
    if (state->locals_type) {
        const weft_component_desc *const locals = &state->locals_type->type.desc;
        // A list that fills the array has no end.
        if (!locals->fields[WEFT_MAX_FIELDS - 1].name) desc->locals_fields = locals->fields;
        desc->details = locals->details;
    }
    if (state->query) describe_query(state->query, desc);
}

weft_status weft_sched_get_system_desc_sized(const weft_sched *sched, size_t index,
                                             weft_system_desc *desc, size_t desc_size) {
    const char *const call = "weft_sched_get_system_desc";
    if (!sched) return check_between_ticks(sched, call);
    weft_status status = check_entry(sched->world, call);
    if (!status) status = weft__check_given(sched->world, desc, "place for its result", call);
    if (status) return status;
    if (index >= sched->systems.count) return WEFT_ERR_UNKNOWN;
    weft_system_desc known;
    describe(sched->systems.at[index], &known);
    memset(desc, 0, desc_size);
    memcpy(desc, &known, min_size(desc_size, sizeof known));
    return WEFT_OK;
}
