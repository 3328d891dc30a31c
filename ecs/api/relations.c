// The public calls on pairs, but for the pass by depth.
#include "ecs/call/violation.h"
#include "ecs/change/apply.h"
#include "ecs/change/pairs.h"
#include "ecs/storage/relation.h"

static weft_status check_pair(const weft_world *world, weft_entity source, weft_entity target,
                              const char *call) {
    if (!locate(world, source).chunk) return weft__dead_entity(world, source, call);
    if (!locate(world, target).chunk) return weft__dead_entity(world, target, call);
    return check_structural(world, call);
}

weft_status weft_relate(weft_world *world, weft_relation relation, weft_entity source,
                        weft_entity target, const void *payload, size_t size) {
    weft_status status = check_entry(world, __func__);
    if (!status) status = check_data(world, KIND_RELATION, relation.id, payload, size, __func__);
    if (status) return status;
    if (world->change.hook)
        return weft_cmd_relate(world->change.hook, relation, source, target, payload, size);
    status = check_pair(world, source, target, __func__);
    if (status) return status;
    return finish_change(world, weft__relate(world, relation_at(world, handle_index(relation.id)),
                                             source, target, payload));
}

weft_status weft_unrelate(weft_world *world, weft_relation relation, weft_entity source,
                          weft_entity target) {
    weft_status status = check_handle(world, KIND_RELATION, relation.id, __func__);
    if (status) return status;
    if (world->change.hook) return weft_cmd_unrelate(world->change.hook, relation, source, target);
    status = check_pair(world, source, target, __func__);
    if (status) return status;
    return finish_change(world, weft__unrelate(world, relation_at(world, handle_index(relation.id)),
                                               source, target));
}

// What a weft_pairs keeps in `opaque`. With RING_COUNT for a ring, there is just the one pair.
enum { RELATION, RING, FIRST, NEXT };

static weft_pairs look_up(const weft_world *world, weft_relation handle, weft_entity source,
                          weft_entity target) {
    if ((source && !locate(world, source).chunk) || (target && !locate(world, target).chunk) ||
        !(source || target)) {
        return (weft_pairs){0};
    }
    const struct relation *const relation = relation_at(world, handle_index(handle.id));
    const enum ring ring = !target ? BY_SOURCE : !source ? BY_TARGET : RING_COUNT;
    const uint32_t first = ring == RING_COUNT ? weft__pair_find(relation, source, target)
                                              : first_pair(relation, ring, source | target);
    return (weft_pairs){.opaque = {(uintptr_t)relation, ring, first, first}};
}

weft_pairs weft_pairs_of(const weft_world *world, weft_relation relation, weft_entity source,
                         weft_entity target) {
    if (check_handle(world, KIND_RELATION, relation.id, __func__)) return (weft_pairs){0};
    return look_up(world, relation, source, target);
}

weft_pairs weft_ctx_pairs_of(weft_ctx *ctx, weft_relation relation, weft_entity source,
                             weft_entity target) {
    if (check_right(ctx, KIND_RELATION, relation.id, MAY_READ)) return (weft_pairs){0};
    return look_up(ctx->world, relation, source, target);
}

bool weft_pairs_next(weft_pairs *pairs) {
    const struct relation *const relation = (const struct relation *)pairs->opaque[RELATION];
    const uint32_t index = (uint32_t)pairs->opaque[NEXT];
    if (!index || index >= relation->pairs.count) return false;
    const enum ring ring = (enum ring)pairs->opaque[RING];
    pairs->source = relation->pairs.at[index].source;
    pairs->target = relation->pairs.at[index].target;
    pairs->payload = payload_of(relation, index);
    pairs->opaque[NEXT] =
        ring == RING_COUNT ? 0 : next_pair(relation, ring, index, (uint32_t)pairs->opaque[FIRST]);
    return true;
}

void *weft_ctx_edit_pair(weft_ctx *ctx, weft_relation handle, weft_entity source,
                         weft_entity target, size_t size) {
    if (check_right(ctx, KIND_RELATION, handle.id, MAY_WRITE)) return NULL;
    struct relation *const relation = relation_at(ctx->world, handle_index(handle.id));
    if (size != relation->type.size) {
        weft__violate_size(ctx, &relation->type, size);
        return NULL;
    }
    if (relation == ctx->world->hierarchy.name) {
        weft__violate(ctx, WEFT_ERR_ACCESS, "edited a name in place; use weft_cmd_set_name()");
        return NULL;
    }
    if (ctx->mode & CTX_PARALLEL) {
        weft__violate(ctx, WEFT_ERR_ACCESS,
                      "edited a pair of %s in a parallel call; use weft_cmd_relate()",
                      relation->type.named.name);
        return NULL;
    }
    weft_pairs pairs =
        source && target ? look_up(ctx->world, handle, source, target) : (weft_pairs){0};
    if (!weft_pairs_next(&pairs)) return NULL;
    mark_pair(relation, (uint32_t)pairs.opaque[FIRST]);
    return (void *)pairs.payload;
}
