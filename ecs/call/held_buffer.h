// Keeping the elements of a buffer that a command carries.
#ifndef WEFT_ECS_CALL_HELD_BUFFER_H
#define WEFT_ECS_CALL_HELD_BUFFER_H

#include "ecs/call/ctx.h"

bool weft__hold_buffer(weft_ctx *ctx, const struct type *type, void *value);

/// Call it on each component value that has been copied into a command. A buffer then keeps its
/// elements for as long as the command's memory lasts. Without memory it fails the call.
ALWAYS_INLINE bool hold_value(weft_ctx *ctx, uint32_t component, void *value) {
    const struct type *const type = &component_at(ctx->world, component)->type;
    return LIKELY(!type->element) || weft__hold_buffer(ctx, type, value);
}

#endif
