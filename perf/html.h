// One self-contained HTML page: no scripts, and nothing fetched. Every string stays text.
#ifndef PERF_HTML_H
#define PERF_HTML_H

#include <stdio.h>
#include <weft/base.h>

WEFT_BEGIN_C

/// Creates the page, headed by the title and the hardware; or complains and returns NULL.
FILE *html_open(const char *path, const char *title);

/// Ends the page. Complains and returns false if any write failed.
bool html_close(FILE *page, const char *path);

/// Starts a section. The note, a paragraph under the heading, may be NULL.
void html_section(FILE *page, const char *heading, const char *note);

/// Writes at most `limit` characters of it, with an ellipsis if there were more.
void html_clipped(FILE *page, const char *text, size_t limit);

/// Writes `<tag>text</tag>`.
void html_element(FILE *page, const char *tag, const char *text);

/// Starts a table. `columns` has '|' between the headings, and '>' before each of a numeric column.
void html_begin_table(FILE *page, const char *columns);
void html_number_cell(FILE *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
void html_end_table(FILE *page);

/// Weft's cost over a peer's on one workload: under 1, Weft is the cheaper.
typedef struct comparison_row {
    const char *workload, *peer;
    const char *unit; ///< Of the two costs, such as "ns/entity".
    double weft, other;
    double ratio, low, high; ///< The median of paired ratios, and its confidence interval.
    double target;           ///< The ratio to reach; 0 for none.
    bool missed;
} comparison_row;

/// Draws the rows as bars on a logarithmic scale, then lists them in a table.
void html_comparison(FILE *page, const comparison_row *rows, size_t count);

WEFT_END_C

#endif
