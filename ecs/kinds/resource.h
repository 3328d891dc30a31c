// The kind of resources.
#ifndef WEFT_ECS_KINDS_RESOURCE_H
#define WEFT_ECS_KINDS_RESOURCE_H

#include "ecs/core/state.h"

extern const struct kind_info weft__resource_kind;

#endif
