// An arena server. All of it runs on the loop thread, so it has no locks; only the ticks, the
// checkpoints and HTTP are elsewhere.
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "protocol.h"

#include <sys/queue.h>
#include <uv.h>
#include <weft/weft.h>

enum { SEATS = 64, MAX_SEEN = 512, NO_PORT = 65536 };

#ifdef WEFT_HAS_INSPECT
enum { DEFAULT_METRICS_PORT = 7401 };
#else
enum { DEFAULT_METRICS_PORT = NO_PORT };
#endif

typedef struct server_options {
    const char *host;
    const char *checkpoints; ///< A folder, or NULL for none.
    unsigned port, metrics_port, rooms, entities, rate, workers, checkpoint_every;
    unsigned inspect_port, control;
    unsigned timeout_ms; ///< A client that says nothing for this long is dropped,
    unsigned backlog;    ///< and so is one with this many bytes that the kernel would not take.
    weft_room_fn *watch; ///< Optional; is shown every tick.
} server_options;

extern const server_options server_defaults;

typedef struct server server;
typedef struct peer peer;

/// One room, and the clients in it. A seat's index is its player's number in the arena.
typedef struct game {
    server *server;
    arena_scene arena;
    weft_room room;
    weft_snapshot *sent; ///< What the clients' replicas show.
    peer *seats[SEATS];
} game;

typedef struct listener {
    uv_tcp_t socket;
    server *server;
    unsigned port, peers, max_peers;
} listener;

/// A client's connection.
struct peer {
    uv_tcp_t socket;
    listener *listener;
    LIST_ENTRY(peer) link;
    uint64_t heard_ms;
    bool has_spoken; ///< It has sent a whole request, so no newcomer can take its place.
    framer in;
    unsigned char in_bytes[2048];

    game *game; ///< NULL before the hello.
    uint32_t seat;
    unsigned inputs; ///< Since the last tick.
    bool has_replica;
    size_t seen_count;
    weft_entity seen[MAX_SEEN];
};

struct server {
    server_options options;
    weft_pool *pool;
    weft_runtime *runtime;
    uv_loop_t *loop;
    game *games;
    listener players;
    weft_inspector *metrics, *inspector; ///< Either may be NULL.
    LIST_HEAD(, peer) peers;
    uv_timer_t sweep;
    uv_signal_t signals[2];
    bool failed; ///< A room's last checkpoint was not written.
};

// server.c

/// Listens and adds the rooms, or says why not. Either way, close it.
bool server_open(server *self, const server_options *options);

/// Stops the runtime if it has not, and frees everything.
void server_close(server *self);

// peers.c
bool listener_open(listener *self, unsigned port);

/// Takes the buffer, and writes it out.
void peer_send(peer *to, weft_buffer *message);

/// Closes it, and logs the reason unless that is NULL. It is freed later in the loop.
void peer_drop(peer *gone, const char *reason);

// game.c
bool game_open(game *self, unsigned index);

/// Is told that `count` bytes have come. Returns why to drop the peer, or NULL.
const char *game_hear(peer *from, size_t count);

// web.c

/// Serves /metrics and the inspector, where the options have ports for them, or says why not.
bool web_open(server *self);

/// Ends the line about the ports, and adds the inspector's address.
void web_print(const server *self);
void web_close(server *self);

#endif
