// A scene set up to tick: its threads, world and scheduler, made and destroyed in the right order.
#ifndef PERF_SCENE_SETUP_H
#define PERF_SCENE_SETUP_H

#include "perf/flags.h"
#include "perf/scenes/scene.h"
#include <weft/jobs.h>
#include <weft/trace.h>

/// Settings for a large machine; 0 is the library's default.
typedef struct setup_tuning {
    uint64_t chunk_size, spin_us;
    bool interleave;
} setup_tuning;

typedef struct setup_options {
    const scene *scene;
    scene_options shape;
    uint64_t workers; ///< 0 is the available CPUs.
    bool linear, no_chains, pin, tbb;
    setup_tuning tuning;
    weft_trace *trace; ///< Optional; it must outlive the setup.
} setup_options;

typedef struct scene_setup {
    weft_numa *numa;
    weft_pool *pool;
    weft_executor executor;
    weft_world *world;
    weft_sched *sched;
    void *state;
} scene_setup;

/// Makes the scene with no entities. On failure it has said why, and left nothing to close.
bool scene_setup_open(scene_setup *setup, const setup_options *options);
void scene_setup_close(scene_setup *setup);

/// The flags that shape a scene, for a command's `more_flags`, and what they were given.
typedef struct shape_flags {
    flag table[11];
    scene_options given;
    setup_tuning tuning;
} shape_flags;

void shape_flags_init(shape_flags *flags);

/// Sets the options' shape, and their scene unless they have one. Complains of an unknown scene, or
/// a flag that it does not use.
bool choose_scene(setup_options *options, const char *name, const shape_flags *flags);

/// Describe a scene, and list the scenes, for --help.
void print_scene(const scene *listed);
void print_scenes(void);

#endif
