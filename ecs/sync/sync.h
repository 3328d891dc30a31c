// What a sync does. To a scheduler it is a system that runs first in its stage.
#ifndef WEFT_ECS_SYNC_SYNC_H
#define WEFT_ECS_SYNC_SYNC_H

#include "ecs/core/state.h"

/// Checks the sync's handles, and writes the terms that it needs into an empty `.access`. Reports a
/// failure.
weft_status weft__sync_access(const weft_world *world, const char *name, const struct sync *sync,
                              weft_term access[WEFT_MAX_ACCESS]);

/// Makes a system that declares those terms a sync. Reports a failure.
weft_status weft__sync_attach(weft_world *world, struct system_state *system,
                              const struct sync *sync);

/// For the plan: what the system does with a space or a mailbox ("searches"), or NULL.
const char *weft__sync_verb(const weft_world *world, const struct system_state *system,
                            enum kind kind, uint32_t index);

/// A sync's `.run`.
void weft__sync_run(weft_ctx *ctx);

#endif
