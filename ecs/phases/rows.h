// The phases of a window that change the world.
#ifndef WEFT_ECS_PHASES_ROWS_H
#define WEFT_ECS_PHASES_ROWS_H

#include "ecs/phases/window.h"

/// For a window that has been routed.
void weft__install_window(struct window *window);

#endif
