// The steps of a room's checkpoint.
#ifndef WEFT_RUNTIME_CHECKPOINT_H
#define WEFT_RUNTIME_CHECKPOINT_H

#include "runtime/room_state.h"

/// Takes the snapshot, in the room's job. A failure is counted, and returns false.
bool weft__checkpoint_take(struct room *room);

/// Starts to write that snapshot, from the loop thread. The notice `save_ended` follows.
void weft__checkpoint_save(struct room *room);

/// Follows that notice, on the loop thread.
void weft__checkpoint_end_save(struct room *room);

#endif
