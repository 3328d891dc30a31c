// A game for udp-server and udp-client: players run about a field and pick up coins.
#ifndef GAME_H
#define GAME_H

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>
#include <weft/weft.h>

#define SIDE 200.0f
enum { TICK_MS = 20, QUIET_TICKS = 250 }; // A side that is quiet for so long has gone.

typedef struct Position {
    float x, y;
} Position;
typedef struct Player {
    uint32_t client, coins;
} Player;
typedef struct Step {
    uint32_t client;
    float dx, dy;
} Step;
typedef struct Pickup {
    uint32_t client;
    weft_entity coin;
} Pickup;

typedef struct game {
    weft_world *world;
    weft_sched *sched;
    weft_component position, player, coin;
    weft_queue steps, pickups;
    weft_net_desc net;
} game;

/// Makes the world, with what both sides share: the types, what replicates, and walking. Only the
/// client has a tag for what it predicts.
void game_open(game *g, bool predicts);
void game_close(game *g);

/// Ends the program unless a libuv call succeeded.
void check_uv(int result, const char *what);
void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer);
long number_argument(const char *text, long most);

#endif
