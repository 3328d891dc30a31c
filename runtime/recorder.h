// What rooms need of a recorder beyond its public calls.
#ifndef WEFT_RUNTIME_RECORDER_H
#define WEFT_RUNTIME_RECORDER_H

#include <weft/replay.h>

const weft_sched *weft__recorder_sched(const weft_recorder *recorder);

/// Stores the recorder, or NULL, in a room's pointer, and releases the one that was there. Closing
/// the recorder clears that pointer.
void weft__recorder_attach(weft_recorder **holder, weft_recorder *recorder);

/// A busy recorder refuses to be closed, as its room may be ticking. NULL is ignored.
void weft__recorder_set_busy(weft_recorder *recorder, bool busy);

/// What weft_recorder_tick() does to the world, with no log.
weft_status weft__tick_unrecorded(weft_sched *sched, double dt, const weft_input *inputs,
                                  size_t count);

#endif
