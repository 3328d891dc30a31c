// Searching by radius.
#ifndef WEFT_ECS_SPACE_WITHIN_H
#define WEFT_ECS_SPACE_WITHIN_H

#include "ecs/space/searcher.h"

/// Lists the points in the sphere, but for those of `except` unless it is 0, in the ctx's searcher.
/// With no memory it fails the ctx, and `points` is NULL.
weft_found weft__find_within(weft_ctx *ctx, const struct space *space, const struct sphere *sphere,
                             weft_entity except);

#endif
