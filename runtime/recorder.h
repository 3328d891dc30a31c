// What rooms need of a recorder beyond its public calls.
#ifndef WEFT_RUNTIME_RECORDER_H
#define WEFT_RUNTIME_RECORDER_H

#include <weft/replay.h>

const weft_sched *weft__recorder_sched(const weft_recorder *recorder);

/// What weft_recorder_tick() does to the world, with no log.
weft_status weft__tick_unrecorded(weft_sched *sched, double dt, const weft_input *inputs,
                                  size_t count);

#endif
