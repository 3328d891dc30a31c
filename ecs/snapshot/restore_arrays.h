// Restoring what registered things hold.
#ifndef WEFT_ECS_SNAPSHOT_RESTORE_ARRAYS_H
#define WEFT_ECS_SNAPSHOT_RESTORE_ARRAYS_H

#include "ecs/snapshot/restore_values.h"

// Resources, streams and relations.
weft_status weft__prepare_arrays(struct restoring *restoring);

void weft__install_arrays(struct restoring *restoring);

#endif
