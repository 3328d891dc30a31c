// Restoring entities.
#ifndef WEFT_ECS_SNAPSHOT_RESTORE_ROWS_H
#define WEFT_ECS_SNAPSHOT_RESTORE_ROWS_H

#include "ecs/snapshot/restore_values.h"

// Entities.
weft_status weft__prepare_rows(struct restoring *restoring);

void weft__install_rows(struct restoring *restoring);

#endif
