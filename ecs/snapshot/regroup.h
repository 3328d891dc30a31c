// Putting a snapshot's rows in canonical order.
#ifndef WEFT_ECS_SNAPSHOT_REGROUP_H
#define WEFT_ECS_SNAPSHOT_REGROUP_H

#include "ecs/snapshot/image.h"

/// Sorts the groups of a snapshot that is being loaded, and joins those with the same components,
/// whose rows keep their order. It reports a failure, after which the snapshot can only be
/// released.
weft_status weft__regroup(weft_snapshot *snapshot);

#endif
