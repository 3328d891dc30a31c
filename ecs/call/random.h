// A system's random numbers. They hold no state, so no order of calls changes them.
#ifndef WEFT_ECS_CALL_RANDOM_H
#define WEFT_ECS_CALL_RANDOM_H

#include "ecs/call/ctx.h"

/// `subject` is an entity or a key.
static inline uint64_t random_from(const weft_ctx *ctx, uint64_t seed, uint64_t subject,
                                   uint32_t draw) {
    const uint64_t stream = hash_combine(hash_combine(seed, ctx->system->name_hash), tick_of(ctx));
    return hash_combine(stream ^ subject, draw);
}

#endif
