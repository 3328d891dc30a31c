// Room for the tags that a commit moves.
#ifndef WEFT_ECS_CHANGE_COMMIT_TAGS_H
#define WEFT_ECS_CHANGE_COMMIT_TAGS_H

#include "ecs/change/change_set.h"

/// Part of preparing, once the rows are reserved.
bool weft__commit_reserve_tags(const struct commit *commit);

#endif
