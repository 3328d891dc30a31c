// A call's own things (time, locals, resources, scratch), and the messages for its violations.
#include "ecs/call/ctx.h"

#include <stdarg.h>
#include <stdio.h>

#include "ecs/call/output.h"
#include "ecs/storage/query.h"

weft_status weft__violate(weft_ctx *ctx, weft_status status, const char *format, ...) {
    if (status == WEFT_ERR_NO_MEMORY) share_flag(&ctx->system->out_of_memory);
    if (ctx->status) return status;
    ctx->status = status;
    char message[MESSAGE_SIZE];
    const char *const name = ctx->system->name;
    const size_t length = (size_t)(name ? snprintf(message, sizeof message, "system \"%s\" ", name)
                                        : snprintf(message, sizeof message, "a callback "));
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    const size_t size = strlen(message) + 1;
    struct output_block *const block = weft__output_block_open(ctx, OUTPUT_MESSAGE, size, NULL);
    if (block) {
        block->detail = status;
        block->next = (char *)memcpy(block->next, message, size) + size;
    }
    return status;
}

weft_status weft__violate_size(weft_ctx *ctx, const struct type *type, size_t size) {
    return weft__violate(ctx, WEFT_ERR_SIZE,
                         "gave a size of %zu bytes for %s, which has %u; use its own type", size,
                         type->named.name, type->size);
}

weft_status weft__violate_handle(weft_ctx *ctx, enum kind kind, uint64_t id) {
    char phrase[64];
    const weft_status status = weft__explain_handle(kind, id, phrase);
    return weft__violate(ctx, status, "used %s; use a handle that this world returned", phrase);
}

weft_status weft__violate_should_run(weft_ctx *ctx) {
    return weft__violate(ctx, WEFT_ERR_ACCESS,
                         "did more in should_run than read resources and "
                         "locals; move that to the system itself");
}

static const char *term_for(enum kind kind, enum right right) {
    switch (kind) {
    case KIND_RESOURCE: return right == MAY_WRITE ? "writes_resource" : "reads_resource";
    case KIND_RELATION: return right == MAY_WRITE ? "writes_relation" : "reads_relation";
    case KIND_QUEUE: return right == MAY_WRITE ? "emits" : "consumes";
    default: break;
    }
    if (right == MAY_STAMP) return "reads_stamp";
    if (right == MAY_TOGGLE) return "toggles";
    return right == MAY_WRITE ? "writes" : "reads";
}

weft_status weft__refuse(weft_ctx *ctx, enum kind kind, uint64_t id, enum right right) {
    if (!is_handle(ctx->world, kind, id)) return weft__violate_handle(ctx, kind, id);
    if (ctx->mode & CTX_SHOULD_RUN && kind != KIND_RESOURCE) return weft__violate_should_run(ctx);
    return weft__violate(ctx, WEFT_ERR_ACCESS,
                         "%s %s %s without declaring it; add weft_%s() to its .access",
                         right & (MAY_WRITE | MAY_TOGGLE) ? "wrote" : "read", weft__kind_name(kind),
                         named_at(ctx->world, kind, handle_index(id))->name, term_for(kind, right));
}

void *weft__dummy_buffer(weft_ctx *ctx, size_t size) {
    void *const memory = weft__bump_take(
        &ctx->thread->bump, size, max_size(CACHE_LINE, min_size(size & -size, WEFT_MAX_ALIGNMENT)));
    if (memory) return memset(memory, 0, size);
    share_flag(&ctx->system->out_of_memory);
    return size <= ctx->world->value_buffer_size ? ctx->world->value_buffer : NULL;
}

bool weft__pass_holds(const weft_ctx *ctx, uint32_t component, uint32_t rights) {
    for (; ctx && ctx->mode & CTX_PARALLEL; ctx = ctx->parent) {
        const weft_query *const query = ctx->query;
        if (query && query->write_bloom & bloom_bit(component) &&
            weft__query_rights(query, component) & rights)
            return true;
    }
    return false;
}

double weft_ctx_dt(const weft_ctx *ctx) {
    return ctx->system->sched ? ctx->system->sched->dt : 0;
}

double weft_ctx_elapsed(const weft_ctx *ctx) {
    return ctx->system->elapsed +
           (ctx->mode & (CTX_RUNNING | CTX_SHOULD_RUN) ? weft_ctx_dt(ctx) : 0);
}

uint64_t weft_ctx_tick(const weft_ctx *ctx) {
    return ctx->system->sched ? ctx->system->sched->tick : 0;
}

uint64_t weft_ctx_own_stamp(const weft_ctx *ctx) {
    return stamp_of(ctx);
}

void weft_ctx_fail(weft_ctx *ctx, const char *message) {
    weft__violate(ctx, WEFT_ERR_FAILED, "failed: %s", message ? message : "it gave no reason");
}

static void say_nothing(void *user, weft_status status, const char *message) {
    (void)user, (void)status, (void)message;
}

weft_world *weft_ctx_world(weft_ctx *ctx) {
    // Every call checks the owner before it writes, so this one is never written.
    static const weft_world closed = {.owner = OWNER_SYSTEMS, .diagnostics = {say_nothing, NULL}};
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
    const uint64_t stream =
        hash_combine(hash_combine(ctx->world->seed, ctx->system->name_hash), weft_ctx_tick(ctx));
    return hash_combine(stream ^ entity, draw);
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
    const struct resource *const resource =
        (struct resource *)named_at(ctx->world, KIND_RESOURCE, handle_index(handle.id));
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
