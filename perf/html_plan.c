// Draws the plan: a row for each system and a column for each batch. Edges run down the gaps
// between columns and along their target's row, so none passes under a system.
#include "perf/html_charts.h"

#include <weft/plan.h>

enum { TOP = 28, ROW = 30, BOX_HEIGHT = 22, BOX_WIDTH = 120, GAP = 40, COLUMN = BOX_WIDTH + GAP };
enum { TRACKS = 6, NAME_LENGTH = 17, FITTING_WIDTH = 1700, OPEN_EDGES = 15 };

typedef struct plan_picture {
    FILE *page;
    weft_sched *sched;
    size_t edges;
    size_t target, port; // Of the last edge drawn.
} plan_picture;

const char *html_colour(size_t system) {
    static const char *const colours[] = {"#7f8fa9", "#b39b7d", "#4c8be0", "#f28e2b", "#59a14f",
                                          "#a5d68f", "#b07aa1", "#edc948", "#45b5ad", "#9c755f",
                                          "#ff9da7", "#d37295", "#e15759", "#3a5ba8", "#9ccbf0",
                                          "#c9b3e6", "#8a8f2a", "#6b4c9a"};
    return colours[system % (sizeof colours / sizeof *colours)];
}

static size_t left_of(const weft_system_report *system) {
    return GAP / 2 + (size_t)system->batch * COLUMN;
}
static size_t middle_of(size_t index) {
    return TOP + index * ROW + ROW / 2;
}

static void draw_batches(FILE *page, size_t batches, size_t height) {
    for (size_t batch = 0; batch < batches; batch++) {
        fprintf(page, "<rect x='%zu' width='%d' height='%zu' rx='6' fill='#f4f6fa'/>",
                batch * COLUMN + GAP / 2 - 4, BOX_WIDTH + 8, height);
        fprintf(page, "<text class='mid dim' x='%zu' y='18'>batch %zu</text>\n",
                batch * COLUMN + COLUMN / 2, batch);
    }
}

// Each system of a batch has its own track in the gap, as far as there are enough.
static size_t track_of(weft_sched *sched, size_t index) {
    const weft_system_report *const system = weft_sched_system_at(sched, index);
    size_t above = 0;
    for (size_t i = 0; i < index; i++)
        above += weft_sched_system_at(sched, i)->batch == system->batch;
    return left_of(system) + BOX_WIDTH + 8 + (TRACKS - 1 - above % TRACKS) * 4;
}

static void draw_edge(size_t from, size_t to, const char *reason, void *user) {
    static const int ports[] = {0, -4, 4, -8, 8, -2, 2, -6, 6}; // Where a system's edges meet it.
    plan_picture *const picture = user;
    FILE *const page = picture->page;
    const weft_system_report *const source = weft_sched_system_at(picture->sched, from);
    const weft_system_report *const target = weft_sched_system_at(picture->sched, to);
    picture->port = picture->target == to ? picture->port + 1 : 0;
    picture->target = to;
    picture->edges++;
    fputs("<g class='edge'><title>", page);
    html_text(page, target->name);
    fputs(" after ", page);
    html_text(page, source->name);
    fputs(": ", page);
    html_text(page, reason);
    fprintf(page,
            "</title><path fill='none' stroke='%s' stroke-width='1.4' "
            "d='M%zu %zuH%zuV%zuq0 4 4 4H%zum-4 -2l4 2l-4 2'/></g>\n",
            html_colour(from), left_of(source) + BOX_WIDTH, middle_of(from),
            track_of(picture->sched, from),
            middle_of(to) - 4 + ports[picture->port % (sizeof ports / sizeof *ports)],
            left_of(target) - 1);
}

static void draw_system(FILE *page, const weft_system_report *system, size_t index) {
    const size_t x = left_of(system), y = middle_of(index) - BOX_HEIGHT / 2;
    fputs("<g>", page);
    html_element(page, "title", system->name);
    fprintf(page, "<rect x='%zu' y='%zu' width='%d' height='%d' rx='4' fill='#fff'/>", x, y,
            BOX_WIDTH, BOX_HEIGHT);
    fprintf(page,
            "<rect x='%zu' y='%zu' width='%d' height='%d' rx='4' fill='%s' fill-opacity='.25' "
            "stroke='%s'%s/>",
            x, y, BOX_WIDTH, BOX_HEIGHT, html_colour(index),
            system->alone ? "#1c2430" : html_colour(index),
            system->alone ? " stroke-dasharray='4 2'" : "");
    fprintf(page, "<text class='mid' x='%zu' y='%zu'>", x + BOX_WIDTH / 2, y + 15);
    html_clipped(page, system->name, NAME_LENGTH);
    fputs("</text></g>", page);
    if (system->chain) {
        fprintf(page,
                "<circle cx='%zu' cy='%zu' r='7'/><text class='mid' x='%zu' y='%zu' fill='#fff' "
                "font-size='9'>%u</text>",
                x + BOX_WIDTH - 2, y + 1, x + BOX_WIDTH - 2, y + 4, system->chain);
    }
    fputc('\n', page);
}

static void list_edge(size_t from, size_t to, const char *reason, void *user) {
    const plan_picture *const picture = user;
    fputs("\n<tr>", picture->page);
    html_element(picture->page, "td", weft_sched_system_at(picture->sched, to)->name);
    html_element(picture->page, "td", weft_sched_system_at(picture->sched, from)->name);
    html_element(picture->page, "td", reason);
}

static bool draw_graph(plan_picture *picture) {
    FILE *const page = picture->page;
    const size_t count = weft_sched_count(picture->sched);
    size_t batches = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t batch = weft_sched_system_at(picture->sched, i)->batch;
        if (batch >= batches) batches = batch + 1;
    }
    const size_t width = batches * COLUMN, height = TOP + count * ROW + 4;
    // A graph that would be too small to read if it were fitted to the page scrolls instead.
    fprintf(page,
            "<div class='scroll'><svg role='%s' aria-label='The plan' width='%zu' height='%zu' "
            "viewBox='0 0 %zu %zu'>\n",
            width <= FITTING_WIDTH ? "img" : "figure", width, height, width, height);
    draw_batches(page, batches, height);
    const weft_status status = weft_sched_each_edge(picture->sched, draw_edge, picture);
    for (size_t i = 0; i < count; i++)
        draw_system(page, weft_sched_system_at(picture->sched, i), i);
    fputs("</svg></div>\n", page);
    return status == WEFT_OK;
}

bool html_plan(FILE *page, weft_sched *sched) {
    if (weft_sched_compile(sched) != WEFT_OK) return false;
    html_section(
        page, "Plan",
        "The systems of a batch can overlap, and a dashed one runs alone. Systems with the same "
        "number form a chain, which runs chunk by chunk. Point at an edge for its reason.");
    plan_picture picture = {.page = page, .sched = sched};
    if (!draw_graph(&picture)) return false;
    fprintf(page, "<details%s><summary>The reasons for all %zu edges</summary>",
            picture.edges <= OPEN_EDGES ? " open" : "", picture.edges);
    html_begin_table(page, "This system|Waits for that one|Because");
    const weft_status status = weft_sched_each_edge(sched, list_edge, &picture);
    html_end_table(page);
    fputs("</details>\n", page);
    return status == WEFT_OK;
}
