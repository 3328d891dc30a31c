// A small simulation with one of everything that a host must carry: chains, split and nested work,
// events, commands, a reduction, a change filter, pinned, hosted and exclusive systems, a fallback.
#ifndef WEFT_TEST_EMBED_SCENE_H
#define WEFT_TEST_EMBED_SCENE_H

#include "test/support/fixture.h"

#include <pthread.h>

enum { SCENE_TICKS = 8, SCENE_FALLBACK_TICK = 3 };

typedef struct scene {
    weft_world *world;
    weft_sched *sched;
    weft_component heat, load, wear, scar;
    weft_resource total, frame;
    weft_queue sparks;
    pthread_t ticker; ///< The pinned system checks that it runs here; at first, the opening thread.
    uint64_t digest;  ///< Of the world and the reports after each tick.
    test_allocator memory;
    recorder log;
} scene;

/// The scheduler offers all work to its executor, however small.
void scene_open(scene *scene, uint64_t seed, weft_sched_desc desc);

/// Checks how a tick ended, and adds it to the digest.
void scene_note(scene *scene, weft_status status);

/// Ticks from this thread.
void scene_tick(scene *scene, int times);

/// Checks for leaks and diagnostics, and returns the digest.
uint64_t scene_close(scene *scene);

/// The digest of SCENE_TICKS ticks in linear mode.
uint64_t scene_linear_digest(uint64_t seed);

#endif
