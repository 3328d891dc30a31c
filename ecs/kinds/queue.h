// The kind of event queues.
#ifndef WEFT_ECS_KINDS_QUEUE_H
#define WEFT_ECS_KINDS_QUEUE_H

#include "ecs/core/state.h"

extern const struct kind_info weft__queue_kind;

#endif
