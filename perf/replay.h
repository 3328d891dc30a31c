// Starts the logs that `weft-bench replay` reads.
#ifndef PERF_REPLAY_H
#define PERF_REPLAY_H

#include "perf/scene_setup.h"
#include <stdio.h>
#include <weft/replay.h>

/// Returns a recorder whose label says how to set the scene up again, or NULL.
/// The log goes to `stream` instead of the path, unless that is NULL.
weft_recorder *record_scene(const scene_setup *setup, const setup_options *options,
                            const char *path, FILE *stream);

#endif
