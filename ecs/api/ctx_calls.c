// The public calls on a call's own things: time, locals, resources and scratch.
#include "ecs/call/output.h"
#include "ecs/call/random.h"
#include "ecs/call/violation.h"

double weft_ctx_dt(const weft_ctx *ctx) {
    return ctx->system->sched ? ctx->system->sched->dt : 0;
}

double weft_ctx_elapsed(const weft_ctx *ctx) {
    return ctx->system->elapsed +
           (ctx->mode & (CTX_RUNNING | CTX_SHOULD_RUN) ? weft_ctx_dt(ctx) : 0);
}

uint64_t weft_ctx_tick(const weft_ctx *ctx) {
    return tick_of(ctx);
}

uint64_t weft_ctx_own_stamp(const weft_ctx *ctx) {
    return stamp_of(ctx);
}

void weft_ctx_fail(weft_ctx *ctx, const char *message) {
    weft__violate(ctx, WEFT_ERR_FAILED, "failed: %s", message ? message : "it gave no reason");
}

weft_world *weft_ctx_world(weft_ctx *ctx) {
    // Every call checks the owner before it writes, so this one is never written.
    static const weft_world closed = {.owner = OWNER_NEVER};
    if (ctx->mode & CTX_OWNER) return ctx->world;
    if (ctx->mode & CTX_SHOULD_RUN) {
        weft__violate_should_run(ctx);
    } else {
        weft__violate(ctx, WEFT_ERR_ACCESS, "asked for the world %s; use commands%s",
                      ctx->mode & CTX_PARALLEL ? "in a parallel call" : "while others may run",
                      ctx->mode & CTX_PARALLEL ? "" : ", or make it exclusive or structural");
    }
    return (weft_world *)&closed;
}

uint64_t weft_ctx_random(const weft_ctx *ctx, weft_entity entity, uint32_t draw) {
    return random_from(ctx, ctx->world->seed, entity, draw);
}

void *weft_ctx_scratch(weft_ctx *ctx, size_t size) {
    return weft__ctx_take(ctx, size, CACHE_LINE);
}

const void *weft_ctx_locals(weft_ctx *ctx, size_t size) {
    if (LIKELY(size == ctx->system->locals_size)) return ctx->system->locals;
    weft__violate(ctx, WEFT_ERR_SIZE,
                  "asked for %zu bytes of locals, but has %zu; set its .locals_size", size,
                  ctx->system->locals_size);
    return weft__dummy_buffer(ctx, size);
}

void *weft_ctx_edit_locals(weft_ctx *ctx, size_t size) {
    if (LIKELY(!(ctx->mode & (CTX_PARALLEL | CTX_SHOULD_RUN))))
        return (void *)weft_ctx_locals(ctx, size);
    if (ctx->mode & CTX_SHOULD_RUN) weft__violate_should_run(ctx);
    weft__violate(ctx, WEFT_ERR_ACCESS, "edited its locals in a parallel call; use a reduction");
    return weft__dummy_buffer(ctx, size);
}

NO_INLINE static void *check_resource(weft_ctx *ctx, weft_resource handle, size_t size,
                                      enum right right) {
    const struct grant *const grant = grant_for(ctx->system, handle.id);
    if (!is_handle(ctx->world, KIND_RESOURCE, handle.id) ||
        !(ctx->mode & CTX_WHOLE || (grant && grant->rights & right))) {
        weft__refuse(ctx, KIND_RESOURCE, handle.id, right);
        return weft__dummy_buffer(ctx, size);
    }
    const struct resource *const resource = resource_of(ctx->world, handle);
    if (size != resource->type.size) {
        weft__violate_size(ctx, &resource->type, size);
    } else if (right == MAY_WRITE && ctx->mode & CTX_SHOULD_RUN) {
        weft__violate_should_run(ctx);
    } else if (right == MAY_WRITE && ctx->mode & CTX_OWN_ROWS) {
        weft__violate(ctx, WEFT_ERR_ACCESS,
                      "wrote resource %s in a parallel view; write it in "
                      ".reduce.finish",
                      resource->type.named.name);
    } else {
        return resource->value;
    }
    return weft__dummy_buffer(ctx, size);
}

ALWAYS_INLINE void *resource_for(weft_ctx *ctx, weft_resource handle, size_t size,
                                 enum right right) {
    const struct grant *const grant = grant_for(ctx->system, handle.id);
    const bool barred = right == MAY_WRITE && ctx->mode & (CTX_SHOULD_RUN | CTX_OWN_ROWS);
    if (LIKELY(grant && grant->rights & right && grant->size == size && grant->value && !barred))
        return grant->value;
    return check_resource(ctx, handle, size, right);
}

const void *weft_ctx_resource(weft_ctx *ctx, weft_resource resource, size_t size) {
    return resource_for(ctx, resource, size, MAY_READ);
}

void *weft_ctx_edit_resource(weft_ctx *ctx, weft_resource resource, size_t size) {
    return resource_for(ctx, resource, size, MAY_WRITE);
}
