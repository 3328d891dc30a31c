// A command's reference to a block ends with the block pool's rewind, whether the command was
// applied, dropped or never reached.
#include "ecs/call/held_buffer.h"

#include "ecs/call/violation.h"
#include "ecs/core/buffer.h"

struct held_buffer {
    struct cleanup cleanup;
    void *value;
    weft_shape shape;
};

static void release(struct cleanup *cleanup) {
    const struct held_buffer *const held = (struct held_buffer *)cleanup;
    weft_elements_clear(held->value, held->shape);
}

bool weft__hold_buffer(weft_ctx *ctx, const struct type *type, void *value) {
    if (!((struct buffer_head *)value)->capacity) return true;
    struct held_buffer *const held = BUMP_NEW(&ctx->thread->bump, struct held_buffer, 1);
    if (!held || !weft__buffer_retain(type, value)) {
        memset(value, 0, type->size);
        weft__violate(ctx, WEFT_ERR_NO_MEMORY, "found no memory to copy %s into a command",
                      type->named.name);
        return false;
    }
    *held = (struct held_buffer){{.run = release}, value, shape_of(type)};
    link_push(&ctx->world->block_pool.cleanups, &held->cleanup.link);
    return true;
}
