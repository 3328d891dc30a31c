// Giving a loaded scene the field that it was saved with.
#ifndef PERF_SCENE_RESIZE_H
#define PERF_SCENE_RESIZE_H

#include "perf/scene_setup.h"

/// Sets the options' count of entities to one from a file, or complains that the scene cannot have
/// it.
bool scene_take_size(setup_options *options, uint64_t entities);

/// For a world that has just been loaded. A space's box is fixed when it is registered, so if the
/// world keeps another size than the options', this sets the scene up again with that size and the
/// same state. On failure it has said why, and the setup may still be closed.
bool scene_fit_loaded(scene_setup *setup, setup_options *options);

#endif
