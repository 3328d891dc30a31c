// Taking a snapshot.
#ifndef WEFT_ECS_SNAPSHOT_TAKE_H
#define WEFT_ECS_SNAPSHOT_TAKE_H

#include "ecs/core/state.h"

/// weft_snapshot_take(), with a status.
weft_status weft__snapshot_take(weft_world *world, const char *call, weft_snapshot **taken);

#endif
