// The public calls that change a buffer. Its pointer is the caller's proof of the right to write.
#include "ecs/core/buffer.h"

#include "ecs/call/violation.h"

static bool is_buffer(const void *buffer, weft_shape shape) {
    return buffer && shape.element_size && shape.offset >= sizeof(struct buffer_head) &&
           shape.offset <= WEFT_MAX_ELEMENT_ALIGNMENT &&
           shape.size >= shape.offset + sizeof(void *);
}

static const char *fault_of(weft_status status) {
    switch (status) {
    case WEFT_ERR_NO_MEMORY: return "found no memory to grow or write a buffer";
    case WEFT_ERR_LIMIT: return "would grow a buffer past WEFT_MAX_BUFFER_SIZE, which is 1 GiB";
    default: return "named elements past the end of a buffer, or no buffer at all";
    }
}

static weft_status reserve(const weft_world *world, void *buffer, weft_shape shape, size_t count) {
    return is_buffer(buffer, shape) ? weft__buffer_reserve(&world->memory, buffer, shape, count)
                                    : WEFT_ERR_INVALID;
}

weft_status weft_elements_reserve(const weft_world *world, void *buffer, weft_shape shape,
                                  size_t count) {
    if (!world) return weft__check_given(NULL, world, "world", __func__);
    const weft_status status = reserve(world, buffer, shape, count);
    return status ? weft__fail(world, status, "%s %s", __func__, fault_of(status)) : WEFT_OK;
}

NO_INLINE static weft_status reserve_in_call(weft_ctx *ctx, void *buffer, weft_shape shape,
                                             size_t count) {
    const weft_status status = reserve(ctx->world, buffer, shape, count);
    return status ? weft__violate(ctx, status, "%s", fault_of(status)) : WEFT_OK;
}

weft_status weft_ctx_elements_reserve(weft_ctx *ctx, void *buffer, weft_shape shape, size_t count) {
    return LIKELY(buffer && has_own_block(buffer, shape, count))
               ? WEFT_OK
               : reserve_in_call(ctx, buffer, shape, count);
}

weft_status weft_elements_splice(const weft_world *world, void *buffer, weft_shape shape,
                                 size_t index, size_t removed, const void *elements, size_t count) {
    if (!world) return weft__check_given(NULL, world, "world", __func__);
    const weft_status status =
        is_buffer(buffer, shape)
            ? weft__buffer_splice(&world->memory, buffer, shape, index, removed, elements, count)
            : WEFT_ERR_INVALID;
    return status ? weft__fail(world, status, "%s %s", __func__, fault_of(status)) : WEFT_OK;
}

weft_status weft_ctx_elements_splice(weft_ctx *ctx, void *buffer, weft_shape shape, size_t index,
                                     size_t removed, const void *elements, size_t count) {
    const weft_status status = is_buffer(buffer, shape)
                                   ? weft__buffer_splice(&ctx->world->memory, buffer, shape, index,
                                                         removed, elements, count)
                                   : WEFT_ERR_INVALID;
    return status ? weft__violate(ctx, status, "%s", fault_of(status)) : WEFT_OK;
}
