// A search lists the runs of its cells, makes room for all of their points, and scans them.
#include "ecs/space/within.h"

#include "ecs/space/walk.h"

/// An entity has at most one point in a list, but for rounding at a radius of half the box.
ALWAYS_INLINE size_t leave_out(const struct space *space, weft_entity except, uint32_t *found,
                               size_t count) {
    const weft_entity *const entities = space->index->points.entities;
#pragma GCC unroll 4
    for (size_t i = count; i--;) {
        if (LIKELY(entities[found[i]] != except)) continue;
        memmove(found + i, found + i + 1, (--count - i) * sizeof *found);
        if (!space->grid.reaches_round) break;
    }
    return count;
}

ALWAYS_INLINE weft_found find_within(weft_ctx *ctx, const struct space *space,
                                     const struct sphere *sphere, weft_entity except) {
    const struct index *const index = space->index;
    struct cell_walk walk;
    walk_init(&walk, &space->grid, index, sphere->at, sphere->radius);
    size_t count = 0;
    do {
        weft_point_run runs[MAX_RUNS];
        const uint32_t run_count = walk.more ? walk_runs(&walk, runs) : 0;
        const size_t needed = count + walk.points + VECTOR_SLACK;
        if (UNLIKELY(needed > ctx->found_room) && !weft__searcher_reserve(ctx, needed, count))
            return (weft_found){0};
        uint32_t *const found = ctx->searcher->found;
        count =
            (size_t)(space->scan(&index->points, sphere, runs, run_count, found + count) - found);
    } while (UNLIKELY(walk.more));
    if (except) count = leave_out(space, except, ctx->searcher->found, count);
    return (weft_found){count, ctx->searcher->found};
}

weft_found weft__find_within(weft_ctx *ctx, const struct space *space, const struct sphere *sphere,
                             weft_entity except) {
    return find_within(ctx, space, sphere, except);
}

weft_found weft_ctx_within_except(weft_ctx *ctx, weft_space handle, const void *at, double radius,
                                  weft_entity except) {
    const struct space *const space = space_to_search(ctx, handle);
    struct sphere sphere;
    if (!space || !read_sphere(ctx, space, at, radius, &sphere)) return (weft_found){0};
    return find_within(ctx, space, &sphere, except);
}

weft_found weft_ctx_within(weft_ctx *ctx, weft_space space, const void *at, double radius) {
    return weft_ctx_within_except(ctx, space, at, radius, 0);
}
