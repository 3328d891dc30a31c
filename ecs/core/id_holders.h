// What a world knows of the things that hold its entity ids (history.c has the rest).
#ifndef WEFT_ECS_CORE_ID_HOLDERS_H
#define WEFT_ECS_CORE_ID_HOLDERS_H

#include "ecs/core/state.h"

struct id_holders {
    /// Lets go of what nothing needs, or with `ending` of everything.
    void (*release)(weft_world *world, bool ending);
};

#endif
