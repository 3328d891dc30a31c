// The half of a commit that changes the world.
#ifndef WEFT_ECS_CHANGE_COMMIT_INSTALL_H
#define WEFT_ECS_CHANGE_COMMIT_INSTALL_H

#include "ecs/change/change_set.h"

/// Cannot fail. It fires hooks, but leaves what they queue to finish_change().
void weft__commit_install(struct commit *commit);

#endif
