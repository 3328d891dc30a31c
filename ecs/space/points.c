// An index's columns and candidates, as one call sees them. Each ctx has its own weft_points, so
// that a call which takes only that can fail the right system.
#include "ecs/call/output.h"
#include "ecs/space/searcher.h"
#include "ecs/space/walk.h"

_Static_assert(sizeof(struct cell_walk) <= sizeof((weft_candidates *)0)->state &&
                   MAX_RUNS * sizeof(weft_point_run) == sizeof((weft_candidates *)0)->runs,
               "a walk fits in its public struct");

const weft_points *weft_ctx_points(weft_ctx *ctx, weft_space handle) {
    static const struct ctx_points none;
    const struct space *const space = space_to_search(ctx, handle);
    if (!space) return &none.points;
    if (!weft__searcher_reserve(ctx, 0, 0)) return &space->shared_points.points;
    struct ctx_points *known = ctx->searcher->points;
    while (known && known->index != space->index) known = known->next;
    if (known) return &known->points;
    known = CTX_NEW(ctx, struct ctx_points, 1);
    if (!known) return &space->shared_points.points;
    *known = space->shared_points;
    known->ctx = ctx;
    known->next = ctx->searcher->points;
    ctx->searcher->points = known;
    return &known->points;
}

const void *weft_points_carried(const weft_points *points, size_t nth, size_t size) {
    const struct ctx_points *const own = (const struct ctx_points *)points;
    const struct space *const space = own->space;
    if (space && nth < space->carried_count && size == space->carried[nth]->size)
        return own->index->carried[nth];
    if (!space || !own->ctx) return NULL;
    if (nth >= space->carried_count) {
        weft__violate(own->ctx, WEFT_ERR_ACCESS,
                      "asked for carried value %zu of space %s, which carries %u; add it to .carry",
                      nth, space->type.named.name, space->carried_count);
    } else {
        weft__violate_size(own->ctx, space->carried[nth], size);
    }
    return weft__dummy_buffer(own->ctx, size <= WEFT_MAX_VALUE_SIZE ? size * points->count : size);
}

ALWAYS_INLINE bool take_runs(weft_candidates *candidates, struct cell_walk *walk) {
    candidates->taken = 0;
    candidates->count = walk->more ? walk_runs(walk, candidates->runs) : 0;
    candidates->more = walk->more;
    if (walk->more) memcpy(candidates->state, walk, sizeof *walk);
    return candidates->count;
}

weft_candidates *weft_candidates_begin(weft_candidates *walk, const weft_points *points,
                                       const void *at, double radius) {
    const struct ctx_points *const own = (const struct ctx_points *)points;
    struct cell_walk cells;
    struct sphere sphere;
    cells.more = false;
    if (own->ctx && read_sphere(own->ctx, own->space, at, radius, &sphere))
        walk_init(&cells, &own->space->grid, own->index, sphere.at, sphere.radius);
    (void)take_runs(walk, &cells);
    return walk;
}

bool weft_candidates_refill(weft_candidates *walk) {
    struct cell_walk cells;
    memcpy(&cells, walk->state, sizeof cells);
    return take_runs(walk, &cells);
}
