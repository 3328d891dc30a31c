// The checks and lookups that readers of a snapshot share.
#ifndef WEFT_ECS_SNAPSHOT_READ_H
#define WEFT_ECS_SNAPSHOT_READ_H

#include "ecs/core/state.h"

/// Checks the snapshot, the handle, and the size unless that is NULL. `*index` is NO_INDEX after a
/// failure, and for what was registered after the snapshot.
weft_status weft__check_read(const weft_snapshot *snapshot, enum kind kind, uint64_t id,
                             const size_t *size, const char *call, uint32_t *index);

static inline uint32_t index_to_read(const weft_snapshot *snapshot, enum kind kind, uint64_t id,
                                     const size_t *size, const char *call) {
    uint32_t index;
    (void)weft__check_read(snapshot, kind, id, size, call, &index);
    return index;
}

#endif
