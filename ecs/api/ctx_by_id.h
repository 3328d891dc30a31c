// What views share with a system's calls by id.
#ifndef WEFT_ECS_API_CTX_BY_ID_H
#define WEFT_ECS_API_CTX_BY_ID_H

#include "ecs/storage/place.h"

/// A direct toggle of a present component, which has been checked.
weft_status weft__ctx_toggle(weft_ctx *ctx, struct place place, uint32_t column, bool enable);

#endif
