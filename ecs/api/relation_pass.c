// The passes over a relation by depth: of its pairs, or of a query's views.
#include "ecs/api/ctx_pass.h"
#include "ecs/call/violation.h"
#include "ecs/change/apply.h"
#include "ecs/core/archetype_order.h"
#include "ecs/pass/levels.h"
#include "ecs/storage/builtin.h"
#include "ecs/storage/depth_order.h"

enum { ENTITIES_PER_RANGE = 256 };

struct level {
    const struct relation *relation;
    enum ring ring; // The list of the entity that a visit may edit.
    const uint32_t *firsts;
    weft_pair_fn *visit;
    void *arg;
};

static void visit_pairs(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    const struct level level = *(const struct level *)arg;
    const weft_world *const world = ctx->world;
    const bool has_prefabs = world->hierarchy.prefab, upward = level.ring == BY_TARGET;
    for (size_t i = begin; i < end; i++) {
        const uint32_t first = level.firsts[i];
        for (uint32_t at = first; at; at = next_pair(level.relation, level.ring, at, first)) {
            const struct pair *const pair = &level.relation->pairs.at[at];
            if (has_prefabs && (is_prefab(world, place_of(world, pair->source)) ||
                                (upward && is_prefab(world, place_of(world, pair->target)))))
                continue;
            ctx->source = upward ? pair->target : pair->source;
            ctx->target = upward ? pair->source : pair->target;
            ctx->rows++;
            level.visit(ctx, pair->source, pair->target, payload_of(level.relation, at), level.arg);
        }
    }
}

static weft_status pass_pairs(weft_ctx *ctx, struct relation *relation,
                              const weft_depth_pass_desc *desc) {
    const enum ring ring = desc->upward ? BY_TARGET : BY_SOURCE;
    const struct depth_order *const order = weft__depth_order(&ctx->world->memory, relation, ring);
    if (!order)
        return weft__violate(ctx, WEFT_ERR_NO_MEMORY, "had no memory to order %s by depth",
                             relation->type.named.name);
    if (order->cyclic) {
        return weft__violate(ctx, WEFT_ERR_CYCLE,
                             "made a pass by depth over %s, whose pairs form a cycle; "
                             "end one of them",
                             relation->type.named.name);
    }
    weft_status status = WEFT_OK;
    for (uint32_t depth = 0, begin = 0; depth < order->levels.count;
         begin = order->levels.at[depth++]) {
        struct level level = {relation, ring, order->firsts.at + begin, desc->visit, desc->user};
        const weft_status result = weft__for(ctx, order->levels.at[depth] - begin,
                                             ENTITIES_PER_RANGE, visit_pairs, &level, CTX_BY_DEPTH);
        if (!status) status = result;
    }
    return status;
}

static weft_status pass_views(weft_ctx *ctx, struct relation *relation,
                              const weft_depth_pass_desc *desc) {
    if (!relation->exclusive || !relation->acyclic) {
        return weft__violate(ctx, WEFT_ERR_INVALID,
                             "asked for views by depth in %s; register it as exclusive and "
                             "acyclic, or visit its pairs",
                             relation->type.named.name);
    }
    const weft_query *query = desc->query;
    const weft_status status = weft__check_pass_query(ctx, &query);
    if (status) return status;
    if (ctx->mode & CTX_OWNER) sort_archetypes(ctx->world);
    struct pass pass;
    pass_init(&pass, ctx, query, desc->each, true);
    if (desc->user) pass.user = desc->user;
    return weft__pass_levels(&pass, relation, desc->upward);
}

static weft_status pass_by_depth(weft_ctx *ctx, const weft_depth_pass_desc *desc) {
    weft_status status = check_right(ctx, KIND_RELATION, desc->relation.id, MAY_READ);
    if (status) return status;
    if (!desc->visit == !desc->each) {
        return weft__violate(ctx, WEFT_ERR_INVALID, "gave a pass by depth %s",
                             desc->each ? "both .each and .visit; keep one" : "no function");
    }
    if (ctx->mode & CTX_PARALLEL) {
        return weft__violate(ctx, WEFT_ERR_ACCESS,
                             "made a pass by depth in a parallel call; make it from .run");
    }
    struct relation *const relation = relation_at(ctx->world, handle_index(desc->relation.id));
    const bool owner = ctx->mode & CTX_OWNER;
    if (owner) ctx->world->iterating++;
    status = desc->each ? pass_views(ctx, relation, desc) : pass_pairs(ctx, relation, desc);
    if (owner) {
        ctx->world->iterating--;
        weft__drain(ctx->world);
    }
    return status;
}

weft_status weft_ctx_pass_by_depth(weft_ctx *ctx, weft_relation relation, weft_pair_fn *visit,
                                   void *arg) {
    return pass_by_depth(
        ctx, &(weft_depth_pass_desc){.relation = relation, .visit = visit, .user = arg});
}

weft_status weft_ctx_pass_by_depth_with_sized(weft_ctx *ctx, const weft_depth_pass_desc *given,
                                              size_t desc_size) {
    weft_depth_pass_desc desc = {0};
    if (given) memcpy(&desc, given, min_size(desc_size, sizeof desc));
    if (given && sets_more_than(given, desc_size, sizeof desc)) {
        return weft__violate(ctx, WEFT_ERR_VERSION,
                             "made a pass that sets members of a newer Weft; upgrade the library");
    }
    return pass_by_depth(ctx, &desc);
}
