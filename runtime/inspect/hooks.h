// The ticking side: what runs between a subject's ticks.
#ifndef WEFT_INSPECT_HOOKS_H
#define WEFT_INSPECT_HOOKS_H

#include "runtime/inspect/state.h"
#include "runtime/private_api.h"

/// Makes a subject that lasts until the scheduler loses its observer. `room` may be null.
weft_status weft__observe(struct hub *hub, weft_sched *sched, const char *name, weft_room room,
                          struct subject **made);

/// The runtime's visitor. Its `user` is the hub.
void weft__visit_room(const weft_room_visit *visit, void *user);

#endif
