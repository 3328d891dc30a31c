// The first phase of a window.
#ifndef WEFT_ECS_PHASES_LINK_H
#define WEFT_ECS_PHASES_LINK_H

#include "ecs/phases/window.h"

void weft__link_piece(struct window *window, struct thread_state *thread, uint32_t index);

#endif
