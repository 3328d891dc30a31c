// What every search starts with: the checks, and the memory that its ctx keeps between searches.
#ifndef WEFT_ECS_SPACE_SEARCHER_H
#define WEFT_ECS_SPACE_SEARCHER_H

#include "ecs/call/violation.h"
#include "ecs/space/space.h"

struct neighbour {
    double square; // Of its distance.
    uint32_t point;
};

struct searcher {
    uint32_t *found; // The ctx's `found_room` is its size.
    struct neighbour *nearest;
    size_t nearest_room;
    struct ctx_points *points; // What weft_ctx_points() has returned.
};

/// Makes the ctx's searcher if it has none, with room to find `needed` points. It keeps the first
/// `kept`. Returns false after failing the ctx.
bool weft__searcher_reserve(weft_ctx *ctx, size_t needed, size_t kept);

COLD void weft__refuse_unbuilt(weft_ctx *ctx, const struct space *space);
COLD void weft__refuse_sphere(weft_ctx *ctx, const struct space *space, double radius);
COLD void weft__refuse_beyond_halo(weft_ctx *ctx, const struct space *space,
                                   const struct sphere *sphere);

/// The space, if the call may search it and it has an index; else NULL, after failing the ctx.
ALWAYS_INLINE const struct space *space_to_search(weft_ctx *ctx, weft_space handle) {
    if (UNLIKELY(check_right(ctx, KIND_SPACE, handle.id, MAY_READ))) return NULL;
    const struct space *const space = space_at(ctx->world, handle_index(handle.id));
    if (LIKELY(index_of(ctx->world, space))) return space;
    weft__refuse_unbuilt(ctx, space);
    return NULL;
}

/// Returns false after failing the ctx.
ALWAYS_INLINE bool read_sphere(weft_ctx *ctx, const struct space *space, const void *at,
                               double radius, struct sphere *sphere) {
    if (LIKELY(at && radius >= 0 && radius <= space->grid.reach)) {
        read_position(&space->grid, at, sphere->at);
        sphere->radius = rounded(&space->grid, radius);
        if (LIKELY(is_in_grid(&space->grid, sphere->at))) {
            if (!space->halo || holds_sphere(&space->halo->searchable, sphere->at, radius))
                return true;
            weft__refuse_beyond_halo(ctx, space, sphere);
            return false;
        }
    }
    weft__refuse_sphere(ctx, space, radius);
    return false;
}

#endif
