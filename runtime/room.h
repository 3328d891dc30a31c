// Freeing a room. The other calls of room.c are public.
#ifndef WEFT_RUNTIME_ROOM_H
#define WEFT_RUNTIME_ROOM_H

#include "runtime/room_state.h"

/// No other thread may be able to reach the room.
void weft__room_free(struct room *room);

#endif
