// The kind of relations.
#ifndef WEFT_ECS_KINDS_RELATION_H
#define WEFT_ECS_KINDS_RELATION_H

#include "ecs/core/state.h"

extern const struct kind_info weft__relation_kind;

#endif
