// The public calls with which a system makes passes of its own, and the checks that keep parallel
// ones apart.
#include "ecs/api/ctx_pass.h"

#include "ecs/call/violation.h"
#include "ecs/core/archetype_order.h"
#include "ecs/pass/pass.h"
#include "ecs/storage/query.h"

weft_status weft_ctx_for(weft_ctx *ctx, size_t count, size_t grain, weft_ctx_range_fn *range,
                         void *arg) {
    if (ctx->mode & CTX_SHOULD_RUN) return weft__violate_should_run(ctx);
    if (!range) return weft__violate(ctx, WEFT_ERR_INVALID, "gave weft_ctx_for() no function");
    return weft__for(ctx, count, grain, range, arg, 0);
}

static bool may_use(const weft_ctx *ctx, const weft_query *query) {
    const struct system_state *const system = ctx->system;
    if (query == system->query) return true;
    for (uint32_t i = 0; i < system->queries.count; i++) {
        if (system->queries.at[i] == query) return true;
    }
    return ctx->mode & CTX_WHOLE && query->world == ctx->world;
}

/// Whether a parallel call could meet the writes of another in this query's rows.
static bool races(const weft_ctx *ctx, const weft_query *query) {
    if (query->write_bloom || (ctx->mode & CTX_OWN_ROWS && query == ctx->system->query))
        return true;
    bool by_depth = false;
    for (const weft_ctx *call = ctx; call; call = call->parent)
        by_depth |= (call->mode & CTX_BY_DEPTH) != 0;
    for (uint32_t i = 0; i < query->term_count; i++) {
        const uint32_t rights = weft__term_rights(query->terms[i].kind),
                       index = query->terms[i].index;
        const uint32_t against = rights & MAY_READ ? MAY_WRITE | MAY_TOGGLE : MAY_TOGGLE;
        if (!rights) continue;
        if (weft__pass_holds(ctx, index, against)) return true;
        if (!by_depth) continue;
        const struct grant *const grant =
            grant_for(ctx->system, ctx->world->registries[KIND_COMPONENT].base + index);
        if (ctx->mode & CTX_WHOLE || (grant && grant->rights & against)) return true;
    }
    return false;
}

weft_status weft__check_pass_query(weft_ctx *ctx, const weft_query **query) {
    if (ctx->mode & CTX_SHOULD_RUN) return weft__violate_should_run(ctx);
    if (!*query) *query = ctx->system->query;
    if (!*query)
        return weft__violate(ctx, WEFT_ERR_INVALID, "made a pass, but has no query; give it one");
    if (!may_use(ctx, *query)) {
        return weft__violate(ctx, WEFT_ERR_ACCESS,
                             "visited a query without declaring it; add "
                             "weft_uses_query() to its .access");
    }
    if (!(ctx->mode & CTX_PARALLEL) || !races(ctx, *query)) return WEFT_OK;
    return weft__violate(ctx, WEFT_ERR_ACCESS,
                         "visited, in a parallel call, a query that other calls "
                         "may be writing; use a read-only query of other components");
}

weft_status weft_ctx_pass_sized(weft_ctx *ctx, const weft_pass_desc *given, size_t desc_size) {
    weft_pass_desc desc = {0};
    if (given) memcpy(&desc, given, min_size(desc_size, sizeof desc));
    if (given && sets_more_than(given, desc_size, sizeof desc)) {
        return weft__violate(ctx, WEFT_ERR_VERSION,
                             "made a pass that sets members of a newer Weft; upgrade the library");
    }
    if (!desc.each || !is_reduce_valid(&desc.reduce)) {
        return weft__violate(ctx, WEFT_ERR_INVALID, "made a pass with %s",
                             desc.each ? "a .reduce that lacks its size or its fold" : "no .each");
    }
    const weft_status status = weft__check_pass_query(ctx, &desc.query);
    if (status) return status;
    struct pass pass;
    pass_init(&pass, ctx, desc.query, desc.each, desc.parallel);
    if (desc.user) pass.user = desc.user;
    if (desc.grain) pass.grain = desc.grain;
    if (desc.reduce.size) weft__pass_reduce(&pass, &desc.reduce);
    pass.ordinals = desc.ordinals;
    return weft__pass_run(&pass, desc.total);
}

size_t weft_ctx_count(weft_ctx *ctx, const weft_query *query) {
    if (weft__check_pass_query(ctx, &query)) return 0;
    if (ctx->mode & CTX_OWNER) sort_archetypes(ctx->world);
    return weft__count_rows(query, scope_of(ctx, query));
}
