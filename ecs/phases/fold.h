// The second phase of a window.
#ifndef WEFT_ECS_PHASES_FOLD_H
#define WEFT_ECS_PHASES_FOLD_H

#include "ecs/phases/window.h"

void weft__fold_bucket(struct window *window, struct thread_state *thread, uint32_t index);

#endif
