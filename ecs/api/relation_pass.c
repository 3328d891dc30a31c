// The pass over a relation by depth. Its order follows from the pairs' ages alone, and is kept
// until a pair is made or ended.
#include "ecs/call/violation.h"
#include "ecs/change/apply.h"
#include "ecs/pass/parallel.h"
#include "ecs/storage/relation.h"

enum { SOURCES_PER_RANGE = 256 };

/// Counts one more of a source's targets as placed, and places the source after its last.
/// `waiting` is indexed by each source's first pair.
static void release(struct relation *relation, uint32_t *waiting, uint32_t pair) {
    const uint32_t first = first_pair(relation, BY_SOURCE, relation->pairs.at[pair].source);
    if (!--waiting[first]) relation->depth_order.at[relation->depth_order.count++] = first;
}

static bool put_in_order(weft_ctx *ctx, struct relation *relation) {
    const weft_allocator *const memory = &ctx->world->memory;
    uint32_t *const waiting = BUMP_NEW(&ctx->thread->bump, uint32_t, relation->pairs.count);
    if (!waiting || !VEC_RESERVE(memory, relation->depth_order, relation->count)) return false;
    memset(waiting, 0, relation->pairs.count * sizeof *waiting);
    relation->depth_order.count = relation->levels.count = 0;
    const uint32_t oldest = relation->oldest;
    uint32_t sources = 0;
    for (uint32_t pair = oldest; pair; pair = next_pair(relation, BY_AGE, pair, oldest)) {
        sources += !waiting[first_pair(relation, BY_SOURCE, relation->pairs.at[pair].source)]++;
    }
    for (uint32_t pair = oldest; pair; pair = next_pair(relation, BY_AGE, pair, oldest)) {
        if (!first_pair(relation, BY_SOURCE, relation->pairs.at[pair].target))
            release(relation, waiting, pair);
    }
    for (uint32_t at = 0; at < relation->depth_order.count;) {
        const uint32_t end = relation->depth_order.count;
        if (!VEC_PUSH(memory, relation->levels, end)) return false;
        for (; at < end; at++) {
            const uint32_t first = first_pair(
                relation, BY_TARGET, relation->pairs.at[relation->depth_order.at[at]].source);
            for (uint32_t pair = first; pair; pair = next_pair(relation, BY_TARGET, pair, first)) {
                release(relation, waiting, pair);
            }
        }
    }
    relation->cyclic = relation->depth_order.count != sources;
    return true;
}

struct level {
    const struct relation *relation;
    const uint32_t *sources;
    weft_pair_fn *visit;
    void *arg;
};

static void visit_sources(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    const struct level *const level = arg;
    const struct relation *const relation = level->relation;
    for (size_t i = begin; i < end; i++) {
        const uint32_t first = level->sources[i];
        for (uint32_t pair = first; pair; pair = next_pair(relation, BY_SOURCE, pair, first)) {
            ctx->source = relation->pairs.at[pair].source;
            ctx->target = relation->pairs.at[pair].target;
            ctx->rows++;
            level->visit(ctx, ctx->source, ctx->target, payload_of(relation, pair), level->arg);
        }
    }
}

weft_status weft_ctx_pass_by_depth(weft_ctx *ctx, weft_relation handle, weft_pair_fn *visit,
                                   void *arg) {
    weft_status status = check_right(ctx, KIND_RELATION, handle.id, MAY_READ);
    if (status) return status;
    if (!visit)
        return weft__violate(ctx, WEFT_ERR_INVALID, "gave weft_ctx_pass_by_depth() no function");
    if (ctx->mode & CTX_PARALLEL) {
        return weft__violate(ctx, WEFT_ERR_ACCESS,
                             "made a pass by depth in a parallel call; make it from .run");
    }
    struct relation *const relation = relation_at(ctx->world, handle_index(handle.id));
    spin_acquire(&relation->lock); // Its readers may run together.
    const bool ordered = relation->ordered = relation->ordered || put_in_order(ctx, relation);
    spin_release(&relation->lock);
    if (!ordered)
        return weft__violate(ctx, WEFT_ERR_NO_MEMORY, "had no memory to order %s by depth",
                             relation->type.named.name);
    if (relation->cyclic) {
        return weft__violate(ctx, WEFT_ERR_CYCLE,
                             "made a pass by depth over %s, whose pairs form a cycle; "
                             "end one of them",
                             relation->type.named.name);
    }
    const bool owner = ctx->mode & CTX_OWNER;
    if (owner) ctx->world->iterating++;
    for (uint32_t depth = 0, begin = 0; depth < relation->levels.count;
         begin = relation->levels.at[depth++]) {
        struct level level = {relation, relation->depth_order.at + begin, visit, arg};
        const weft_status result =
            weft__for(ctx, relation->levels.at[depth] - begin, SOURCES_PER_RANGE, visit_sources,
                      &level, CTX_BY_DEPTH);
        if (!status) status = result;
    }
    if (owner) {
        ctx->world->iterating--;
        weft__drain(ctx->world);
    }
    return status;
}
