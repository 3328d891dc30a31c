// Reading a snapshot.
#ifndef WEFT_ECS_FORMAT_PARSE_H
#define WEFT_ECS_FORMAT_PARSE_H

#include "ecs/core/state.h"

/// Makes a snapshot from `desc`'s `bytes`, `size` and `strict`.
weft_status weft__parse(weft_world *world, const weft_load_desc *desc, const char *subject,
                        weft_snapshot **snapshot);

#endif
