// Charts Weft against its peers. Bars grow from 1x on a log scale, so a win and a loss by the same
// factor are equally long.
#include "perf/html.h"

#include <math.h>

enum { WIDTH = 1100, LEFT = 430, RIGHT = 1020, TOP = 24, ROW = 22 };
enum { LEAST_POWER = -6, GREATEST_POWER = 3 }; // Of two; ratios beyond them are drawn at the edge.

static double place(double ratio) {
    const double power = fmin(fmax(log2(ratio), LEAST_POWER), GREATEST_POWER);
    return LEFT + (power - LEAST_POWER) * (RIGHT - LEFT) / (GREATEST_POWER - LEAST_POWER);
}

static void draw_axis(FILE *page, size_t height) {
    for (int power = LEAST_POWER; power <= GREATEST_POWER; power++) {
        const double x = place(ldexp(1, power));
        fprintf(page, "<path class='%s' d='M%.1f %dV%zu'/>", power ? "grid" : "rule", x, TOP - 4,
                height);
        fprintf(page, "<text class='mid dim' x='%.1f' y='14'>%s%d%s</text>\n", x,
                power < 0 ? "1/" : "", 1 << (power < 0 ? -power : power), power < 0 ? "" : "x");
    }
}

static void draw_row(FILE *page, const comparison_row *row, size_t y) {
    fprintf(page, "<text y='%zu'>", y + 15);
    html_clipped(page, row->workload, 34);
    fprintf(page, "</text><text class='end dim' x='%d' y='%zu'>", LEFT - 12, y + 15);
    html_clipped(page, row->peer, 28);
    const double even = place(1), x = place(row->ratio);
    const char *const colour = row->missed ? "#d1493f" : row->ratio > 1 ? "#e0a030" : "#4c8be0";
    fprintf(page, "</text><rect x='%.1f' y='%zu' width='%.1f' height='14' fill='%s'/>",
            fmin(even, x), y + 4, fabs(x - even), colour);
    fprintf(page, "<path stroke='#1c2430' d='M%.1f %zuH%.1f'/>", place(row->low), y + 11,
            place(row->high));
    if (row->target > 0) {
        fprintf(page, "<path d='M%.1f %zul4 5l-4 5l-4 -5z' fill='#fff' stroke='#1c2430'/>",
                place(row->target), y + 6);
    }
    fprintf(page, "<text class='end' x='%d' y='%zu'>%.2fx</text>\n", WIDTH - 10, y + 15,
            row->ratio);
}

static void list_row(FILE *page, const comparison_row *row) {
    fputs("\n<tr>", page);
    html_element(page, "td", row->workload);
    html_element(page, "td", row->peer);
    html_number_cell(page, "%.4g", row->weft);
    html_number_cell(page, "%.4g", row->other);
    html_element(page, "td", row->unit);
    html_number_cell(page, "%.2f", row->ratio);
    html_number_cell(page, "%.2f to %.2f", row->low, row->high);
    if (row->target > 0) {
        html_number_cell(page, "%g, %s", row->target,
                         row->missed                 ? "missed"
                         : row->ratio <= row->target ? "met"
                                                     : "unclear");
    } else {
        html_element(page, "td", "");
    }
}

void html_comparison(FILE *page, const comparison_row *rows, size_t count) {
    html_section(page, "Weft's cost over each peer's",
                 "Left of 1x, Weft is the cheaper. A line spans the confidence interval, a diamond "
                 "marks the target, and a red bar misses it.");
    const size_t height = TOP + ROW * count;
    fprintf(page, "<svg role='img' aria-label='Cost ratios' viewBox='0 0 %d %zu'>\n", WIDTH,
            height);
    draw_axis(page, height);
    for (size_t i = 0; i < count; i++) draw_row(page, &rows[i], TOP + ROW * i);
    fputs("</svg>\n", page);
    html_begin_table(page, "Workload|Peer|>Weft|>Peer|Unit|>Ratio|>Interval|>Target");
    for (size_t i = 0; i < count; i++) list_row(page, &rows[i]);
    html_end_table(page);
}
