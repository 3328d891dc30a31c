// Opening and closing a segment. Between segments the ticking thread owns the world, and all that
// systems left behind takes effect there, in plan order.
#include "sched/run/segment.h"

#include <stdio.h>

#include "sched/plan/edges.h"
#include "sched/plan/plan.h"

static void note_fallback(weft_sched *sched, const struct system *system, const weft_query *query) {
    char archetype[200] = "[]", cause[120] = "the host";
    for (uint32_t i = query->matches.count; i--;) {
        const struct archetype *const candidate = query->matches.at[i]->archetype;
        if (candidate->born > sched->plan.epoch)
            weft__archetype_describe(sched->world, candidate, archetype, sizeof archetype);
    }
    if (sched->segment) {
        const struct segment *const previous = &sched->plan.segments.at[sched->segment - 1];
        const struct system *const last = sched->systems.at[previous->end - 1];
        if (last->alone) {
            (void)snprintf(cause, sizeof cause, "system \"%.*s\"%s",
                           weft__text_prefix(last->state.name, 60), last->state.name,
                           previous->applies ? " or the commands after it" : "");
        } else {
            (void)snprintf(cause, sizeof cause, "the commands or hooks of stage %d", last->stage);
        }
    }
    (void)snprintf(sched->fallback_reason, sizeof sched->fallback_reason,
                   "%s made archetype %s, which system \"%.*s\" matches", cause, archetype,
                   weft__text_prefix(system->state.name, 100), system->state.name);
    sched->report.fell_back = true;
}

void weft__segment_open(weft_sched *sched) {
    weft_world *const world = sched->world;
    sort_archetypes(world);
    WEFT_ASSERT(sched->plan.valid && sched->segment < sched->plan.segments.count);
    if (UNLIKELY(sched->plan.checked_epoch != world_epoch(world)) && !sched->report.fell_back) {
        const weft_query *query;
        const struct system *const system = weft__plan_outdated_by(sched, &query);
        if (system) note_fallback(sched, system, query);
    }
    const struct segment *const segment = &sched->plan.segments.at[sched->segment];
    segment_begin(world, &sched->state, segment->begin, segment->end);
}

static void collect_outputs(weft_sched *sched, const struct segment *segment) {
    for (uint32_t rank = segment->begin; rank < segment->end; rank++) {
        struct system *const system = sched->systems.at[rank];
        if (!system->output.commands.first && !system->output.messages.first &&
            !system->state.status)
            continue;
        weft__output_report(sched->world, system->output, &system->state, system->state.status,
                            &sched->commands);
        system->output = (struct call_result){0};
        sched->failed += system->outcome == WEFT_FAILED;
    }
    sched->has_output = false;
    sched->may_have_failed = true;
}

/// Its sources have been tallied, since they come before all that wait for it.
static uint64_t join_end_ns(const weft_sched *sched, struct join *join) {
    if (!join->earliest_end_ns) {
        for (uint32_t i = 0; i < join->source_count; i++)
            join->earliest_end_ns =
                max_size(join->earliest_end_ns, source_of(sched, join, i)->earliest_end_ns);
    }
    return join->earliest_end_ns;
}

/// Adds a timed segment to the report, and decides how it runs from now on.
static void tally_time(weft_sched *sched, struct segment *segment) {
    uint64_t work = 0, path = 0;
    for (uint32_t index = segment->first_join; index < segment->end_join; index++)
        sched->plan.joins.at[index].earliest_end_ns = 0;
    for (uint32_t rank = segment->begin; rank < segment->end; rank++) {
        struct system *const system = sched->systems.at[rank];
        uint64_t start = is_serial(sched) ? path : 0;
        for (uint32_t i = 0; i < system->edge_count; i++) {
            start = max_size(start,
                             sched->systems.at[sched->plan.edges.at[system->first_edge + i].from]
                                 ->earliest_end_ns);
        }
        for (uint32_t n = 0; n < system->wait_count; n++)
            start = max_size(start, join_end_ns(sched, join_of(sched, system, n)));
        system->earliest_end_ns = start + system->conditions_ns + system->span_ns;
        path = max_size(path, system->earliest_end_ns);
        work += system->conditions_ns + system->work_ns;
        sched->report.serial_ns += system->conditions_ns + system->serial_ns;
        system->report.work_ns = system->work_ns ? system->conditions_ns + system->work_ns : 0;
        system->conditions_ns = 0;
    }
    sched->report.work_ns += work;
    sched->report.critical_path_ns += path;
    segment->spread = work >= SPREAD_ABOVE_NS + (uint64_t)(segment->end - segment->begin) * NODE_NS;
}

static void take_effect(weft_sched *sched, const struct segment *segment,
                        struct parallel_time *time) {
    weft_world *const world = sched->world;
    if (sched->has_output) collect_outputs(sched, segment);
    weft__merge_ahead(world, &sched->worker->thread);
    weft__segment_settle(world);
    if (!segment->applies || !sched->commands.first) return;
    const weft_profiler *const profiler = sched->worker->thread.profiler;
    const uint64_t token = zone_begin(profiler, WEFT_ZONE_COMMANDS, "commands", 0);
    weft__apply_commands(world, sched->commands, &sched->worker->thread, &sched->tuning,
                         sched->report.timed ? time : NULL);
    sched->commands = (struct output_list){0};
    zone_end(profiler, token);
}

void weft__segment_close(weft_sched *sched) {
    weft_world *const world = sched->world;
    struct segment *const segment = &sched->plan.segments.at[sched->segment++];
    const bool toggled = segment_end(world);
    if (sched->report.timed) tally_time(sched, segment);
    if (!sched->has_output && !toggled && !sched->commands.first) return;
    const uint64_t start = sched->report.timed ? weft__now_ns() : 0;
    struct parallel_time time = {0};
    const uint64_t in_phases = sched->tuning.commands_in_phases;
    take_effect(sched, segment, &time);
    sched->report.commands_in_phases += sched->tuning.commands_in_phases - in_phases;
    if (!sched->report.timed) return;
    sched->report.commands_ns += weft__now_ns() - start - time.wall_ns;
    sched->report.work_ns += time.work_ns;
    sched->report.critical_path_ns += time.span_ns;
}

weft_status weft__tick_enter(weft_sched *sched, bool *handed, const char *call) {
    if (!sched) return check_between_ticks(sched, call);
    weft_world *const world = sched->world;
    enum phase phase = atomic_load(&sched->phase);
    if (phase == PHASE_IDLE) {
        return weft__fail(world, WEFT_ERR_ORDER,
                          "%s was called outside a tick; call weft_sched_begin() first", call);
    }
    if (phase == PHASE_WORKING ||
        !atomic_compare_exchange_strong(&sched->phase, &phase, PHASE_WORKING)) {
        return weft__fail(world, WEFT_ERR_BUSY,
                          "%s was called while the tick is running; wait for the "
                          "call before it to return",
                          call);
    }
    *handed = phase == PHASE_HANDED;
    if (*handed) return WEFT_OK;
    const weft_status status = weft__tick_resume(world, call);
    if (status) atomic_store(&sched->phase, phase);
    return status;
}
