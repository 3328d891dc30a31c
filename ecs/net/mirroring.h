// Bringing a client's world to its ghosts.
#ifndef WEFT_ECS_NET_MIRRORING_H
#define WEFT_ECS_NET_MIRRORING_H

#include "ecs/net/client_state.h"

enum mirroring {
    MIRROR_ALL,         // Nothing is being predicted.
    MIRROR_UNPREDICTED, // Predicted values are left as they are.
    MIRROR_ROLLBACK,    // They are all written, and early spawns go.
};

/// Reports a failure. `*done` tells whether the entities were written, as they are despite a
/// hook's failure. If not, the ghosts stay dirty.
weft_status weft__mirrors_write(weft_client *client, enum mirroring mode, bool *done);

#endif
