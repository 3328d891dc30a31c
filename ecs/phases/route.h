// The fifth phase of a window, and the last that can fail.
#ifndef WEFT_ECS_PHASES_ROUTE_H
#define WEFT_ECS_PHASES_ROUTE_H

#include "ecs/phases/window.h"

/// Makes room for the rows, ids and log entries of the plan, and routes the moves.
bool weft__route(struct window *window);

#endif
