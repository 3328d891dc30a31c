// The half of a commit that can fail.
#ifndef WEFT_ECS_CHANGE_COMMIT_PREPARE_H
#define WEFT_ECS_CHANGE_COMMIT_PREPARE_H

#include "ecs/change/change_set.h"

/// Checks the change set, gives its spawns their ids, and gets all that installing needs. It
/// reports a failure, and changes nothing that can be seen.
weft_status weft__commit_prepare(struct commit *commit);

/// Follows weft__commit_prepare(), whatever came of it.
void weft__commit_end(struct commit *commit);

#endif
