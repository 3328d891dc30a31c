// What the zone's files share: the server's own types, and each file's part of the installing.
#ifndef PERF_SCENES_ZONE_GAME_H
#define PERF_SCENES_ZONE_GAME_H

#include "perf/scenes/zone.h"

enum { ZONE_STAGE_MOVE, ZONE_STAGE_FIGHT, ZONE_STAGE_SUFFER };
enum { ZONE_WOLF, ZONE_ORC, ZONE_ELEPHANT, ZONE_HOWDAH, ZONE_TURRET };
#define ZONE_BLAST_RADIUS 30.0f

typedef struct zone_avatars {
    weft_entity of[ZONE_MAX_CLIENTS + 1];
} zone_avatars;

typedef struct zone_hunter {
    weft_entity prey;
    float sight, speed;
} zone_hunter;

typedef struct zone_weapon {
    int32_t damage;
    uint32_t period, ready; // Ticks.
    float range;
} zone_weapon;

typedef struct zone_stack {
    uint32_t item, count;
} zone_stack;

typedef WEFT_BUFFER(zone_stack, 1) zone_bag;
typedef WEFT_BUFFER(zone_vector, 1) zone_path; // The next stop is last.

typedef struct zone_hit {
    weft_entity from;
    int32_t damage;
    uint32_t burn; // Ticks.
} zone_hit;

typedef struct zone_blast {
    weft_entity from;
    zone_vector at;
} zone_blast;

typedef struct zone_loot {
    weft_entity to;
    zone_stack stack;
} zone_loot;

typedef struct zone_respawn {
    uint32_t kind;
    zone_vector at;
} zone_respawn;

static inline float zone_distance_squared(zone_vector a, zone_vector b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/// Adds the systems to a scheduler, with the game as their `user`.
static inline bool zone_add_systems(zone_game *game, weft_sched *sched, int32_t stage,
                                    weft_system_desc *systems, size_t count) {
    for (size_t i = 0; i < count; i++) {
        systems[i].user = game;
        systems[i].stage = stage;
        if (!weft_sched_add(sched, &systems[i]).id) return false;
    }
    return true;
}

/// A game with no `field` is a client's, and gets only what moves its own avatar.
bool zone_add_movement(zone_game *game, weft_sched *sched);
bool zone_add_combat(zone_game *game, weft_sched *sched);

/// Spawns a monster, with whatever rides it. The ctx's `user` is the game.
void zone_spawn_monster(weft_ctx *ctx, uint32_t kind, zone_vector at);

#endif
