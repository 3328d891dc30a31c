// The arena: a game server's tick, in which two fleets hunt each other on a square that wraps.
//
// All state is in the world, so snapshots, files and replays reproduce it. Set one up in this
// order: arena_register(), arena_add_systems(), then arena_populate() or a load. A replica needs
// only the first. A call that returns false has told the world's diagnostic callback why.
#ifndef PERF_SCENES_ARENA_H
#define PERF_SCENES_ARENA_H

#include <weft/sched.h>

WEFT_BEGIN_C

#define ARENA_DT (1.0 / 30) ///< The time step that the game is tuned for.

enum {
    ARENA_MAX_PLAYERS = 256, ///< In one world; further joins are ignored.
    ARENA_COMET_TICK = 20,   ///< When the first comet, a new kind of entity, appears.
};

/// The value of Position, Velocity and Helm.
typedef struct arena_vec {
    float x, y;
} arena_vec;

typedef enum arena_action {
    ARENA_JOIN = 1, ///< Gives the player a ship, whose id lasts until they leave.
    ARENA_LEAVE,
    ARENA_STEER, ///< Holds a course along `direction`; a length of 1 or more is full speed.
    ARENA_FIRE,  ///< Shoots along `direction`, a few times a second at most.
} arena_action;

/// An event for the queue `input`. One that makes no sense is ignored, whatever its bits.
typedef struct arena_input {
    uint32_t player; ///< Any number.
    uint32_t action; ///< An arena_action.
    arena_vec direction;
} arena_input;

/// The arena's handles in one world. Systems point to it, so it must not move while they exist.
typedef struct arena_scene {
    weft_world *world;
    /// What a client would draw. Turrets have no position; all other entities do.
    weft_component position, velocity, health, shield, faction[2], shot, pickup, comet;
    weft_component helm, target, turret;
    weft_tag piloted, retreating;
    weft_resource match, score, census, roster, grid;
    weft_queue input, hits, collected;
    weft_relation mounted_on;
    weft_query *placed; ///< Reads Position; it belongs to the world.
} arena_scene;

/// Registers the components, tags, resources, queues and relation, and fills `arena`.
bool arena_register(arena_scene *arena, weft_world *world);

/// Adds the systems to a scheduler of the arena's world, which must still be empty.
bool arena_add_systems(arena_scene *arena, weft_sched *sched);

/// Spawns exactly `entities` entities, 1 or more, on a field sized to suit them.
bool arena_populate(const arena_scene *arena, size_t entities, uint64_t seed);

// Between ticks, in a world that has the arena's systems:

/// The player's ship, or 0 if they have not joined.
weft_entity arena_player_ship(const arena_scene *arena, uint32_t player);

/// Lists the active entities within `radius` of `centre`, itself included, in query order. Returns
/// how many it stored, at most `capacity`. It is one pass over the Position columns.
size_t arena_near(const arena_scene *arena, weft_entity centre, float radius, weft_entity *entities,
                  size_t capacity);

WEFT_END_C

#endif
