// The pairs of a window. One worker takes each partition of the relations through its commands in
// order.
#ifndef WEFT_ECS_PHASES_PAIRS_H
#define WEFT_ECS_PHASES_PAIRS_H

#include "ecs/phases/window.h"

void weft__reserve_pairs(struct window *window, uint32_t partition);
void weft__change_pairs(struct window *window, uint32_t partition);

#endif
