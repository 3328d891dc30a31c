// The entities that a commit despawns.
#ifndef WEFT_ECS_CHANGE_COMMIT_DEATHS_H
#define WEFT_ECS_CHANGE_COMMIT_DEATHS_H

#include "ecs/change/change_set.h"

/// Fills `deaths` and `dying`, in the order in which weft__despawn() will end them. It changes
/// nothing in the world, and returns false if there is no memory.
bool weft__commit_list_deaths(struct commit *commit);

#endif
