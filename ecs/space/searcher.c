// A ctx's memory for searches, and the messages for those that are refused.
#include "ecs/space/searcher.h"

#include "ecs/call/output.h"

enum { FIRST_FOUND_ROOM = 256 };

bool weft__searcher_reserve(weft_ctx *ctx, size_t needed, size_t kept) {
    if (ctx->found_room && needed <= ctx->found_room) return true;
    const size_t room = min_size(max_size(needed * 2, FIRST_FOUND_ROOM), UINT32_MAX);
    struct searcher *const searcher =
        ctx->found_room ? ctx->searcher : CTX_NEW(ctx, struct searcher, 1);
    uint32_t *const found = searcher ? CTX_NEW(ctx, uint32_t, room) : NULL;
    if (!found) return false;
    if (!ctx->found_room) *searcher = (struct searcher){0};
    if (searcher->found) memcpy(found, searcher->found, kept * sizeof *found);
    searcher->found = found;
    ctx->searcher = searcher;
    ctx->found_room = (uint32_t)room;
    return true;
}

void weft__refuse_unbuilt(weft_ctx *ctx, const struct space *space) {
    weft__violate(ctx, WEFT_ERR_ORDER,
                  "searched space %s, which no sync has built in this tick; add a sync of it in "
                  "this stage or an earlier one",
                  space->type.named.name);
}

void weft__refuse_sphere(weft_ctx *ctx, const struct space *space, double radius) {
    const char *const name = space->type.named.name;
    if (radius > space->grid.reach) {
        weft__violate(ctx, WEFT_ERR_LIMIT,
                      "searched space %s with a radius of %.17g, past its reach of %.17g; raise "
                      "its .reach",
                      name, radius, space->grid.reach);
    } else if (radius >= 0) {
        weft__violate(ctx, WEFT_ERR_INVALID,
                      "searched space %s at a position that is null, not finite, or outside a "
                      "wrapped axis",
                      name);
    } else {
        weft__violate(ctx, WEFT_ERR_INVALID,
                      "searched space %s with a radius that is negative or not a number", name);
    }
}

void weft__refuse_beyond_halo(weft_ctx *ctx, const struct space *space,
                              const struct sphere *sphere) {
    weft__violate(ctx, WEFT_ERR_LIMIT,
                  "searched space %s within %g of (%g, %g, %g), which is beyond its tile's halo; "
                  "search where the entity was at the sync, or raise the space's .reach",
                  space->type.named.name, sphere->radius, sphere->at[0], sphere->at[1],
                  sphere->at[2]);
}
