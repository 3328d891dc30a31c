#include "runtime/inspect/routes/schedule.h"

#include <stdlib.h>

#include "runtime/inspect/ask.h"
#include "runtime/inspect/drawing/markup.h"
#include "runtime/inspect/drawing/plan_svg.h"
#include "runtime/inspect/drawing/timeline_svg.h"
#include "runtime/inspect/text.h"

enum { MAX_DRAWN_SYSTEMS = 1000, MAX_LISTED_SYSTEMS = 5000, MAX_LISTED_EDGES = 10000 };

static const char *outcome_name(weft_outcome outcome) {
    static const char *const names[] = {
        "not ticked",     "ran",       "failed",         "disabled", "not due",
        "should not run", "unchanged", "after a failure"};
    return (size_t)outcome < sizeof names / sizeof *names ? names[outcome] : "skipped";
}

/// Draws the traced tick if there is one, and else the plan.
static json_t *draw(const struct plan_copy *plan, const struct traced_tick *traced) {
    if (plan->system_count > MAX_DRAWN_SYSTEMS || plan->edge_count > MAX_LISTED_EDGES)
        return json_null();
    char *text = NULL;
    size_t size = 0;
    FILE *const page = open_memstream(&text, &size);
    if (!page) return NULL;
    if (traced)
        (void)weft__draw_timeline(page, traced);
    else
        weft__draw_plan(page, plan);
    const bool failed = ferror(page);
    json_t *const json = fclose(page) == 0 && !failed ? json_stringn(text, size) : NULL;
    free(text);
    return json;
}

static json_t *report_json(const weft_tick_report *report) {
    return json_pack("{so si sb so so so so so}", "tick", weft__count_json(report->tick), "workers",
                     (int)report->workers, "fell_back", report->fell_back, "wall_ns",
                     weft__count_json(report->wall_ns), "work_ns",
                     weft__count_json(report->work_ns), "serial_ns",
                     weft__count_json(report->serial_ns), "critical_path_ns",
                     weft__count_json(report->critical_path_ns), "commands",
                     weft__count_json(report->commands_applied));
}

static json_t *system_json(const struct planned_system *system, size_t index) {
    return json_pack("{so ss si si si sb sb sb ss so so}", "name", weft__text_json(system->name),
                     "colour", weft__system_colour(index), "stage", system->stage, "batch",
                     (int)system->batch, "chain", (int)system->chain, "parallel", system->parallel,
                     "exclusive", system->alone, "enabled", system->enabled, "outcome",
                     outcome_name(system->outcome), "rows", weft__count_json(system->rows),
                     "work_ns", weft__count_json(system->work_ns));
}

static const struct sample *sample_of(struct request *request, enum sample_kind kind) {
    const struct sample *const sample = weft__ask_sample(request->subject, kind);
    if (sample && !sample->failed) return sample;
    weft__reject(request, HTTP_UNAVAILABLE,
                 sample ? "the plan does not compile; the program's log says why"
                        : "waiting for the program's next tick");
    return NULL;
}

json_t *weft__plan_route(struct request *request) {
    const struct sample *const sample = sample_of(request, SAMPLE_PLAN);
    if (!sample) return NULL;
    const struct plan_copy *const plan = &sample->plan;
    json_t *const systems = json_array(), *const edges = json_array();
    for (size_t i = 0; i < plan->system_count && i < MAX_LISTED_SYSTEMS; i++)
        weft__add_element(request, systems, system_json(&plan->systems[i], i));
    for (size_t i = 0; i < plan->edge_count && i < MAX_LISTED_EDGES; i++) {
        const struct planned_edge *const edge = &plan->edges[i];
        if (edge->to >= MAX_LISTED_SYSTEMS) break;
        weft__add_element(request, edges,
                          json_pack("{si si so}", "from", (int)edge->from, "to", (int)edge->to,
                                    "reason", weft__text_json(edge->reason)));
    }
    return json_pack("{so so so so so so}", "report", report_json(&sample->report), "system_count",
                     weft__count_json(plan->system_count), "systems", systems, "edge_count",
                     weft__count_json(plan->edge_count), "edges", edges, "svg", draw(plan, NULL));
}

static json_t *interval_json(const struct traced_tick *traced, struct interval time) {
    const uint64_t origin = traced->zone.begin_ns;
    return json_pack("{sI sI}", "begin_ns", (json_int_t)(time.begin_ns - origin), "end_ns",
                     (json_int_t)(time.end_ns - origin));
}

static json_t *timeline_json(struct request *request, const struct sample *sample,
                             const struct traced_tick *traced) {
    json_t *const systems = json_array(), *const serial = json_array();
    for (size_t i = 0; i < sample->plan.system_count; i++) {
        if (!traced->systems[i].time.end_ns) continue;
        json_t *const json = interval_json(traced, traced->systems[i].time);
        weft__set_key(request, json, "name", weft__text_json(sample->plan.systems[i].name));
        weft__set_key(request, json, "critical", json_boolean(traced->systems[i].critical));
        weft__add_element(request, systems, json);
    }
    for (size_t i = 0; i < traced->serial_count; i++)
        weft__add_element(request, serial, interval_json(traced, traced->serial[i]));
    return json_pack("{so sb so so so}", "report", report_json(&sample->report), "cut",
                     weft_trace_dropped(sample->trace) != 0, "systems", systems, "serial", serial,
                     "svg", draw(&sample->plan, traced));
}

json_t *weft__timeline_route(struct request *request) {
    const struct sample *const sample = sample_of(request, SAMPLE_TIMELINE);
    if (!sample) return NULL;
    if (sample->plan.system_count > MAX_DRAWN_SYSTEMS) {
        return weft__reject(request, HTTP_CONFLICT, "a timeline shows at most %d systems",
                            MAX_DRAWN_SYSTEMS);
    }
    struct traced_tick traced;
    json_t *const json = weft__traced_tick(&traced, sample->trace, &sample->plan)
                             ? timeline_json(request, sample, &traced)
                             : weft__reject_no_memory(request);
    weft__traced_tick_free(&traced);
    return json;
}
