// The third phase of a window.
#ifndef WEFT_ECS_PHASES_SEQUENCE_H
#define WEFT_ECS_PHASES_SEQUENCE_H

#include "ecs/phases/window.h"

void weft__sequence_piece(struct window *window, struct thread_state *thread, uint32_t index);

#endif
