// The client. Its world has the arena's types and no systems: all that moves comes from the server.
#include "client.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FRAME = 256 << 10 };

static void free_client(uv_handle_t *socket) {
    client *self = socket->data;
    weft_replica_destroy(self->replica);
    weft_world_destroy(self->arena.world);
    free(self->in.bytes);
}

static bool finish(client *self, const char *fault) {
    if (uv_is_closing((uv_handle_t *)&self->socket)) return false;
    self->fault = fault;
    uv_close((uv_handle_t *)&self->socket, free_client);
    return false;
}

// It speaks once for each update, so the kernel has room unless the server has gone; the next read
// tells of that.
static void say(client *self, request said) {
    uint32_t length = sizeof said;
    const uv_buf_t parts[] = {uv_buf_init((char *)&length, sizeof length),
                              uv_buf_init((char *)&said, sizeof said)};
    uv_try_write((uv_stream_t *)&self->socket, parts, 2);
}

static bool take_update(void *user, const unsigned char *frame, size_t size) {
    client *self = user;
    update head;
    if (size < sizeof head) return false;
    memcpy(&head, frame, sizeof head);
    if (weft_replica_apply(self->replica, frame + sizeof head, size - sizeof head) != WEFT_OK)
        return finish(self, "a delta was refused");
    weft_component components[REPLICATED_COUNT];
    list_replicated(&self->arena, components);
    const weft_selection part = {.components = components, .component_count = REPLICATED_COUNT};
    if (weft_replica_hash(self->replica, &part) != head.hash)
        return finish(self, "the replica does not have the server's hash");

    if (!self->updates++) self->first_tick = head.tick;
    self->last_tick = head.tick;
    self->flew |= weft_replica_local(self->replica, head.ship) != 0;
    if (self->updates == self->wanted) return finish(self, NULL);
    const float angle = (float)(self->updates % 314) / 50;
    say(self, (request){.verb = self->updates % 8 ? ARENA_STEER : ARENA_FIRE,
                        .direction = {cosf(angle), sinf(angle)}});
    return true;
}

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    const client *self = socket->data;
    *buffer =
        uv_buf_init((char *)self->in.bytes + self->in.size, (unsigned)(MAX_FRAME - self->in.size));
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *buffer) {
    (void)buffer;
    client *self = socket->data;
    if (count < 0)
        finish(self, self->wanted || !self->updates ? "the server closed the connection" : NULL);
    else if (!framer_take(&self->in, (size_t)count, take_update, self))
        finish(self, "the server sent a malformed frame");
}

static void on_connected(uv_connect_t *connecting, int error) {
    client *self = connecting->handle->data;
    if (error) {
        finish(self, uv_strerror(error));
        return;
    }
    uv_tcp_nodelay(&self->socket, true);
    say(self, (request){.verb = HELLO, .room = self->room});
    uv_read_start(connecting->handle, lend_buffer, on_read);
}

void client_start(client *self, uv_loop_t *loop, const char *host, unsigned port) {
    uv_tcp_init(loop, &self->socket);
    self->socket.data = self;
    self->in = (framer){.bytes = malloc(MAX_FRAME), .capacity = MAX_FRAME};
    weft_world *world = weft_world_create(NULL);
    if (world && arena_register(&self->arena, world)) self->replica = weft_replica_create(world);

    struct sockaddr_storage address;
    int error = uv_ip4_addr(host, (int)port, (struct sockaddr_in *)&address);
    if (error) error = uv_ip6_addr(host, (int)port, (struct sockaddr_in6 *)&address);
    if (!self->in.bytes || !self->replica) error = UV_ENOMEM;
    if (!error)
        error = uv_tcp_connect(&self->connecting, &self->socket, (struct sockaddr *)&address,
                               on_connected);
    if (error) finish(self, uv_strerror(error));
}
