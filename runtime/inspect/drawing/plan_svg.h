// A plan as SVG.
#ifndef WEFT_INSPECT_DRAWING_PLAN_SVG_H
#define WEFT_INSPECT_DRAWING_PLAN_SVG_H

#include <stdio.h>

#include "runtime/inspect/drawing/plan_copy.h"

void weft__draw_plan(FILE *page, const struct plan_copy *plan);

#endif
