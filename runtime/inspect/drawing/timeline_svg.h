// A traced tick as SVG.
#ifndef WEFT_INSPECT_DRAWING_TIMELINE_SVG_H
#define WEFT_INSPECT_DRAWING_TIMELINE_SVG_H

#include <stdio.h>

#include "runtime/inspect/drawing/traced_tick.h"

#define COMMANDS_COLOUR "#1c2430"
#define SLEEP_COLOUR "#e3e7ee"
#define WAIT_COLOUR "#aab3c2"
#define STEAL_COLOUR "#d1493f"
#define SERIAL_COLOUR "#d98a1f"

enum { MAX_DRAWN_VIEWS = 20000 };

/// Returns how many views the tick had.
size_t weft__draw_timeline(FILE *page, const struct traced_tick *traced);

#endif
