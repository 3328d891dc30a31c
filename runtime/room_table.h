// Finds rooms by their handles, and carries notices from any thread to the loop thread. A caller
// may use a room that it found only while it holds the runtime's lock or the room's.
#ifndef WEFT_RUNTIME_ROOM_TABLE_H
#define WEFT_RUNTIME_ROOM_TABLE_H

#include "runtime/room_state.h"

/// Gives the room a table entry, its handle and its name, and holds its scheduler. Fails if another
/// room has its name or its world.
weft_status weft__room_reserve(struct room *room);

/// Makes a reserved room reachable, and starts it. It may have been freed when this returns.
void weft__room_publish(struct room *room);

/// Lets other rooms have its name and its world, and lets its scheduler be destroyed.
void weft__room_unreserve(struct room *room);

/// Frees the table entry of an unreserved room. Afterwards no other thread holds the room, or can
/// find it.
void weft__room_unregister(struct room *room);

/// Returns the room with the runtime's lock held, or reports why not in `status`.
struct room *weft__room_find(weft_runtime *runtime, weft_room handle, const char *call,
                             weft_status *status);

/// Like weft__room_find(), but returns with the room's own lock held instead.
struct room *weft__room_lock(weft_runtime *runtime, weft_room handle, const char *call,
                             weft_status *status);

/// A pass over the rooms. It leaves out those added after it began, since one of them may have the
/// name of a removed room that it has visited.
struct room_walk {
    size_t index;
    uint64_t rooms_published;
};

struct room_walk weft__room_walk_begin(weft_runtime *runtime);

/// Returns the walk's next room with its own lock held, or NULL after the last.
struct room *weft__room_lock_next(weft_runtime *runtime, struct room_walk *walk);

/// Makes the loop thread read the room's notices. Call it with the runtime's lock held.
void weft__room_notify_locked(struct room *room);

/// Sets a flag in the room's notices, from its job or its save. The room may have been freed when
/// this returns.
void weft__room_report(struct room *room, bool *flag);

/// Returns the notices, and clears those that apply once. While the runtime stops, `remove` is set.
/// For the loop thread.
struct notices weft__room_take_notices(struct room *room);

#endif
