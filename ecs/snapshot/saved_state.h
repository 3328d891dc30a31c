// The schedulers' part of a snapshot. Each piece is filed under a key that comes from names alone.
#ifndef WEFT_ECS_SNAPSHOT_SAVED_STATE_H
#define WEFT_ECS_SNAPSHOT_SAVED_STATE_H

#include "ecs/snapshot/image.h"

/// `earlier` counts the world's older schedulers of the same name. A null name is an empty one.
uint64_t weft__troupe_key(const char *name, uint32_t earlier);

/// Its lags and locals are zeroed. Returns NULL without a report.
struct role *weft__role_create(const weft_world *twin, uint64_t key, const char *name,
                               uint32_t lag_count, size_t locals_size);
const struct role *weft__role_find(const weft_snapshot *snapshot, uint64_t key);

bool weft__roles_take(const weft_world *world, weft_snapshot *snapshot);

/// The streams must be in place.
void weft__roles_restore(const weft_world *world, const weft_snapshot *snapshot);

/// The sum of the keys of the archetype's watchers that are part of the state.
uint64_t weft__watchers_of(const struct archetype *archetype);

bool weft__marks_take(const weft_world *twin, struct frozen *frozen, const struct chunk *chunk);

/// Gives a chunk whose rows are in place the frozen marks, or else those of new watchers. `frozen`
/// may be NULL.
void weft__marks_restore(const struct chunk *chunk, const struct frozen *frozen);

/// A scheduler of the snapshot's that had ticked, and whose name none of the world's has; or NULL.
const struct role *weft__orphaned_troupe(const weft_world *world, const weft_snapshot *snapshot);

#endif
