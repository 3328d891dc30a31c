// Making an empty snapshot.
#ifndef WEFT_ECS_SNAPSHOT_LIFETIME_H
#define WEFT_ECS_SNAPSHOT_LIFETIME_H

#include "ecs/snapshot/schema.h"

/// An empty snapshot with room for every array. Reports a failure, and returns NULL.
weft_snapshot *weft__snapshot_create(struct schema *schema);

#endif
