// The fourth phase of a window.
#ifndef WEFT_ECS_PHASES_PLAN_H
#define WEFT_ECS_PHASES_PLAN_H

#include "ecs/phases/window.h"

/// The rows of each partition, the room for the pairs of each, the ids and the logs.
enum { PLAN_ITEMS = 2 * PARTITIONS + 2 };
void weft__plan_item(struct window *window, struct thread_state *thread, uint32_t item);

#endif
