// What a room runs on the pool, and the calling of its hooks.
#ifndef WEFT_RUNTIME_ROOM_JOB_H
#define WEFT_RUNTIME_ROOM_JOB_H

#include "runtime/room_state.h"

/// Does what `room->job` asks, and tells the loop thread. The room may have been freed when this
/// returns.
void weft__room_run_job(struct room *room);

/// The hook may close or replace the room's recorder. A NULL hook is ignored.
void weft__room_call_hook(struct room *room, weft_room_fn *hook);

#endif
