// Copying an entity with its descendants. The rules of change.h hold here too.
#ifndef WEFT_ECS_CHANGE_COPY_H
#define WEFT_ECS_CHANGE_COPY_H

#include "ecs/call/copy_request.h"

/// The original is alive, and so is the request's parent if it has one. `roots` may be NULL, and is
/// written only on success.
weft_status weft__copy(weft_world *world, weft_entity original, struct copy_request request,
                       weft_entity *roots);

#endif
