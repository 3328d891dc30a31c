// Writing and reading the state of a snapshot's schedulers and systems.
#ifndef WEFT_ECS_FORMAT_ROLES_H
#define WEFT_ECS_FORMAT_ROLES_H

#include "ecs/format/decoder.h"
#include "ecs/format/encoder.h"
#include "ecs/snapshot/saved_state.h"

void weft__put_roles(struct encoder *encoder, const weft_snapshot *snapshot);

/// Gives each role the name, the keys and the locals of its system in `keys`, if it has one there.
/// `restores` makes a loss of locals that a restore would drop.
void weft__get_roles(struct decoder *decoder, weft_snapshot *snapshot,
                     const struct saved_keys *keys, bool restores);

#endif
