// Sending entities to other worlds: deltas keep a replica up to date, and transfers move them.
//
// Both carry components with their enable bits, tags, and whether an entity is active. Writing
// follows the thread rules of snapshots; applying and importing follow the world's, between ticks.
// The receiver registers the components, with at least the sender's fields. Refused bytes change
// nothing. A membership hook's failure is returned, but undoes nothing.
#ifndef WEFT_DELTA_H
#define WEFT_DELTA_H

#include <weft/snapshot.h>

WEFT_BEGIN_C

/// Entities in any order. Repeated and dead ones are passed over.
typedef struct weft_entity_set {
    const weft_entity *entities;
    size_t count;
} weft_entity_set;

/// A part of a world; all zero is every entity, whole.
typedef struct weft_selection {
    const weft_entity_set *entities; ///< NULL: all.
    /// None: all. With a list, entities that have none of its components are left out.
    const weft_component *components;
    size_t component_count;
    bool without_tags;
} weft_selection;

WEFT_API uint64_t weft_snapshot_hash_sized(const weft_snapshot *snapshot,
                                           const weft_selection *selection, size_t selection_size);

/// Hashes the selected entities' ids and contents, whatever their order. Returns 0 on failure.
WEFT_INLINE uint64_t weft_snapshot_hash(const weft_snapshot *snapshot,
                                        const weft_selection *selection) {
    return weft_snapshot_hash_sized(snapshot, selection, sizeof *selection);
}

typedef struct weft_delta_desc {
    const weft_snapshot *from; ///< NULL makes a full delta, which any replica accepts.
    const weft_snapshot *to;
    /// The entities that the replica saw in `from`, and sees in `to`; NULL: all. Entrants go whole,
    /// and leavers as removals.
    const weft_entity_set *saw, *sees;
    /// As in weft_selection, and the same in all deltas since the last full one.
    const weft_component *components;
    size_t component_count;
    bool without_tags;
    /// Helps to write the same bytes. The sink and value hooks stay on the calling thread.
    weft_executor executor;
} weft_delta_desc;

WEFT_API weft_status weft_delta_write_sized(weft_sink sink, const weft_delta_desc *desc,
                                            size_t desc_size);

/// Writes what changed between two snapshots of one world.
WEFT_INLINE weft_status weft_delta_write(const weft_delta_desc *desc, weft_sink sink) {
    return weft_delta_write_sized(sink, desc, sizeof *desc);
}

/// Mirrors a sender's entities in a world, which may also have entities, components and systems of
/// its own. Mirrors have local ids; their WEFT_ENTITY fields keep the sender's. A restore of the
/// world takes its replicas back too.
typedef struct weft_replica weft_replica;

/// Returns a replica, to be destroyed before its world, or NULL.
WEFT_API weft_replica *weft_replica_create(weft_world *world);

/// Leaves the mirrors in the world. NULL is ignored.
WEFT_API void weft_replica_destroy(weft_replica *replica);

/// Applies a delta whole, and fires its hooks. One whose `from`, `saw` or components are not those
/// that the last one led to is WEFT_ERR_CONFLICT. A full delta replaces every mirror. Changes to
/// a mirror that the world has despawned are passed over.
WEFT_API weft_status weft_replica_apply(weft_replica *replica, const void *bytes, size_t size);

/// The mirror of the sender's entity, and the sender's id of a mirror; 0 if there is none, or it
/// has died. They read the world: call them from its thread, or from its systems and hooks.
WEFT_API weft_entity weft_replica_local(const weft_replica *replica, weft_entity remote);
WEFT_API weft_entity weft_replica_remote(const weft_replica *replica, weft_entity local);

WEFT_API uint64_t weft_replica_hash_sized(const weft_replica *replica,
                                          const weft_selection *selection, size_t selection_size);

/// Hashes the mirrors as weft_snapshot_hash() does their originals. The selection takes the
/// sender's ids and this world's components.
WEFT_INLINE uint64_t weft_replica_hash(const weft_replica *replica,
                                       const weft_selection *selection) {
    return weft_replica_hash_sized(replica, selection, sizeof *selection);
}

WEFT_API weft_status weft_snapshot_export_sized(const weft_snapshot *snapshot, weft_sink sink,
                                                const weft_selection *selection,
                                                size_t selection_size);

/// Writes the selected entities, and the relation pairs among them, for weft_world_import().
WEFT_INLINE weft_status weft_snapshot_export(const weft_snapshot *snapshot,
                                             const weft_selection *selection, weft_sink sink) {
    return weft_snapshot_export_sized(snapshot, sink, selection, sizeof *selection);
}

typedef struct weft_import_desc {
    const void *bytes;
    size_t size;
    /// Translates a WEFT_ENTITY field that names an entity outside the export; default: to 0. It
    /// must not change the world.
    weft_entity (*resolve)(weft_entity exported, void *user);
    /// Called for each entity once all have arrived.
    void (*arrived)(weft_entity exported, weft_entity imported, void *user);
    void *user;
} weft_import_desc;

WEFT_API weft_status weft_world_import_sized(weft_world *world, const weft_import_desc *desc,
                                             size_t desc_size);

/// Spawns all of the exported entities under new ids, and rewrites their WEFT_ENTITY fields. A key
/// that a sync chose (key.h) arrives as 0.
WEFT_INLINE weft_status weft_world_import(weft_world *world, const weft_import_desc *desc) {
    return weft_world_import_sized(world, desc, sizeof *desc);
}

WEFT_END_C

#endif
