// The key component, and the syncs' access to it.
#ifndef WEFT_ECS_MAIL_KEYS_H
#define WEFT_ECS_MAIL_KEYS_H

#include "ecs/core/state.h"

#define FIRST_GIVEN_KEY ((weft_key)1 << 48)

/// Finds or registers the component alone, which leaves the hash as it was. Syncs ignore it until
/// weft_key_component() has succeeded.
weft_component weft__key_type(weft_world *world);

/// Lets a sync write the keys and their counter, if the world has them. Reports a failure.
weft_status weft__keys_declare(weft_world *world, struct system_state *sync);

/// For a sync: replaces each key of 0 with a new one, in row order. Returns false after failing the
/// ctx.
bool weft__keys_give_out(weft_ctx *ctx);

#endif
