// Snapshots: immutable pictures of a world between ticks, to read from any thread or to go back to.
//
// Calls that take only snapshots may run on any number of threads at once, while the world ticks or
// after it has gone. They use the world's handles, and its allocator, diagnostics and value hooks,
// which must outlast its snapshots. A failure is reported at once, on the calling thread.
#ifndef WEFT_SNAPSHOT_H
#define WEFT_SNAPSHOT_H

#include <weft/entity.h>
#include <weft/executor.h>
#include <weft/query.h>

WEFT_BEGIN_C

typedef struct weft_snapshot weft_snapshot;

/// Returns a snapshot, or NULL. It shares what has not changed with the newest one that is still
/// held, so release the old one after taking the new. Refused inside a tick, hook or iteration, and
/// if a value has hooks but neither `copy` nor `transient`. It ends the life of pointers from
/// weft_edit().
WEFT_API weft_snapshot *weft_snapshot_take(weft_world *world);

/// Takes the same snapshot, with the executor's help. Value hooks stay on the calling thread.
WEFT_API weft_snapshot *weft_snapshot_take_parallel(weft_world *world, weft_executor executor);

/// Hashes what weft_world_hash() does, into another number, with the executor's help. It is the
/// same on any executor, but differs between worlds with another `chunk_size`. Value hooks stay on
/// the calling thread. Returns 0 on failure.
WEFT_API uint64_t weft_world_hash_parallel(const weft_world *world, weft_executor executor);

/// Adds a reference, and returns its argument.
WEFT_API weft_snapshot *weft_snapshot_retain(const weft_snapshot *snapshot);

/// Drops a reference; the last one frees the snapshot. NULL is ignored.
WEFT_API void weft_snapshot_release(const weft_snapshot *snapshot);

/// Puts the world, its schedulers and its replicas back, so that the following ticks repeat
/// exactly. Schedulers and systems match by name, and an unmatched one starts as new. Fires each
/// `on_restore`, whose failure is returned but undoes nothing, and no entries or exits. The
/// snapshot may be another world's, if the two have the same types and chunk size.
WEFT_API weft_status weft_world_restore(weft_world *world, const weft_snapshot *snapshot);

// These act as their namesakes for a world. Pointers last as long as the snapshot. What was
// registered after the snapshot is absent from it, and transient values are zero.

WEFT_API size_t weft_snapshot_count(const weft_snapshot *snapshot);
WEFT_API bool weft_snapshot_alive(const weft_snapshot *snapshot, weft_entity entity);
WEFT_API bool weft_snapshot_active(const weft_snapshot *snapshot, weft_entity entity);
WEFT_API bool weft_snapshot_has_tag(const weft_snapshot *snapshot, weft_entity entity,
                                    weft_tag tag);
WEFT_API weft_presence weft_snapshot_presence_of(const weft_snapshot *snapshot, weft_entity entity,
                                                 weft_component component);
WEFT_API const void *weft_snapshot_get(const weft_snapshot *snapshot, weft_entity entity,
                                       weft_component component, size_t size);
WEFT_API const void *weft_snapshot_get_raw(const weft_snapshot *snapshot, weft_entity entity,
                                           weft_component component, size_t size);
WEFT_API const void *weft_snapshot_resource(const weft_snapshot *snapshot, weft_resource resource,
                                            size_t size);

#define WEFT_SNAPSHOT_GET(snapshot, entity, Type, component)                                       \
    ((const Type *)weft_snapshot_get(snapshot, entity, component, sizeof(Type)))
#define WEFT_SNAPSHOT_GET_RAW(snapshot, entity, Type, component)                                   \
    ((const Type *)weft_snapshot_get_raw(snapshot, entity, component, sizeof(Type)))
#define WEFT_SNAPSHOT_RESOURCE(snapshot, Type, resource)                                           \
    ((const Type *)weft_snapshot_resource(snapshot, resource, sizeof(Type)))

/// The number of the next tick of the scheduler with that name (NULL: an unnamed one), or 0.
WEFT_API uint64_t weft_snapshot_next_tick(const weft_snapshot *snapshot, const char *sched_name);

/// A view that can only be read. WEFT_EACH_ROW loops over it. It lasts for the call that got it.
typedef struct weft_snapshot_view {
    size_t count;
    const uint16_t *rows;        ///< The selected rows, or NULL for rows 0 to count - 1.
    const weft_entity *entities; ///< Indexed like a column.
} weft_snapshot_view;

typedef void weft_snapshot_each_fn(const weft_snapshot_view *view, void *user);

/// As weft_view_read(). A refused call empties the view, and ends the iteration with its status.
WEFT_API const void *weft_snapshot_view_read(const weft_snapshot_view *view, size_t term,
                                             size_t size);
#define WEFT_SNAPSHOT_READ(view, Type, term)                                                       \
    ((const Type *)weft_snapshot_view_read(view, term, sizeof(Type)))

/// As weft_view_has().
WEFT_API bool weft_snapshot_view_has(const weft_snapshot_view *view, size_t term, size_t row);

WEFT_API weft_status weft_snapshot_each_sized(const weft_snapshot *snapshot,
                                              weft_snapshot_each_fn *each, void *user,
                                              const weft_query_desc *query, size_t query_size);

/// Visits what a query with these `terms` and `include_inactive` matched, in the same order.
WEFT_INLINE weft_status weft_snapshot_each(const weft_snapshot *snapshot,
                                           const weft_query_desc *query,
                                           weft_snapshot_each_fn *each, void *user) {
    return weft_snapshot_each_sized(snapshot, each, user, query, sizeof *query);
}

typedef enum weft_difference_kind {
    WEFT_SAME,
    WEFT_DIFFERS_ALIVE, ///< The entity lives in only one.
    WEFT_DIFFERS_ACTIVE,
    WEFT_DIFFERS_PRESENCE, ///< The component is absent, enabled or disabled in only one.
    WEFT_DIFFERS_VALUE,
    WEFT_DIFFERS_TAG,
    WEFT_DIFFERS_ORDER, ///< The entity is in another row.
    WEFT_DIFFERS_IDS,   ///< Later spawns would get other ids.
    WEFT_DIFFERS_SEED,
    WEFT_DIFFERS_RESOURCE,
    WEFT_DIFFERS_RELATION,
    WEFT_DIFFERS_EVENTS, ///< Of a queue or a removal log.
    WEFT_DIFFERS_SYSTEM, ///< A tick number, or a system's locals, timer or cursors.
} weft_difference_kind;

/// Its strings last as long as both snapshots.
typedef struct weft_difference {
    weft_difference_kind kind;
    weft_entity entity; ///< 0 if it concerns none.
    const char *name;   ///< Of the component, tag, resource, relation, queue or system; or NULL.
    const char *field;  ///< NULL unless a declared field differs.
    char text[256];     ///< All of that as a sentence.
    uint64_t reserved[4];
} weft_difference;

/// Finds the first difference, by entity slot, then component name, then field; what is not an
/// entity's comes last. The snapshots may be of two worlds.
WEFT_API weft_status weft_snapshot_diff(const weft_snapshot *a, const weft_snapshot *b,
                                        weft_difference *difference);

WEFT_END_C

#endif
