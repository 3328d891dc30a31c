// The critical path is the one that this tick took: from the system that ended last, back through
// whichever of each one's predecessors ended last.
#include "runtime/inspect/drawing/traced_tick.h"

#include <stdlib.h>
#include <string.h>

/// A system's zone begins or ends. A parallel one counts double, as it alone ends a serial part.
struct crossing {
    uint64_t ns;
    int change;
};

struct survey {
    struct traced_tick *traced;
    bool found;
    size_t system_zones;
    struct crossing *crossings;
    size_t crossing_count;
    uint32_t thread;     // Of the last outermost zone,
    uint64_t busy_until; // and its end.
};

size_t weft__system_of_zone(const struct plan_copy *plan, const weft_zone *zone) {
    size_t chain = plan->system_count;
    for (size_t i = 0; i < plan->system_count; i++) {
        const struct planned_system *const system = &plan->systems[i];
        const size_t length = strlen(system->name);
        if (strncmp(zone->name, system->name, length) != 0) continue;
        if (!zone->name[length]) return i;
        // A chain's zone starts with its first member's name.
        if (system->chain && i < chain && strncmp(zone->name + length, " + ", 3) == 0) chain = i;
    }
    return chain;
}

static void find_tick(const weft_trace_zone *zone, void *user) {
    struct survey *const survey = user;
    struct traced_tick *const traced = survey->traced;
    traced->threads = zone->thread + 1;
    survey->system_zones += zone->zone.kind == WEFT_ZONE_SYSTEM;
    if (zone->zone.kind != WEFT_ZONE_TICK) return;
    // A trace that filled up has lost the end of its last tick.
    if (!survey->found || !weft_trace_dropped(traced->trace)) traced->zone = *zone;
    survey->found = true;
}

static void extend(struct interval *time, const weft_trace_zone *zone) {
    if (!time->end_ns || zone->begin_ns < time->begin_ns) time->begin_ns = zone->begin_ns;
    if (zone->end_ns > time->end_ns) time->end_ns = zone->end_ns;
}

static void note_zone(const weft_trace_zone *zone, void *user) {
    struct survey *const survey = user;
    const struct plan_copy *const plan = survey->traced->plan;
    if (zone->zone.kind != WEFT_ZONE_SYSTEM || !is_during(survey->traced, zone)) return;
    const size_t first = weft__system_of_zone(plan, &zone->zone);
    bool parallel = false;
    if (first < plan->system_count) {
        const struct planned_system *const system = &plan->systems[first];
        const bool is_chain = strcmp(system->name, zone->zone.name) != 0;
        parallel = system->parallel;
        extend(&survey->traced->systems[first].time, zone);
        for (size_t i = first + 1; is_chain && i < plan->system_count; i++) {
            if (plan->systems[i].chain == system->chain)
                extend(&survey->traced->systems[i].time, zone);
        }
    }
    const bool nested = zone->thread == survey->thread && zone->begin_ns < survey->busy_until;
    if ((nested && !parallel) || survey->crossing_count == 2 * survey->system_zones) return;
    survey->crossings[survey->crossing_count++] = (struct crossing){zone->begin_ns, 1 + parallel};
    survey->crossings[survey->crossing_count++] = (struct crossing){zone->end_ns, -1 - parallel};
    if (nested) return;
    survey->thread = zone->thread;
    survey->busy_until = zone->end_ns;
}

static int by_time(const void *left, const void *right) {
    const struct crossing *const a = left, *const b = right;
    return a->ns != b->ns ? (a->ns > b->ns) - (a->ns < b->ns) : b->change - a->change;
}

static void find_serial_part(const struct survey *survey) {
    struct traced_tick *const traced = survey->traced;
    qsort(survey->crossings, survey->crossing_count, sizeof *survey->crossings, by_time);
    uint64_t since = traced->zone.begin_ns;
    int busy = 0;
    for (size_t i = 0; i < survey->crossing_count; i++) {
        const struct crossing crossing = survey->crossings[i];
        const bool was_serial = busy < 2;
        busy += crossing.change;
        if (!was_serial) since = crossing.ns;
        if (was_serial && busy >= 2 && crossing.ns > since)
            traced->serial[traced->serial_count++] = (struct interval){since, crossing.ns};
    }
    if (traced->zone.end_ns > since)
        traced->serial[traced->serial_count++] = (struct interval){since, traced->zone.end_ns};
}

/// When a system let its successors go, and which predecessor it waited for last.
struct release {
    uint64_t ns;
    size_t after;
};

static bool find_critical_path(const struct traced_tick *traced) {
    const struct plan_copy *const plan = traced->plan;
    const size_t none = plan->system_count;
    struct release *const releases = calloc(none + 1, sizeof *releases);
    if (!releases) return false;
    size_t last = none;
    for (size_t i = 0, edge = 0; i < plan->system_count; i++) {
        size_t after = none;
        for (; edge < plan->edge_count && plan->edges[edge].to == i; edge++) {
            const size_t from = plan->edges[edge].from;
            if (releases[from].ns >= releases[after].ns) after = from;
        }
        // A system that was skipped passes on its predecessor's time.
        const uint64_t end_ns = traced->systems[i].time.end_ns;
        releases[i] = (struct release){end_ns ? end_ns : releases[after].ns, after};
        if (releases[i].ns >= releases[last].ns) last = i;
    }
    for (; last != none; last = releases[last].after)
        traced->systems[last].critical = traced->systems[last].time.end_ns != 0;
    free(releases);
    return true;
}

bool weft__traced_tick(struct traced_tick *traced, const weft_trace *trace,
                       const struct plan_copy *plan) {
    *traced = (struct traced_tick){.trace = trace, .plan = plan};
    struct survey survey = {.traced = traced};
    weft_trace_each(trace, find_tick, &survey);
    if (!survey.found) return false;
    traced->systems = calloc(plan->system_count + 1, sizeof *traced->systems);
    traced->serial = calloc(survey.system_zones + 1, sizeof *traced->serial);
    survey.crossings = calloc(2 * survey.system_zones + 1, sizeof *survey.crossings);
    const bool made = traced->systems && traced->serial && survey.crossings;
    if (made) {
        weft_trace_each(trace, note_zone, &survey);
        find_serial_part(&survey);
    }
    free(survey.crossings);
    return made && find_critical_path(traced);
}

void weft__traced_tick_free(struct traced_tick *traced) {
    free(traced->systems);
    free(traced->serial);
}
