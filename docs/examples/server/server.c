// Starting and stopping. A signal only asks the runtime to stop; the rest closes once it has.
#include "server.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

const server_options server_defaults = {.host = "127.0.0.1",
                                        .port = 7400,
                                        .metrics_port = DEFAULT_METRICS_PORT,
                                        .inspect_port = NO_PORT,
                                        .rooms = 4,
                                        .entities = 1000,
                                        .rate = 30,
                                        .checkpoint_every = 300,
                                        .timeout_ms = 10000,
                                        .backlog = 256 << 10};

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    weft_runtime_stop(handle->data);
}

static void drop_silent_peers(uv_timer_t *timer) {
    server *self = timer->data;
    // A dropped peer stays on the list until it has closed.
    for (peer *each = LIST_FIRST(&self->peers); each; each = LIST_NEXT(each, link))
        if (uv_now(self->loop) - each->heard_ms > self->options.timeout_ms)
            peer_drop(each, "silent");
}

static void close_handle(void *handle) {
    if (((uv_handle_t *)handle)->loop) uv_close(handle, NULL);
}

static void on_stopped(void *user) {
    server *self = user;
    for (peer *each = LIST_FIRST(&self->peers); each; each = LIST_NEXT(each, link))
        peer_drop(each, NULL);
    close_handle(&self->players.socket);
    close_handle(&self->sweep);
    close_handle(&self->signals[0]);
    close_handle(&self->signals[1]);
}

// Clients must not take the descriptors that checkpoints and HTTP need.
static unsigned most_players(const server_options *options) {
    enum { MOST = 1000 };
    const unsigned kept = options->inspect_port == NO_PORT ? 64 : 128;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= MOST + kept) return MOST;
    return files.rlim_cur > kept ? (unsigned)files.rlim_cur - kept : 1;
}

bool server_open(server *self, const server_options *options) {
    *self = (server){.options = *options,
                     .players = {.server = self, .max_peers = most_players(options)}};
    signal(SIGPIPE, SIG_IGN); // A write to a vanished client is then an error, not the end.
    self->games = calloc(options->rooms, sizeof *self->games);
    self->pool = weft_pool_create(&(weft_pool_desc){.workers = options->workers});
    if (!self->games || !self->pool) return false;
    self->runtime = weft_runtime_create(
        &(weft_runtime_desc){.pool = self->pool, .on_stopped = on_stopped, .user = self});
    if (!self->runtime) return false;
    self->loop = weft_runtime_loop(self->runtime);

    for (int i = 0; i < 2; i++) {
        self->signals[i].data = self->runtime;
        if (uv_signal_init(self->loop, &self->signals[i]) != 0) return false;
        uv_signal_start(&self->signals[i], on_signal, i ? SIGTERM : SIGINT);
    }
    self->sweep.data = self;
    uv_timer_init(self->loop, &self->sweep);
    uv_timer_start(&self->sweep, drop_silent_peers, 0, options->timeout_ms / 4 + 1);
    if (!listener_open(&self->players, options->port) || !web_open(self)) return false;
    for (unsigned i = 0; i < options->rooms; i++) {
        self->games[i].server = self;
        if (!game_open(&self->games[i], i)) return false;
    }
    return true;
}

void server_close(server *self) {
    web_close(self);
    weft_runtime_destroy(self->runtime);
    weft_pool_destroy(self->pool);
    free(self->games);
}
