// The report's pictures of a scheduler, as inline SVG.
#ifndef PERF_HTML_CHARTS_H
#define PERF_HTML_CHARTS_H

#include "perf/html.h"
#include <weft/sched.h>
#include <weft/trace.h>

/// The colour of the system at that place in the plan; the same in every picture.
const char *html_colour(size_t system);

/// A section with the plan's graph, and the reason for each edge. False if it does not compile.
bool html_plan(FILE *page, weft_sched *sched);

/// A section with what each thread did in one of the trace's ticks; nothing if it has none.
void html_timeline(FILE *page, weft_sched *sched, const weft_trace *trace);

#endif
