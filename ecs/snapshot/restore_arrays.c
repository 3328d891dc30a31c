// Restoring what registered things hold. What the snapshot lacks becomes as it was when new.
#include "ecs/snapshot/restore_arrays.h"

#include "ecs/snapshot/value.h"

/// Nothing in the snapshot may go without a place in the world.
static weft_status check_counterparts(const struct restoring *restoring) {
    const weft_snapshot *const snapshot = restoring->snapshot;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < snapshot->arrays[kind].count; i++) {
            const struct type *const theirs = type_at(snapshot->schema_world, kind, i);
            if (!snapshot->arrays[kind].at[i]) continue;
            if (weft__kinds[kind]->one_entry && is_blank(theirs)) continue;
            const struct type *ours;
            const weft_status status = weft__counterpart(restoring, kind, theirs, &ours);
            if (status) return status;
        }
    }
    return WEFT_OK;
}

weft_status weft__prepare_arrays(struct restoring *restoring) {
    const weft_world *const world = restoring->world;
    weft_status status = restoring->cache ? WEFT_OK : check_counterparts(restoring);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; !status && has_arrays(kind) && i < count_of_kind(world, kind); i++)
            status = weft__kinds[kind]->prepare_restore(restoring, named_at(world, kind, i));
    }
    return status;
}

void weft__install_arrays(struct restoring *restoring) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; has_arrays(kind) && i < count_of_kind(restoring->world, kind); i++)
            weft__kinds[kind]->restore(restoring, named_at(restoring->world, kind, i));
    }
}
