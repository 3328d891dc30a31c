// Spaces: finding the entities near a point.
//
// A sync (sched.h) builds a space's index, which is a copy: a parallel system may write what it
// searches. The index lasts until the space's next sync or the tick's end, and is never hashed or
// saved. Its points are in order of cell (z, y, x), and within a cell of key or of query order.
#ifndef WEFT_SPACE_H
#define WEFT_SPACE_H

#include <weft/key.h>
#include <weft/term.h>

WEFT_BEGIN_C

#define WEFT_MAX_SPACE_TERMS 8 ///< In `.filter`, and in `.carry`.

/// An `id` of 0 is null.
typedef struct weft_space {
    uint64_t id;
} weft_space;

typedef struct weft_space_desc {
    const char *name;
    weft_component position; ///< Its value starts with `dimensions` numbers of `type`.
    uint32_t dimensions;     ///< 2 or 3.
    weft_type type;          ///< WEFT_F32 or WEFT_F64.
    /// The box. A point beyond an edge that does not wrap belongs to the cell at that edge.
    double low[3], high[3];
    /// A position on a wrapped axis must lie from `low` to `high`, which counts as `low`.
    bool wrap[3];
    double reach;                           ///< The largest radius; at most half of a wrapped axis.
    double cell;                            ///< A cell's least side; default: `reach`.
    weft_term filter[WEFT_MAX_SPACE_TERMS]; ///< Further query terms, none of which may write.
    /// Values without hooks that are copied beside each point; zeros where absent or disabled.
    weft_component carry[WEFT_MAX_SPACE_TERMS];
    bool keyed; ///< Orders a cell by key. An entity with no key counts as key 0.
} weft_space_desc;

WEFT_API weft_space weft_space_register_sized(weft_world *world, const weft_space_desc *desc,
                                              size_t desc_size);

/// Returns a null handle if the descriptor is bad or its name is taken. Refused during a tick.
WEFT_INLINE weft_space weft_space_register(weft_world *world, const weft_space_desc *desc) {
    return weft_space_register_sized(world, desc, sizeof *desc);
}

/// Returns a null handle, quietly, if there is none of that name.
WEFT_API weft_space weft_space_find(const weft_world *world, const char *name);

/// For a system's `.access`: allows the calls below. Searchers do not conflict with each other.
WEFT_INLINE weft_term weft_searches(weft_space space) {
    return weft_term_of(WEFT_TERM_SEARCHES, space.id);
}

/// An index's columns. An entity near a wrapped edge has a further point beyond the opposite edge,
/// shifted by the box's length, so subtracting positions needs no care for the edges. Members may
/// be added at the end.
typedef struct weft_points {
    size_t count;
    const void *axes[3];  ///< Of the space's type.
    const weft_key *keys; ///< NULL unless the space is keyed.
    const weft_entity *entities;
} weft_points;

/// The result is for this call, on its thread, and is not to be copied. A refused call gives no
/// points.
WEFT_API const weft_points *weft_ctx_points(weft_ctx *ctx, weft_space space);

/// The column of the space's nth `.carry`. A refused call fails the system, and gives zeros.
WEFT_API const void *weft_points_carried(const weft_points *points, size_t nth, size_t size);
#define WEFT_CARRIED(points, Type, nth)                                                            \
    ((const Type *)weft_points_carried(points, nth, sizeof(Type)))

/// Indices into the columns. They last until this ctx's next search.
typedef struct weft_found {
    size_t count;
    const uint32_t *points;
} weft_found;

/// Finds, in the index's order, the points for which `dx*dx + dy*dy + dz*dz < radius*radius` in
/// the space's type. `at` is a position of that type. A refused search fails the system and finds
/// nothing: one before the sync, at a position that could not be indexed, or past the reach.
WEFT_API weft_found weft_ctx_within(weft_ctx *ctx, weft_space space, const void *at, double radius);

/// The nearest `k` of those points, by distance and then in the index's order.
WEFT_API weft_found weft_ctx_nearest(weft_ctx *ctx, weft_space space, const void *at, double radius,
                                     uint32_t k);

/// The same two, without the points of one entity. Others in the same place are still found.
WEFT_API weft_found weft_ctx_within_except(weft_ctx *ctx, weft_space space, const void *at,
                                           double radius, weft_entity except);
WEFT_API weft_found weft_ctx_nearest_except(weft_ctx *ctx, weft_space space, const void *at,
                                            double radius, uint32_t k, weft_entity except);

/// One loop in which `j` is each point of the cells that a search would touch, in the index's
/// order, with no test of distance. It is refused as a search is. Break and continue work, and the
/// body may search.
#define WEFT_EACH_CANDIDATE(points, at, radius, j)                                                 \
    for (weft_candidates weft_walk_##j,                                                            \
         *weft_once_##j = weft_candidates_begin(&weft_walk_##j, points, at, radius);               \
         weft_once_##j; weft_once_##j = NULL)                                                      \
        for (uint32_t j = 0, weft_end_##j = 0;                                                     \
             j < weft_end_##j || weft_candidates_next(&weft_walk_##j, &j, &weft_end_##j); j++)

// The rest is for WEFT_EACH_CANDIDATE alone. Its layout is permanent.

typedef struct weft_point_run {
    uint32_t begin, end;
} weft_point_run;

typedef struct weft_candidates {
    uint32_t taken, count; ///< Of the runs, none of which is empty.
    weft_point_run runs[16];
    bool more; ///< A refill may give further runs.
    uint64_t state[8];
} weft_candidates;

/// Returns `walk`.
WEFT_API weft_candidates *weft_candidates_begin(weft_candidates *walk, const weft_points *points,
                                                const void *at, double radius);
/// Returns whether it found runs.
WEFT_API bool weft_candidates_refill(weft_candidates *walk);

WEFT_INLINE bool weft_candidates_next(weft_candidates *walk, uint32_t *begin, uint32_t *end) {
    if (walk->taken == walk->count && !(walk->more && weft_candidates_refill(walk))) return false;
    *begin = walk->runs[walk->taken].begin;
    *end = walk->runs[walk->taken++].end;
    return true;
}

WEFT_END_C

#endif
