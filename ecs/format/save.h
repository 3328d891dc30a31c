// Writing a snapshot.
#ifndef WEFT_ECS_FORMAT_SAVE_H
#define WEFT_ECS_FORMAT_SAVE_H

#include "ecs/core/state.h"

/// With a null `call`, the sink's failure is WEFT_ERR_OS, and the caller's to report.
weft_status weft__save(const weft_snapshot *snapshot, weft_sink sink, const char *call);

#endif
