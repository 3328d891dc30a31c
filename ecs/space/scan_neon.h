// Scans with NEON.
#ifndef WEFT_ECS_SPACE_SCAN_NEON_H
#define WEFT_ECS_SPACE_SCAN_NEON_H

#include "ecs/space/scan_table.h"

/// NULL except on AArch64.
const scan_table *weft__neon_scans(void);

#endif
