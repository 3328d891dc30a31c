// Draws one tick: for each thread, a strip of systems over a strip of their views.
#include "perf/html_charts.h"

#include <inttypes.h>
#include <math.h>

enum {
    WIDTH = 1100,
    LEFT = 70,
    RIGHT = 1080,
    TOP = 24,
    LANE = 48,
    SYSTEM_HEIGHT = 20,
    VIEW_HEIGHT = 16
};
enum { MAX_VIEWS = 20000, CHARACTER_WIDTH = 7 };

#define COMMANDS_COLOUR "#1c2430"
#define SLEEP_COLOUR "#e3e7ee"
#define WAIT_COLOUR "#aab3c2"
#define STEAL_COLOUR "#d1493f"

typedef struct timeline {
    FILE *page;
    weft_sched *sched;
    weft_trace_zone tick;
    bool found, first_only;
    uint32_t threads;
    size_t views;
} timeline;

static void survey(const weft_trace_zone *zone, void *user) {
    timeline *const line = user;
    line->threads = zone->thread + 1;
    if (zone->zone.kind != WEFT_ZONE_TICK || (line->found && line->first_only)) return;
    line->tick = *zone;
    line->found = true;
}

static double place(const timeline *line, double ns) {
    const double share =
        (ns - (double)line->tick.begin_ns) / (double)(line->tick.end_ns - line->tick.begin_ns + 1);
    return LEFT + fmin(fmax(share, 0), 1) * (RIGHT - LEFT);
}

// A chain's zone starts with its first member's name.
static bool is_named_for(const char *zone, const weft_system_report *system) {
    const size_t length = strlen(system->name);
    return strncmp(zone, system->name, length) == 0 &&
           (!zone[length] || (system->chain && strncmp(zone + length, " + ", 3) == 0));
}

static const char *colour_of(const timeline *line, const weft_zone *zone) {
    if (zone->kind == WEFT_ZONE_COMMANDS) return COMMANDS_COLOUR;
    if (zone->kind == WEFT_ZONE_SLEEP) return SLEEP_COLOUR;
    if (zone->kind == WEFT_ZONE_WAIT) return WAIT_COLOUR;
    if (zone->kind == WEFT_ZONE_STEAL) return STEAL_COLOUR;
    size_t index = 0;
    const weft_system_report *system;
    while ((system = weft_sched_system_at(line->sched, index)) && !is_named_for(zone->name, system))
        index++;
    return html_colour(index);
}

static void draw_zone(const weft_trace_zone *zone, void *user) {
    timeline *const line = user;
    const weft_zone_kind kind = zone->zone.kind;
    if (kind == WEFT_ZONE_TICK || kind == WEFT_ZONE_JOB) return;
    if (zone->end_ns < line->tick.begin_ns || zone->begin_ns > line->tick.end_ns) return;
    if (kind == WEFT_ZONE_VIEW && ++line->views > MAX_VIEWS) return;
    const double x = place(line, (double)zone->begin_ns);
    const double width =
        fmax(place(line, (double)zone->end_ns) - x, kind == WEFT_ZONE_STEAL ? 1.5 : 0.05);
    const bool mark = kind == WEFT_ZONE_STEAL || kind == WEFT_ZONE_WAIT;
    const unsigned y = TOP + zone->thread * LANE +
                       (mark                     ? 1
                        : kind == WEFT_ZONE_VIEW ? 7 + SYSTEM_HEIGHT
                                                 : 6);
    fprintf(line->page, "<rect x='%.2f' y='%u' width='%.2f' height='%d' fill='%s'%s><title>", x, y,
            width,
            mark                     ? 4
            : kind == WEFT_ZONE_VIEW ? VIEW_HEIGHT
                                     : SYSTEM_HEIGHT,
            colour_of(line, &zone->zone), kind == WEFT_ZONE_SYSTEM ? " fill-opacity='.55'" : "");
    html_text(line->page, zone->zone.name);
    fprintf(line->page, ": %.1f &#181;s", (double)(zone->end_ns - zone->begin_ns) / 1e3);
    if (kind == WEFT_ZONE_VIEW) fprintf(line->page, ", %" PRIu64 " rows", zone->zone.detail);
    fputs("</title></rect>\n", line->page);
    if (kind != WEFT_ZONE_SYSTEM || width < 5 * CHARACTER_WIDTH) return;
    fprintf(line->page, "<text x='%.1f' y='%u' pointer-events='none'>", x + 3, y + 14);
    html_clipped(line->page, zone->zone.name, (size_t)(width / CHARACTER_WIDTH));
    fputs("</text>\n", line->page);
}

static void draw_axes(const timeline *line, unsigned height) {
    const double span = (double)(line->tick.end_ns - line->tick.begin_ns + 1);
    const double decade = pow(10, floor(log10(span / 2)));
    const double step = decade * (span / decade > 10 ? 2 : span / decade > 5 ? 1 : 0.5);
    for (unsigned i = 0; i * step <= span; i++) {
        const double x = place(line, (double)line->tick.begin_ns + i * step);
        fprintf(line->page,
                "<path class='grid' d='M%.1f %dV%u'/><text class='mid dim' x='%.1f' y='14'>%g "
                "%s</text>\n",
                x, TOP - 4, height, x, i * step / (span < 1e6 ? 1e3 : 1e6),
                span < 1e6 ? "&#181;s" : "ms");
    }
    for (unsigned thread = 0; thread < line->threads; thread++) {
        fprintf(line->page, "<text class='dim' y='%u'>thread %u</text>\n", TOP + thread * LANE + 30,
                thread);
    }
}

static void draw_key(FILE *page, const char *colour, const char *name) {
    fprintf(page, "<span class='key'><i style='background:%s'></i>", colour);
    html_clipped(page, name, 40);
    fputs("</span> ", page);
}

void html_timeline(FILE *page, weft_sched *sched, const weft_trace *trace) {
    // A trace that filled up has lost the end of its last tick.
    timeline line = {.page = page, .sched = sched, .first_only = weft_trace_dropped(trace) > 0};
    weft_trace_each(trace, survey, &line);
    if (!line.found) return;
    char heading[64];
    snprintf(heading, sizeof heading, "Timeline of tick %" PRIu64, line.tick.zone.detail);
    html_section(page, heading,
                 "For each thread, its systems above and their views below. In a chain "
                 "the views of several systems alternate. Point at a bar for its time.");
    const unsigned height = TOP + line.threads * LANE;
    fprintf(page, "<svg role='img' aria-label='A tick' viewBox='0 0 %d %u'>\n", WIDTH, height);
    draw_axes(&line, height);
    weft_trace_each(trace, draw_zone, &line);
    fputs("</svg>\n<p>", page);
    for (size_t i = 0; i < weft_sched_count(sched); i++) {
        draw_key(page, html_colour(i), weft_sched_system_at(sched, i)->name);
    }
    draw_key(page, COMMANDS_COLOUR, "(commands)");
    draw_key(page, SLEEP_COLOUR, "(asleep)");
    draw_key(page, WAIT_COLOUR, "(a fiber waits)");
    draw_key(page, STEAL_COLOUR, "(a steal)");
    fputs("</p>\n", page);
    if (line.views > MAX_VIEWS) {
        fprintf(page, "<p>Only %d of %zu views are drawn; --trace has them all.</p>\n", MAX_VIEWS,
                line.views);
    }
}
