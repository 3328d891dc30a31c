// Gets rooms' jobs onto the pool. For the loop thread.
#ifndef WEFT_RUNTIME_ROOM_QUEUE_H
#define WEFT_RUNTIME_ROOM_QUEUE_H

#include "runtime/room_state.h"

/// Makes the room's job run, once.
void weft__room_queue(struct room *room);

/// If the job has waited too long for a worker, sends it to a background thread. If it is still
/// waiting, sets the room's timer to check again.
void weft__room_check_rescue(struct room *room);

#endif
