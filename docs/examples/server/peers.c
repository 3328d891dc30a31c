// Connections. Each has a fixed buffer for what it sends and a bound on what it has not taken, and
// their number is bounded, so nobody can make the server's memory grow.
#include "server.h"

#include <stdio.h>
#include <stdlib.h>

static void free_peer(uv_handle_t *socket) {
    peer *gone = socket->data;
    LIST_REMOVE(gone, link);
    free(gone);
}

void peer_drop(peer *gone, const char *reason) {
    if (uv_is_closing((uv_handle_t *)&gone->socket)) return;
    if (reason) fprintf(stderr, "dropped a client: %s\n", reason);
    gone->listener->peers--;
    if (gone->game) gone->game->seats[gone->seat] = NULL;
    uv_close((uv_handle_t *)&gone->socket, free_peer);
}

typedef struct parcel {
    uv_write_t request;
    weft_buffer message;
} parcel;

static void on_written(uv_write_t *written, int error) {
    parcel *sent = written->data;
    if (error) peer_drop(written->handle->data, "vanished");
    weft_buffer_free(&sent->message);
    free(sent);
}

void peer_send(peer *to, weft_buffer *message) {
    uv_stream_t *stream = (uv_stream_t *)&to->socket;
    const bool slow =
        uv_stream_get_write_queue_size(stream) > to->listener->server->options.backlog;
    parcel *sent = slow ? NULL : malloc(sizeof *sent);
    if (sent) {
        *sent = (parcel){.request.data = sent, .message = *message};
        const uv_buf_t bytes = uv_buf_init((char *)message->bytes, (unsigned)message->size);
        if (uv_write(&sent->request, stream, &bytes, 1, on_written) == 0) return;
    }
    peer_drop(to, slow ? "slow" : "cannot be written to");
    weft_buffer_free(message);
    free(sent);
}

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    const framer *in = &((peer *)socket->data)->in;
    *buffer = uv_buf_init((char *)in->bytes + in->size, (unsigned)(in->capacity - in->size));
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *buffer) {
    (void)buffer;
    peer *from = socket->data;
    // A reset looks like a clean end here, if a write has taken its error first.
    const char *fault = count < 0 ? "vanished" : game_hear(from, (size_t)count);
    if (fault) peer_drop(from, fault);
}

// Drops the listener's oldest connection that has sent no whole request. That is the newest one if
// all the others have spoken.
static void make_room(const listener *self) {
    peer *oldest = NULL;
    // The list has the newest first.
    for (peer *each = LIST_FIRST(&self->server->peers); each; each = LIST_NEXT(each, link))
        if (!each->has_spoken && !uv_is_closing((uv_handle_t *)&each->socket)) oldest = each;
    if (oldest) peer_drop(oldest, "too many");
}

static void on_connection(uv_stream_t *socket, int error) {
    listener *self = socket->data;
    if (error) return;
    peer *new_peer = calloc(1, sizeof *new_peer);
    if (!new_peer) {
        // libuv takes no more connections until this one is accepted.
        fputs("no memory for a client; stopping\n", stderr);
        self->server->failed = true;
        weft_runtime_stop(self->server->runtime);
        return;
    }
    uv_tcp_init(socket->loop, &new_peer->socket);
    new_peer->socket.data = new_peer;
    new_peer->listener = self;
    new_peer->heard_ms = uv_now(socket->loop);
    new_peer->in = (framer){.bytes = new_peer->in_bytes, .capacity = sizeof new_peer->in_bytes};
    LIST_INSERT_HEAD(&self->server->peers, new_peer, link);
    self->peers++;

    uv_stream_t *stream = (uv_stream_t *)&new_peer->socket;
    if (uv_accept(socket, stream) != 0) {
        peer_drop(new_peer, "vanished");
        return;
    }
    // Left alone, the kernel would hold megabytes of stale updates for a slow client.
    int kernel_buffer = (int)(self->server->options.backlog / 4 + 1);
    uv_send_buffer_size((uv_handle_t *)stream, &kernel_buffer);
    uv_tcp_nodelay(&new_peer->socket, true);
    uv_read_start(stream, lend_buffer, on_read);
    if (self->peers > self->max_peers) make_room(self);
}

bool listener_open(listener *self, unsigned port) {
    const char *host = self->server->options.host;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address;
    int size = sizeof address;
    uv_tcp_init(self->server->loop, &self->socket);
    self->socket.data = self;
    int error = uv_ip4_addr(host, (int)port, &address.v4);
    if (error) error = uv_ip6_addr(host, (int)port, &address.v6);
    if (!error) error = uv_tcp_bind(&self->socket, &address.any, 0);
    if (!error) error = uv_listen((uv_stream_t *)&self->socket, 512, on_connection);
    if (!error) error = uv_tcp_getsockname(&self->socket, &address.any, &size);
    if (error)
        fprintf(stderr, "cannot listen on %s port %u: %s\n", host, port, uv_strerror(error));
    else
        self->port =
            ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
    return !error;
}
