// The loop thread's side of a room.
#ifndef WEFT_RUNTIME_ROOM_DRIVE_H
#define WEFT_RUNTIME_ROOM_DRIVE_H

/// Does whatever the room `arg` is ready for, which may free it. It is also the callback of the
/// room's timer.
void weft__room_advance(void *arg);

#endif
