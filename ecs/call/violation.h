// Checking a call's rights, and failing it.
#ifndef WEFT_ECS_CALL_VIOLATION_H
#define WEFT_ECS_CALL_VIOLATION_H

#include "ecs/call/ctx.h"
#include "ecs/core/check.h"

/// Fails the call, and returns the status. The message follows the system's name.
COLD PRINTF(3) weft_status
    weft__violate(weft_ctx *ctx, weft_status status, const char *format, ...);

COLD weft_status weft__violate_size(weft_ctx *ctx, const struct type *type, size_t size);

COLD weft_status weft__violate_handle(weft_ctx *ctx, enum kind kind, uint64_t id);

COLD weft_status weft__violate_should_run(weft_ctx *ctx);

/// Zeroed memory for a refused call to return, since its caller will not check.
COLD void *weft__dummy_buffer(weft_ctx *ctx, size_t size);

COLD weft_status weft__refuse(weft_ctx *ctx, enum kind kind, uint64_t id, enum right right);

/// Checks that the handle is good, and that the system declares the right to it.
static inline weft_status check_right(weft_ctx *ctx, enum kind kind, uint64_t id,
                                      enum right right) {
    const struct grant *const grant = grant_for(ctx->system, id);
    if (LIKELY(grant && grant->rights & right && grant->kind == kind &&
               !(ctx->mode & CTX_SHOULD_RUN)))
        return WEFT_OK;
    if (ctx->mode & CTX_WHOLE && !(ctx->mode & CTX_SHOULD_RUN) && is_handle(ctx->world, kind, id))
        return WEFT_OK;
    return weft__refuse(ctx, kind, id, right);
}

/// Whether a parallel pass around this call has any of these rights to the component.
bool weft__pass_holds(const weft_ctx *ctx, uint32_t component, uint32_t rights);

#endif
