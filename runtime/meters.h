// A room's counters.
#ifndef WEFT_RUNTIME_METERS_H
#define WEFT_RUNTIME_METERS_H

#include "runtime/room_state.h"

/// Returns false if there is no memory. Either way, weft__meters_free() may follow.
bool weft__meters_init(struct room *room);
void weft__meters_free(struct room *room);

/// Returns NULL if the queue was not in the world when the room was added.
struct queue_meter *weft__meters_find_queue(const struct room *room, weft_queue queue);

/// Counts the tick that the room's job has just run.
void weft__meters_count_tick(struct room *room);

/// Call it with the room's lock held.
weft_room_stats weft__meters_read(const struct room *room);

#endif
