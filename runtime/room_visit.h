// Showing rooms to the runtime's visitor. Both calls are for the loop thread, while the room has no
// job in flight.
#ifndef WEFT_RUNTIME_ROOM_VISIT_H
#define WEFT_RUNTIME_ROOM_VISIT_H

#include "runtime/room_state.h"

void weft__room_visit(struct room *room, bool paused);
void weft__room_end_visits(struct room *room);

#endif
