// The zone scene: monsters that roam, hunt and respawn, and players who steer and cast over a
// network. The scene is its server. It needs clients, so only `weft-bench run` has it.
#ifndef PERF_SCENES_ZONE_H
#define PERF_SCENES_ZONE_H

#include "perf/scenes/scene.h"
#include <weft/predict.h>

#define ZONE_SIDE 2000.0f
#define ZONE_RATE 30
#define ZONE_DT (1.0f / ZONE_RATE)
#define ZONE_RADIUS 100.0f  ///< Of a player's sight.
#define ZONE_PRECISION 0.01 ///< Of positions.
#define ZONE_SPEED_PRECISION 0.1
enum { ZONE_MAX_CLIENTS = 2000 };

typedef struct zone_vector {
    float x, y;
} zone_vector;

typedef struct zone_health {
    int32_t points, most;
    weft_entity last_hit;
} zone_health;

typedef struct zone_player {
    uint32_t client;
    uint32_t command; ///< The number of the last that it obeyed.
} zone_player;

typedef WEFT_BUFFER(char, 16) zone_name;

typedef struct zone_command {
    uint32_t client, number;
    bool casts;
    zone_vector velocity;
} zone_command;

/// The handles of a server's world, or of a client's, which has only those before `hunter`.
typedef struct zone_game {
    weft_component position, velocity, health, kind, player, name;
    weft_relation rides; ///< Its payload is the rider's offset.
    weft_queue commands;
    weft_resource avatars;
    weft_tag mine;

    weft_component hunter, weapon, burning, bag, path;
    weft_queue blasts, loot, respawns;
    weft_mailbox hits;
    weft_space field;
} zone_game;

/// Its state is a zone_game.
extern const scene scene_zone;

/// Registers the shared types in a client's world, and adds the systems that it predicts with.
bool zone_install_client(zone_game *game, weft_sched *sched);

/// What replicates, for either side.
void zone_describe(const zone_game *game, weft_net_desc *desc);

/// Returns the avatar, or 0.
weft_entity zone_spawn_player(const zone_game *game, weft_world *world, uint32_t client,
                              zone_vector at);

/// Whether the client's world has just what the server's shows the avatar, to those precisions. It
/// looks at every entity, and uses nothing of the sender's.
bool zone_is_mirrored(const zone_game *server, weft_world *server_world, weft_entity avatar,
                      const zone_game *mirrors, weft_world *client_world,
                      const weft_client *client);

#endif
