// What entity ids mean across restores. A world that has gone back gives the same ids to other
// entities, so an id names one entity only together with the branch of history that spawned it.
// Whatever holds ids either goes back with the world, as replicas do, or compares branches, as
// transactions do.
#ifndef WEFT_ECS_SNAPSHOT_HISTORY_H
#define WEFT_ECS_SNAPSHOT_HISTORY_H

#include "ecs/snapshot/image.h"
#include "ecs/snapshot/mirrors.h"

// Those that return a bool return false, without a report, if there is no memory.

/// Gives a snapshot, whose records have been taken, its place in the world's history. `base` is the
/// snapshot that it shares pages with.
bool weft__history_take(weft_world *world, weft_snapshot *snapshot, const weft_snapshot *base);

/// Gives a loaded snapshot the place of the one that was lately saved or loaded with this checksum,
/// or else a place of its own.
bool weft__history_load(weft_world *world, weft_snapshot *snapshot, uint64_t checksum);

/// Remembers the checksum of a snapshot's saved bytes. Any thread may call this.
void weft__history_saved(const weft_snapshot *snapshot, uint64_t checksum);

/// Ends a dying snapshot's references.
void weft__history_leave(weft_snapshot *snapshot);

bool weft__history_prepare_restore(weft_world *world, const weft_snapshot *snapshot);

/// Continues from the snapshot's place, and takes the world's replicas there.
void weft__history_restore(weft_world *world, const weft_snapshot *snapshot);

/// Whether the entity lives in this snapshot of the world's, but a restore has undone its spawn, so
/// that its id names another entity or may come to.
bool weft__is_undone(const weft_world *world, const weft_snapshot *snapshot, weft_entity entity);

/// Makes a replica's mirrors part of their world's snapshots and restores, or ends that.
bool weft__history_add_mirrors(struct mirrors *mirrors);
void weft__history_remove_mirrors(const struct mirrors *mirrors);

#endif
