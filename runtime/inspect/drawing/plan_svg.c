// Draws the plan: a row for each system and a column for each batch. Edges run down the gaps
// between columns and along their target's row, so none passes under a system.
#include "runtime/inspect/drawing/plan_svg.h"

#include "runtime/inspect/drawing/markup.h"

enum { TOP = 28, ROW = 30, BOX_HEIGHT = 22, BOX_WIDTH = 120, GAP = 40, COLUMN = BOX_WIDTH + GAP };
enum { TRACKS = 6, NAME_LENGTH = 17, FITTING_WIDTH = 1700 };

static size_t left_of(const struct planned_system *system) {
    return GAP / 2 + (size_t)system->batch * COLUMN;
}
static size_t middle_of(size_t index) {
    return TOP + index * ROW + ROW / 2;
}

static void draw_batches(FILE *page, size_t batches, size_t height) {
    for (size_t batch = 0; batch < batches; batch++) {
        fprintf(page, "<rect class='batch' x='%zu' width='%d' height='%zu' rx='6' fill='#f4f6fa'/>",
                batch * COLUMN + GAP / 2 - 4, BOX_WIDTH + 8, height);
        fprintf(page, "<text class='mid dim' x='%zu' y='18'>batch %zu</text>\n",
                batch * COLUMN + COLUMN / 2, batch);
    }
}

// Each system of a batch has its own track in the gap, as far as there are enough.
static size_t track_of(const struct plan_copy *plan, size_t index) {
    const struct planned_system *const system = &plan->systems[index];
    size_t above = 0;
    for (size_t i = 0; i < index; i++) above += plan->systems[i].batch == system->batch;
    return left_of(system) + BOX_WIDTH + 8 + (TRACKS - 1 - above % TRACKS) * 4;
}

/// `nth` counts the edges that end at one system.
static void draw_edge(FILE *page, const struct plan_copy *plan, const struct planned_edge *edge,
                      size_t nth) {
    static const size_t ports[] = {8, 4, 12, 0, 16, 6, 10, 2, 14}; // Where they meet it.
    const struct planned_system *const source = &plan->systems[edge->from];
    const struct planned_system *const target = &plan->systems[edge->to];
    fputs("<g class='edge'><title>", page);
    weft__markup_text(page, target->name, SIZE_MAX);
    fputs(" after ", page);
    weft__markup_text(page, source->name, SIZE_MAX);
    fputs(": ", page);
    weft__markup_text(page, edge->reason, SIZE_MAX);
    fprintf(page,
            "</title><path fill='none' stroke='%s' stroke-width='1.4' "
            "d='M%zu %zuH%zuV%zuq0 4 4 4H%zum-4 -2l4 2l-4 2'/></g>\n",
            weft__system_colour(edge->from), left_of(source) + BOX_WIDTH, middle_of(edge->from),
            track_of(plan, edge->from),
            middle_of(edge->to) - 12 + ports[nth % (sizeof ports / sizeof *ports)],
            left_of(target) - 1);
}

static void draw_system(FILE *page, const struct planned_system *system, size_t index) {
    const size_t x = left_of(system), y = middle_of(index) - BOX_HEIGHT / 2;
    fputs("<g><title>", page);
    weft__markup_text(page, system->name, SIZE_MAX);
    fputs("</title>", page);
    fprintf(page, "<rect class='paper' x='%zu' y='%zu' width='%d' height='%d' rx='4' fill='#fff'/>",
            x, y, BOX_WIDTH, BOX_HEIGHT);
    fprintf(page,
            "<rect x='%zu' y='%zu' width='%d' height='%d' rx='4' fill='%s' fill-opacity='.25' "
            "stroke='%s'%s/>",
            x, y, BOX_WIDTH, BOX_HEIGHT, weft__system_colour(index),
            system->alone ? "#1c2430" : weft__system_colour(index),
            system->alone ? " class='alone' stroke-dasharray='4 2'" : "");
    fprintf(page, "<text class='mid' x='%zu' y='%zu'>", x + BOX_WIDTH / 2, y + 15);
    weft__markup_text(page, system->name, NAME_LENGTH);
    fputs("</text></g>", page);
    if (system->chain) {
        fprintf(
            page,
            "<circle cx='%zu' cy='%zu' r='7'/><text class='mid paper' x='%zu' y='%zu' fill='#fff' "
            "font-size='9'>%u</text>",
            x + BOX_WIDTH - 2, y + 1, x + BOX_WIDTH - 2, y + 4, system->chain);
    }
    fputc('\n', page);
}

void weft__draw_plan(FILE *page, const struct plan_copy *plan) {
    size_t batches = 0;
    for (size_t i = 0; i < plan->system_count; i++) {
        if (plan->systems[i].batch >= batches) batches = plan->systems[i].batch + 1;
    }
    const size_t width = batches * COLUMN, height = TOP + plan->system_count * ROW + 4;
    // A graph that would be too small to read if it were fitted to the page scrolls instead.
    fprintf(page,
            "<svg role='%s' aria-label='The plan' width='%zu' height='%zu' "
            "viewBox='0 0 %zu %zu'>\n",
            width <= FITTING_WIDTH ? "img" : "figure", width, height, width, height);
    draw_batches(page, batches, height);
    for (size_t i = 0, nth = 0; i < plan->edge_count; i++) {
        nth = i && plan->edges[i - 1].to == plan->edges[i].to ? nth + 1 : 0;
        draw_edge(page, plan, &plan->edges[i], nth);
    }
    for (size_t i = 0; i < plan->system_count; i++) draw_system(page, &plan->systems[i], i);
    fputs("</svg>\n", page);
}
