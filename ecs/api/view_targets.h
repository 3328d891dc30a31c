// What a view knows of its rows' targets.
#ifndef WEFT_ECS_API_VIEW_TARGETS_H
#define WEFT_ECS_API_VIEW_TARGETS_H

#include "ecs/pass/pass.h"

/// weft_view_has() for a weft_reads_target() term, and a row that has been checked.
bool weft__view_target_has(struct view *view, size_t term, size_t row);

#endif
