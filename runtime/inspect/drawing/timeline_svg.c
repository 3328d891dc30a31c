// Draws one tick: its serial part, its critical path, and for each thread a strip of systems over a
// strip of their views.
#include "runtime/inspect/drawing/timeline_svg.h"

#include <inttypes.h>
#include <math.h>

#include "runtime/inspect/drawing/markup.h"

enum { WIDTH = 1100, LEFT = 80, RIGHT = 1080, SERIAL_Y = 24, PATH_Y = 42, TOP = 60, LANE = 48 };
enum { MARK_HEIGHT = 12, SYSTEM_HEIGHT = 20, VIEW_HEIGHT = 16, CHARACTER_WIDTH = 7 };

struct timeline {
    FILE *page;
    const struct traced_tick *traced;
    size_t views;
};

static double place(const struct timeline *line, double ns) {
    const weft_trace_zone *const tick = &line->traced->zone;
    const double share =
        (ns - (double)tick->begin_ns) / (double)(tick->end_ns - tick->begin_ns + 1);
    return LEFT + fmin(fmax(share, 0), 1) * (RIGHT - LEFT);
}

/// These have no colour of their own, but darken their sync's.
static bool is_in_sync(weft_zone_kind kind) {
    return kind == WEFT_ZONE_SPACE || kind == WEFT_ZONE_MAIL;
}

static const char *colour_of(const struct timeline *line, const weft_zone *zone) {
    if (is_in_sync(zone->kind)) return "#000";
    if (zone->kind == WEFT_ZONE_COMMANDS) return COMMANDS_COLOUR;
    if (zone->kind == WEFT_ZONE_SLEEP) return SLEEP_COLOUR;
    if (zone->kind == WEFT_ZONE_WAIT) return WAIT_COLOUR;
    if (zone->kind == WEFT_ZONE_STEAL) return STEAL_COLOUR;
    return weft__system_colour(weft__system_of_zone(line->traced->plan, zone));
}

static void draw_zone(const weft_trace_zone *zone, void *user) {
    struct timeline *const line = user;
    const weft_zone_kind kind = zone->zone.kind;
    if (kind == WEFT_ZONE_TICK || kind == WEFT_ZONE_JOB) return;
    if (!is_during(line->traced, zone)) return;
    if (kind == WEFT_ZONE_VIEW && ++line->views > MAX_DRAWN_VIEWS) return;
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
            colour_of(line, &zone->zone),
            kind == WEFT_ZONE_SYSTEM     ? " fill-opacity='.55'"
            : is_in_sync(kind)           ? " fill-opacity='.15'"
            : kind == WEFT_ZONE_COMMANDS ? " class='ink'"
                                         : "");
    weft__markup_text(line->page, zone->zone.name, SIZE_MAX);
    fprintf(line->page, ": %.1f &#181;s", (double)(zone->end_ns - zone->begin_ns) / 1e3);
    if (kind == WEFT_ZONE_VIEW) fprintf(line->page, ", %" PRIu64 " rows", zone->zone.detail);
    fputs("</title></rect>\n", line->page);
    if (kind != WEFT_ZONE_SYSTEM || width < 5 * CHARACTER_WIDTH) return;
    fprintf(line->page, "<text x='%.1f' y='%u' pointer-events='none'>", x + 3, y + 14);
    weft__markup_text(line->page, zone->zone.name, (size_t)(width / CHARACTER_WIDTH));
    fputs("</text>\n", line->page);
}

static void draw_axes(const struct timeline *line, unsigned height) {
    const double span = (double)(line->traced->zone.end_ns - line->traced->zone.begin_ns + 1);
    const double decade = pow(10, floor(log10(span / 2)));
    const double step = decade * (span / decade > 10 ? 2 : span / decade > 5 ? 1 : 0.5);
    for (unsigned i = 0; i * step <= span; i++) {
        const double x = place(line, (double)line->traced->zone.begin_ns + i * step);
        fprintf(line->page,
                "<path class='grid' d='M%.1f %dV%u'/><text class='mid dim' x='%.1f' y='14'>%g "
                "%s</text>\n",
                x, SERIAL_Y - 4, height, x, i * step / (span < 1e6 ? 1e3 : 1e6),
                span < 1e6 ? "&#181;s" : "ms");
    }
    for (unsigned thread = 0; thread < line->traced->threads; thread++) {
        fprintf(line->page, "<text class='dim' y='%u'>thread %u</text>\n", TOP + thread * LANE + 30,
                thread);
    }
}

static void draw_mark(const struct timeline *line, struct interval time, int y, const char *colour,
                      const char *name) {
    const double x = place(line, (double)time.begin_ns);
    fprintf(line->page, "<rect x='%.2f' y='%d' width='%.2f' height='%d' fill='%s'><title>", x, y,
            fmax(place(line, (double)time.end_ns) - x, 0.3), MARK_HEIGHT, colour);
    weft__markup_text(line->page, name, SIZE_MAX);
    fprintf(line->page, ": %.1f &#181;s</title></rect>\n",
            (double)(time.end_ns - time.begin_ns) / 1e3);
}

static void draw_marks(const struct timeline *line) {
    const struct traced_tick *const traced = line->traced;
    fprintf(line->page,
            "<text class='dim' y='%d'>serial</text><text class='dim' y='%d'>critical path</text>\n",
            SERIAL_Y + 10, PATH_Y + 10);
    for (size_t i = 0; i < traced->serial_count; i++)
        draw_mark(line, traced->serial[i], SERIAL_Y, SERIAL_COLOUR, "serial");
    for (size_t i = 0; i < traced->plan->system_count; i++) {
        if (!traced->systems[i].critical) continue;
        draw_mark(line, traced->systems[i].time, PATH_Y, weft__system_colour(i),
                  traced->plan->systems[i].name);
    }
}

size_t weft__draw_timeline(FILE *page, const struct traced_tick *traced) {
    struct timeline line = {page, traced, 0};
    const unsigned height = TOP + traced->threads * LANE;
    fprintf(page, "<svg role='img' aria-label='A tick' viewBox='0 0 %d %u'>\n", WIDTH, height);
    draw_axes(&line, height);
    draw_marks(&line);
    weft_trace_each(traced->trace, draw_zone, &line);
    fputs("</svg>\n", page);
    return line.views;
}
