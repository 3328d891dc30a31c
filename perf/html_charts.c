// The report's sections on a scheduler. The pictures are the inspector's.
#include "perf/html_charts.h"

#include "runtime/inspect/drawing/markup.h"
#include "runtime/inspect/drawing/plan_svg.h"
#include "runtime/inspect/drawing/timeline_svg.h"
#include <inttypes.h>

enum { OPEN_EDGES = 15 };

const char *html_colour(size_t system) {
    return weft__system_colour(system);
}

static void write_plan(FILE *page, const struct plan_copy *plan) {
    html_section(
        page, "Plan",
        "The systems of a batch can overlap, and a dashed one runs alone. Systems with the same "
        "number form a chain, which runs chunk by chunk. Point at an edge for its reason.");
    fputs("<div class='scroll'>", page);
    weft__draw_plan(page, plan);
    fprintf(page, "</div>\n<details%s><summary>The reasons for all %zu edges</summary>",
            plan->edge_count <= OPEN_EDGES ? " open" : "", plan->edge_count);
    html_begin_table(page, "This system|Waits for that one|Because");
    for (size_t i = 0; i < plan->edge_count; i++) {
        fputs("\n<tr>", page);
        html_element(page, "td", plan->systems[plan->edges[i].to].name);
        html_element(page, "td", plan->systems[plan->edges[i].from].name);
        html_element(page, "td", plan->edges[i].reason);
    }
    html_end_table(page);
    fputs("</details>\n", page);
}

bool html_plan(FILE *page, weft_sched *sched) {
    struct plan_copy plan;
    const bool copied = weft__plan_copy(&plan, sched);
    if (copied) write_plan(page, &plan);
    weft__plan_copy_free(&plan);
    return copied;
}

static void write_key(FILE *page, const char *colour, const char *name) {
    fprintf(page, "<span class='key'><i style='background:%s'></i>", colour);
    html_clipped(page, name, 40);
    fputs("</span> ", page);
}

static void write_timeline(FILE *page, const struct traced_tick *traced) {
    char heading[64];
    snprintf(heading, sizeof heading, "Timeline of tick %" PRIu64, traced->zone.zone.detail);
    html_section(page, heading,
                 "For each thread, its systems above and their views below. In a chain "
                 "the views of several systems alternate. Point at a bar for its time.");
    const size_t views = weft__draw_timeline(page, traced);
    fputs("<p>", page);
    for (size_t i = 0; i < traced->plan->system_count; i++)
        write_key(page, html_colour(i), traced->plan->systems[i].name);
    write_key(page, COMMANDS_COLOUR, "(commands)");
    write_key(page, SLEEP_COLOUR, "(asleep)");
    write_key(page, WAIT_COLOUR, "(a fiber waits)");
    write_key(page, STEAL_COLOUR, "(a steal)");
    fputs("</p>\n", page);
    if (views > MAX_DRAWN_VIEWS) {
        fprintf(page, "<p>Only %d of %zu views are drawn; --trace has them all.</p>\n",
                MAX_DRAWN_VIEWS, views);
    }
}

void html_timeline(FILE *page, weft_sched *sched, const weft_trace *trace) {
    struct plan_copy plan;
    struct traced_tick traced = {0};
    if (weft__plan_copy(&plan, sched) && weft__traced_tick(&traced, trace, &plan))
        write_timeline(page, &traced);
    weft__traced_tick_free(&traced);
    weft__plan_copy_free(&plan);
}
