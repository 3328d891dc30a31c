// Relations: (kind, source, target) pairs with an optional payload. They make no archetypes.
//
// A pair ends when either of its entities dies. Lookups give pairs in the order they were made.
// Calls that take a world follow the thread rules in world.h. Payloads are copied.
#ifndef WEFT_RELATION_H
#define WEFT_RELATION_H

#include <weft/query.h>

WEFT_BEGIN_C

/// Payloads are plain bytes; see weft_component_desc for the first four members.
typedef struct weft_relation_desc {
    const char *name;
    size_t size, alignment;
    weft_field fields[WEFT_MAX_FIELDS];
    bool despawn_sources; ///< Sources die after their target, in the order of docs/sharing.md.
    const weft_detail *details; ///< As for a component.
    bool exclusive; ///< A source has one target at most: relating it again replaces its pair.
    bool acyclic;   ///< A pair that would close a cycle is refused, with WEFT_ERR_CYCLE.
    bool despawn_sources_first; ///< Sources die before their target, so their exits still see it.
} weft_relation_desc;

WEFT_API weft_relation weft_relation_register_sized(weft_world *world,
                                                    const weft_relation_desc *desc,
                                                    size_t desc_size);

/// Returns a null handle if the descriptor is bad or its name is taken.
WEFT_INLINE weft_relation weft_relation_register(weft_world *world,
                                                 const weft_relation_desc *desc) {
    return weft_relation_register_sized(world, desc, sizeof *desc);
}

/// Returns a null handle, quietly, if there is none of that name.
WEFT_API weft_relation weft_relation_find(const weft_world *world, const char *name);

/// Makes the pair, or replaces its payload; NULL and 0 mean zeros. Both entities must be alive.
/// Making and ending pairs is structural.
WEFT_API weft_status weft_relate(weft_world *world, weft_relation relation, weft_entity source,
                                 weft_entity target, const void *payload, size_t size);

/// Does nothing if there is no such pair.
WEFT_API weft_status weft_unrelate(weft_world *world, weft_relation relation, weft_entity source,
                                   weft_entity target);

/// The same by command. Either entity may be pending.
WEFT_API weft_status weft_cmd_relate(weft_ctx *ctx, weft_relation relation, weft_entity source,
                                     weft_entity target, const void *payload, size_t size);
WEFT_API weft_status weft_cmd_unrelate(weft_ctx *ctx, weft_relation relation, weft_entity source,
                                       weft_entity target);

/// A lookup in progress, good until the next structural change:
/// `for (weft_pairs p = weft_pairs_of(...); weft_pairs_next(&p);)`.
typedef struct weft_pairs {
    weft_entity source, target;
    const void *payload;
    uintptr_t opaque[4];
} weft_pairs;

/// Looks pairs up by source (target 0), by target (source 0), or by both.
WEFT_API weft_pairs weft_pairs_of(const weft_world *world, weft_relation relation,
                                  weft_entity source, weft_entity target);

/// The same under weft_reads_relation().
WEFT_API weft_pairs weft_ctx_pairs_of(weft_ctx *ctx, weft_relation relation, weft_entity source,
                                      weft_entity target);

/// Moves to the next pair, or returns false.
WEFT_API bool weft_pairs_next(weft_pairs *pairs);

/// A payload, under weft_writes_relation() and not in a parallel call; NULL if there is no pair.
WEFT_API void *weft_ctx_edit_pair(weft_ctx *ctx, weft_relation relation, weft_entity source,
                                  weft_entity target, size_t size);

typedef void weft_pair_fn(weft_ctx *ctx, weft_entity source, weft_entity target,
                          const void *payload, void *arg);

/// Visits every pair, a source only after all of its targets, and the sources of one depth in
/// parallel. Of the components that the system may write by id, `visit` may edit the source's, and
/// read the source's and the target's. A cycle is WEFT_ERR_CYCLE, and nothing is visited.
WEFT_API weft_status weft_ctx_pass_by_depth(weft_ctx *ctx, weft_relation relation,
                                            weft_pair_fn *visit, void *arg);

/// A pass by depth, with one of `visit` and `each`. Either way it leaves out prefabs.
typedef struct weft_depth_pass_desc {
    weft_relation relation;
    /// From the leaves up. `visit` then gets a pair after all those of which its source is the
    /// target, and may edit the target's components in place of the source's. It gets one target's
    /// pairs on one thread, oldest first.
    bool upward;
    weft_pair_fn *visit;
    /// Gets the query's views, in parallel for one depth after another. Depth 0 has the rows with
    /// no target. The relation must be exclusive and acyclic. A call may read what the query writes
    /// in rows of other depths, through weft_reads_target() or by id.
    weft_each_fn *each;
    const weft_query *query; ///< For `each`, as in weft_pass_desc.
    void *user; ///< The `arg` of `visit`; weft_ctx_user() in `each`, by default the caller's.
} weft_depth_pass_desc;

WEFT_API weft_status weft_ctx_pass_by_depth_with_sized(weft_ctx *ctx,
                                                       const weft_depth_pass_desc *desc,
                                                       size_t desc_size);

/// The general form of weft_ctx_pass_by_depth(): under weft_reads_relation(), and not in a parallel
/// call. Returns when all calls have ended, with their first failure.
WEFT_INLINE weft_status weft_ctx_pass_by_depth_with(weft_ctx *ctx,
                                                    const weft_depth_pass_desc *desc) {
    return weft_ctx_pass_by_depth_with_sized(ctx, desc, sizeof *desc);
}

WEFT_END_C

#endif
