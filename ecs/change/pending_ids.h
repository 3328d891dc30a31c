// Giving events, letters and timers the ids that their calls' pending entities became.
#ifndef WEFT_ECS_CHANGE_PENDING_IDS_H
#define WEFT_ECS_CHANGE_PENDING_IDS_H

#include "ecs/core/state.h"

/// Call it once the queued commands have been applied, and with `of_systems` those of the systems
/// too. It must come before the block pool is rewound.
void weft__resolve_events(weft_world *world, bool of_systems);

#endif
