// Building a space's index.
#ifndef WEFT_ECS_SPACE_BUILD_H
#define WEFT_ECS_SPACE_BUILD_H

#include "ecs/space/space.h"

/// For a sync. A position that cannot be indexed fails the ctx, and is left out. With no memory,
/// the ctx fails and the space has no index.
void weft__space_build(weft_ctx *ctx, struct space *space);

#endif
