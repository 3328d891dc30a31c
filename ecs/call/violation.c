// The messages for what a call does without the right to, and what it gets in place of a result.
#include "ecs/call/violation.h"

#include <stdarg.h>
#include <stdio.h>

#include "ecs/call/output.h"
#include "ecs/core/dummy.h"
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
    (void)weft__vformat(message + length, sizeof message - length, format, arguments);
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
    if (right == MAY_STAMP) return "reads_stamp";
    if (right == MAY_TOGGLE) return "toggles";
    return right == MAY_WRITE ? weft__kinds[kind]->write_term : weft__kinds[kind]->read_term;
}

weft_status weft__refuse(weft_ctx *ctx, enum kind kind, uint64_t id, enum right right) {
    if (!is_handle(ctx->world, kind, id)) return weft__violate_handle(ctx, kind, id);
    if (ctx->mode & CTX_SHOULD_RUN && kind != KIND_RESOURCE) return weft__violate_should_run(ctx);
    return weft__violate(ctx, WEFT_ERR_ACCESS,
                         "%s %s %s without declaring it; add weft_%s() to its .access",
                         right & (MAY_WRITE | MAY_TOGGLE) ? "wrote" : "read", kind_name(kind),
                         named_at(ctx->world, kind, handle_index(id))->name, term_for(kind, right));
}

void *weft__dummy_buffer(weft_ctx *ctx, size_t size) {
    void *const memory = weft__bump_take(
        &ctx->thread->bump, size, max_size(CACHE_LINE, min_size(size & -size, WEFT_MAX_ALIGNMENT)));
    if (memory) return memset(memory, 0, size);
    share_flag(&ctx->system->out_of_memory);
    return weft__dummy_take(ctx->world, size);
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
