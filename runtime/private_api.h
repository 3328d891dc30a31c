// What the inspector needs of runtime/ beyond its public API.
// It is exported, but this header is not installed, and any release may change it.
#ifndef WEFT_RUNTIME_PRIVATE_API_H
#define WEFT_RUNTIME_PRIVATE_API_H

#include <weft/runtime.h>

/// A room that has no tick in progress. It lasts for the call.
typedef struct weft_room_visit {
    const weft_room_state *state;
    const char *name;
    bool paused;
    bool last;   ///< The room, or the visitor, is being removed.
    void **slot; ///< The visitor's own, for this room. While it is NULL there is no last visit.
} weft_room_visit;

/// It runs on the loop thread, and may use the world and the scheduler.
typedef void weft_room_visit_fn(const weft_room_visit *visit, void *user);

/// Has each room, now and later, visited at its start, after its ticks, and when it is paused.
/// A runtime has at most one visitor; a second is WEFT_ERR_DUPLICATE. NULL takes it off, and only
/// its last visits may follow that. A visitor must not make this call.
WEFT_API weft_status weft_runtime_set_visitor(weft_runtime *runtime, weft_room_visit_fn *visit,
                                              void *user);

/// Asks for a visit, paused or not.
WEFT_API weft_status weft_room_ask_visit(weft_runtime *runtime, weft_room room);

#endif
