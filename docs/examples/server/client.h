// A client that flies in circles, keeps a replica of what it is shown, and checks the replica
// against the server's hash after every update.
#ifndef SERVER_CLIENT_H
#define SERVER_CLIENT_H

#include "protocol.h"

#include <uv.h>

typedef struct client {
    // Set these, and zero the rest.
    uint32_t room;
    uint64_t wanted; ///< Updates to take; 0 is all, until the server closes.

    // Results, once it has left the loop.
    uint64_t updates, first_tick, last_tick;
    bool flew;         ///< The server showed it its ship.
    const char *fault; ///< NULL if all went well.

    uv_tcp_t socket;
    uv_connect_t connecting;
    framer in;
    arena_scene arena;
    weft_replica *replica;
} client;

/// It leaves the loop, and frees all that it holds, when it is done or has a fault.
void client_start(client *self, uv_loop_t *loop, const char *host, unsigned port);

#endif
