// The kind of components.
#ifndef WEFT_ECS_KINDS_COMPONENT_H
#define WEFT_ECS_KINDS_COMPONENT_H

#include "ecs/core/state.h"

extern const struct kind_info weft__component_kind;

#endif
