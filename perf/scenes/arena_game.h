// What the arena's files share: its values, its rules and its systems' functions.
//
// Only +, -, *, / and sqrtf touch floats: IEEE 754 fixes their results on every machine.
#ifndef PERF_SCENES_ARENA_GAME_H
#define PERF_SCENES_ARENA_GAME_H

#include "perf/scenes/arena.h"
#include "perf/scenes/dice.h"
#include <math.h>

// Lengths are in metres, and speeds in metres a second.
#define SENSOR_RANGE 16.0f // Also the side of a grid cell.
#define SHIP_RADIUS 0.25f
#define SHIP_SPEED 6.0f
#define SHOT_SPEED 15.0f

enum { RED, BLUE, FACTIONS };
enum {
    SHIPS_PER_CELL = 3,
    FULL_HEALTH = 100,
    RETREAT_HEALTH = 20,
    SHOT_DAMAGE = 20,
    SHIELD_STRENGTH = 15
};
// In ticks. With turrets at 30% of the entities, each tick replaces 1% of all.
enum { RELOAD_TIME = 30, SHOT_LIFE = 40 };

typedef struct Health {
    int32_t points;
} Health;
typedef struct Shield {
    int32_t strength;
} Shield; // Disabled while it is down.
typedef struct Turret {
    uint32_t reload, faction;
} Turret;
typedef struct Shot {
    uint32_t life, faction;
} Shot;
typedef struct Pickup {
    int32_t repair;
} Pickup; // Inactive while it waits to be restocked.
typedef struct Comet {
    float radius;
} Comet;
typedef struct Target {
    arena_vec aim;
} Target; // A unit vector, or zero with no enemy in range.

typedef struct Hit {
    weft_entity ship;
    int32_t damage;
} Hit;
typedef struct Collected {
    weft_entity ship, pickup;
    int32_t repair;
} Collected;

typedef struct Match {
    uint32_t side;     // Of the field, in grid cells.
    uint32_t leader;   // The faction with more points; comets strike it.
    uint32_t underdog; // The faction with fewer ships; new ships join it.
} Match;

typedef struct Score {
    double points[FACTIONS];
} Score;
typedef struct Census {
    uint32_t ships[FACTIONS];
} Census;

typedef struct Roster {
    uint32_t count;
    uint32_t player[ARENA_MAX_PLAYERS];
    weft_entity ship[ARENA_MAX_PLAYERS];
    uint64_t next_shot[ARENA_MAX_PLAYERS]; // A tick.
} Roster;

static inline arena_vec vec_add(arena_vec a, arena_vec b) {
    return (arena_vec){a.x + b.x, a.y + b.y};
}
static inline arena_vec vec_sub(arena_vec a, arena_vec b) {
    return (arena_vec){a.x - b.x, a.y - b.y};
}
static inline arena_vec vec_scale(arena_vec a, float by) {
    return (arena_vec){a.x * by, a.y * by};
}
static inline float vec_square(arena_vec a) {
    return a.x * a.x + a.y * a.y;
}

// Zero stays zero.
static inline arena_vec vec_unit(arena_vec a) {
    const float square = vec_square(a);
    return square > 0 ? vec_scale(a, 1 / sqrtf(square)) : (arena_vec){0, 0};
}

// A point of the unit square.
static inline arena_vec random_point(uint64_t *dice) {
    const float x = dice_fraction(dice);
    return (arena_vec){x, dice_fraction(dice)};
}

static inline arena_vec random_direction(uint64_t *dice) {
    return vec_unit(vec_sub(random_point(dice), (arena_vec){0.5f, 0.5f}));
}

static inline float field_length(const Match *match) {
    return (float)match->side * SENSOR_RANGE;
}

// arena_spawn.c. A spawner works at once on its world, or by command if it has a ctx.
typedef struct spawner {
    const arena_scene *arena;
    weft_ctx *ctx;
    float field; // Its length.
    uint64_t dice;
} spawner;

arena_vec arena_random_place(spawner *maker);
weft_entity arena_spawn_ship(spawner *maker, uint32_t faction, int32_t health, bool armed);
weft_entity arena_spawn_shot(const spawner *maker, arena_vec from, arena_vec aim, Shot shot);

// arena_players.c
void arena_take_input(weft_ctx *ctx);

// Each adds its systems, in plan order.
bool arena_add_flight(arena_scene *arena, weft_sched *sched);
bool arena_add_combat(arena_scene *arena, weft_sched *sched);
bool arena_add_movement(arena_scene *arena, weft_sched *sched);
bool arena_add_damage(arena_scene *arena, weft_sched *sched);

// Adds the system with the arena as its user.
static inline bool arena_add(arena_scene *arena, weft_sched *sched, weft_system_desc *desc) {
    desc->user = arena;
    return weft_sched_add(sched, desc).id != 0;
}

#endif
