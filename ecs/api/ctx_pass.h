// The checks of the passes that a system makes itself.
#ifndef WEFT_ECS_API_CTX_PASS_H
#define WEFT_ECS_API_CTX_PASS_H

#include "ecs/call/ctx.h"

/// Resolves the default query, and checks that the call may visit it.
weft_status weft__check_pass_query(weft_ctx *ctx, const weft_query **query);

#endif
