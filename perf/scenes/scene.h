// The scenes behind one interface, for weft-bench and the tests.
#ifndef PERF_SCENES_SCENE_H
#define PERF_SCENES_SCENE_H

#include <weft/cluster.h>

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

typedef struct scene_switch {
    const char *name; ///< A system's; NULL ends a list.
    bool enabled;
} scene_switch;

/// What a scene needs to run as a cluster, whose tiles its `install` sets up.
typedef struct scene_tiling {
    uint32_t tiles[3]; ///< The default grid.
    /// Spawns those of the scene's entities that lie in the tile.
    bool (*populate)(void *state, weft_world *world, const scene_options *options,
                     const weft_tile *tile);
    /// May be NULL. The nearest count that the scene accepts.
    uint64_t (*fit_entities)(uint64_t entities);
    /// May be NULL, with the next two. Adds disabled systems that find the scene's figures.
    bool (*add_measuring)(void *state, weft_sched *sched);
    const scene_switch *switches; ///< They make a tick that only measures.
    /// From any tile, after that tick.
    void (*read_figures)(void *state, weft_world *world, scene_figure figures[SCENE_MAX_FIGURES]);
} scene_tiling;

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
    const scene_tiling *tiling; ///< NULL if it cannot run as a cluster.
} scene;

extern const scene scene_arena, scene_churn, scene_costly, scene_flock, scene_melt, scene_synthetic;

/// For a scene whose field depends on `options->entities`: keeps that count in the world's state.
bool scene_keep_size(weft_world *world, const scene_options *options);

/// The count that the world keeps, or 0 if it has none.
uint64_t scene_kept_size(weft_world *world);

/// The same for a snapshot, which may be NULL.
uint64_t scene_saved_size(const weft_snapshot *snapshot);

/// Lists the scenes; NULL past the last.
const scene *scene_at(size_t index);

/// NULL if there is none of that name.
const scene *scene_find(const char *name);

WEFT_END_C

#endif
