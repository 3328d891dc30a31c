// The scenes behind one interface, for weft-bench and the tests.
#ifndef PERF_SCENES_SCENE_H
#define PERF_SCENES_SCENE_H

#include <weft/sched.h>

WEFT_BEGIN_C

enum { SCENE_MAX_SYSTEMS = 512, SCENE_MAX_COST = 100000000 };

typedef struct scene_options {
    uint64_t entities, seed;
    uint64_t cost;    ///< Rounds of arithmetic for each row, in `costly` and `synthetic`.
    uint64_t systems; ///< In `synthetic`; from 1 to SCENE_MAX_SYSTEMS.
    double conflicts; ///< In `synthetic`: the chance that a system reads another's result.
    double share;     ///< In `churn`: the chance that an entity gets a command in a tick.
    bool crowd;       ///< In `flock`: most of it keeps to a moving quarter of the field.
} scene_options;

enum { SCENE_MAX_FIGURES = 12 };

/// A result of a scene's own. A null name ends a list.
typedef struct scene_figure {
    const char *name;
    double value;
} scene_figure;

/// A function that returns false has told the world's diagnostic callback why.
typedef struct scene {
    const char *name, *summary;
    scene_options defaults; ///< A scene does not use the options whose default is 0.
    size_t state_size;      ///< Zeroed memory for the functions, which must outlive the scheduler.
    /// Registers types and adds systems in an empty world.
    bool (*install)(void *state, weft_sched *sched, const scene_options *options);
    /// Spawns the entities. A world that is to be loaded skips this.
    bool (*populate)(void *state, weft_world *world, const scene_options *options);
    /// May be NULL. Returns whether the scene can have these options, or else writes why not.
    bool (*accepts)(const scene_options *options, char *why, size_t size);
    /// May be NULL. Finds the scene's figures, after the last tick and the hash.
    bool (*measure)(void *state, weft_world *world, scene_figure figures[SCENE_MAX_FIGURES]);
} scene;

extern const scene scene_arena, scene_churn, scene_costly, scene_flock, scene_melt, scene_synthetic;

/// For a scene whose field depends on `options->entities`: keeps that count in the world's state.
bool scene_keep_size(weft_world *world, const scene_options *options);

/// The count that the world keeps, or 0 if it has none.
uint64_t scene_kept_size(weft_world *world);

/// Lists the scenes; NULL past the last.
const scene *scene_at(size_t index);

/// NULL if there is none of that name.
const scene *scene_find(const char *name);

WEFT_END_C

#endif
