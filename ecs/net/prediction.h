// What a client predicted for each tick, and whether the server bore it out.
#ifndef WEFT_ECS_NET_PREDICTION_H
#define WEFT_ECS_NET_PREDICTION_H

#include "ecs/net/client_state.h"

/// Notes the world's new early spawns, and keeps its predicted values as those before this tick.
/// It reports a failure, after which nothing counts as predicted for that tick.
weft_status weft__prediction_keep(weft_client *client, uint64_t tick);

/// Gives each ghost that has no mirror the early spawn with its key, if there is one.
void weft__early_spawns_merge(weft_client *client);

enum verdict {
    PREDICTION_HOLDS,
    PREDICTION_LACKING, // Something that is predicted now was not, for the confirmed tick.
    PREDICTION_WRONG,
};

/// The ghosts must have been reviewed by weft__mirrors_write().
enum verdict weft__prediction_check(weft_client *client);

#endif
