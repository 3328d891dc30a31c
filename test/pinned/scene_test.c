// The hashes that `weft-bench run` prints for its scenes, at small sizes.
#include "perf/scenes/arena.h"
#include "perf/scenes/scene.h"
#include "test/pinned/pinned.h"

#include <stdlib.h>

/// A `chunk_size` of 0 is the default.
static uint64_t hash_after(const scene *chosen, const scene_options *options, size_t chunk_size,
                           int ticks, uint32_t workers) {
    weft_pool *const pool =
        workers ? weft_pool_create(&(weft_pool_desc){.workers = workers}) : NULL;
    weft_world *const world =
        weft_world_create(&(weft_world_desc){.seed = options->seed, .chunk_size = chunk_size});
    const weft_sched_desc desc = {
        .executor = weft_pool_executor(pool), .linear = !workers, .always_spread = true};
    weft_sched *const sched = weft_sched_create(world, &desc);
    void *const state = calloc(1, chosen->state_size);
    cr_assert(sched && state);
    cr_assert(chosen->install(state, sched, options) && chosen->populate(state, world, options));
    while (ticks--) cr_assert_eq(weft_sched_tick(sched, ARENA_DT), WEFT_OK);
    const uint64_t hash = weft_world_hash(world);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    weft_pool_destroy(pool);
    free(state);
    return hash;
}

Test(scene, arena) {
    const scene_options options = {.entities = 1000, .seed = 1};
    for (size_t i = 0; i < WORKER_COUNTS; i++) {
        CHECK_PINNED(hash_after(&scene_arena, &options, 0, 120, worker_counts[i]),
                     0x94547b0b9834f7e4);
        CHECK_PINNED(hash_after(&scene_arena, &options, 2048, 60, worker_counts[i]),
                     0x8228b0df0ff37084);
    }
}

Test(scene, costly) {
    const scene_options options = {.entities = 20, .seed = 1, .cost = 50};
    for (size_t i = 0; i < WORKER_COUNTS; i++) {
        CHECK_PINNED(hash_after(&scene_costly, &options, 0, 10, worker_counts[i]),
                     0x94a9f280f6a7162e);
    }
}

Test(scene, synthetic) {
    const scene_options options = {
        .entities = 1500, .seed = 1, .cost = 2, .systems = 16, .conflicts = 0.1};
    for (size_t i = 0; i < WORKER_COUNTS; i++) {
        CHECK_PINNED(hash_after(&scene_synthetic, &options, 0, 10, worker_counts[i]),
                     0xb800b3b5f947d643);
    }
}
