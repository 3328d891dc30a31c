// All of a copy that can fail, once it is planned.
#ifndef WEFT_ECS_CHANGE_COPY_PREPARE_H
#define WEFT_ECS_CHANGE_COPY_PREPARE_H

#include "ecs/change/copy_plan.h"

/// Makes room for the ids, rows, tags and pairs, and finds or makes each column's values. Reports a
/// failure, and then holds nothing.
weft_status weft__copy_prepare(const struct copy_plan *plan);

#endif
