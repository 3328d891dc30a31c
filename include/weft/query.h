// Standalone queries: live, cached and usable with no scheduler. Thread rules are the world's.
#ifndef WEFT_QUERY_H
#define WEFT_QUERY_H

#include <weft/term.h>
#include <weft/view.h>

WEFT_BEGIN_C

/// A membership hook. Entries and exits alternate for each entity, and fire on one thread as each
/// change is applied. The ctx may read anything, an exit's last values too (weft_ctx_get_raw());
/// changes made inside a hook are queued, and applied after it.
typedef void weft_hook_fn(weft_ctx *ctx, weft_entity entity);

/// A function that is called once, and gets its argument from weft_ctx_user().
typedef void weft_run_fn(weft_ctx *ctx);

typedef struct weft_query_desc {
    weft_term terms[WEFT_MAX_TERMS]; ///< All must hold; none matches every active entity.
    bool include_inactive;
    weft_component changed[WEFT_MAX_TERMS]; ///< What weft_query_each_since() watches.
    /// Entities that match already enter at creation, and those left exit at destruction.
    weft_hook_fn *on_enter, *on_exit;
    weft_run_fn *on_restore; ///< A restore fires this, and no entries or exits.
    void *user;              ///< weft_ctx_user() in the hooks.
} weft_query_desc;

WEFT_API weft_query *weft_query_create_sized(weft_world *world, const weft_query_desc *desc,
                                             size_t desc_size);

/// Returns a query that lasts until it or its world is destroyed, or NULL. Refused inside a hook or
/// an iteration.
WEFT_INLINE weft_query *weft_query_create(weft_world *world, const weft_query_desc *desc) {
    return weft_query_create_sized(world, desc, sizeof *desc);
}

/// Refused inside a hook or an iteration, and while a system uses the query. NULL is ignored.
WEFT_API weft_status weft_query_destroy(weft_query *query);

/// The number of rows that weft_query_each() would visit.
WEFT_API size_t weft_query_count(const weft_query *query);

/// Calls `each` for every view, in order, on this thread. Its ctx may touch anything, and its
/// commands apply when the outermost iteration ends. Returns the first failure.
WEFT_API weft_status weft_query_each(const weft_query *query, weft_each_fn *each, void *user);

/// The world's present stamp: later writes get greater ones. Keep one as a cursor for each client.
WEFT_API uint64_t weft_world_stamp(const weft_world *world);

/// Like weft_query_each(), for the rows that began to match, or had a `.changed` component written,
/// after the stamp. A stamp from before the query was made or the world was restored gives all.
/// Refused for a system's query, and for one with no `.changed`.
WEFT_API weft_status weft_query_each_since(const weft_query *query, uint64_t stamp,
                                           weft_each_fn *each, void *user);

/// The latest stamp at which weft_query_each_since() saw the entity change; 0 if it does not match,
/// or the query has no `.changed`.
WEFT_API uint64_t weft_query_stamp(const weft_query *query, weft_entity entity);

/// Calls `run` with a ctx that may touch anything, then applies its commands, unless it failed.
WEFT_API weft_status weft_world_run(weft_world *world, weft_run_fn *run, void *user);

WEFT_END_C

#endif
