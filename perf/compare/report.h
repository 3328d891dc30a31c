// Writes outcomes as a table, as JSON and as a page. Each names the hardware and the missing peers.
#ifndef PERF_COMPARE_REPORT_H
#define PERF_COMPARE_REPORT_H

#include "perf/compare/outcome.h"

#include <stdio.h>

// The table goes to stdout, a trial at a time.
void report_heading(bool quick);
void report_rows(const outcome *result);
void report_totals(const outcome *results, size_t count);

void report_json(const outcome *results, size_t count, bool quick);
void report_html(FILE *page, const outcome *results, size_t count, bool quick);

#endif
