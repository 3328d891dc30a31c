// Scans with AVX2 and AVX-512.
#ifndef WEFT_ECS_SPACE_SCAN_X86_H
#define WEFT_ECS_SPACE_SCAN_X86_H

#include "ecs/space/scan_table.h"

/// Each is NULL on a processor that lacks its instructions.
const scan_table *weft__avx2_scans(void);
const scan_table *weft__avx512_scans(void);

#endif
