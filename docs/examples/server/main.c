// weft-server: runs arena rooms for TCP clients until SIGINT or SIGTERM.
#include "options.h"
#include "server.h"

#include <errno.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
    server_options options = server_defaults;
    parse_options(
        argc, argv,
        (const option[]){
            {"--host", "the address to bind", .text = &options.host},
            {"--port", "for clients; 0 is any free one", .number = &options.port, 0, 65535},
            {"--metrics-port", "for GET /metrics", .number = &options.metrics_port, 0, 65535},
            {"--inspect", "a port for the inspector's page", .number = &options.inspect_port, 0,
             65535},
            {"--control", "1 lets that page pause and edit", .number = &options.control, 0, 1},
            {"--rooms", "how many arenas", .number = &options.rooms, 1, WEFT_MAX_ROOMS},
            {"--entities", "in a new arena", .number = &options.entities, 1, 10000000},
            {"--rate", "ticks a second", .number = &options.rate, 1, 10000},
            {"--workers", "0 is one a CPU", .number = &options.workers, 0, WEFT_MAX_WORKERS},
            {"--checkpoints", "a folder to save rooms in, and resume from",
             .text = &options.checkpoints},
            {"--checkpoint-every", "ticks", .number = &options.checkpoint_every, 1, 1u << 30},
            {"--timeout", "milliseconds of silence that drop a client",
             .number = &options.timeout_ms, 1, 1u << 30},
            {"--backlog", "unsent bytes that drop a client", .number = &options.backlog, 1,
             1u << 30},
            {0},
        });
    if (options.checkpoints && mkdir(options.checkpoints, 0777) != 0 && errno != EEXIST) {
        perror(options.checkpoints);
        return 1;
    }

    server self;
    const bool opened = server_open(&self, &options);
    if (opened) {
        printf("listening on %s: clients at port %u", options.host, self.players.port);
        web_print(&self);
        fflush(stdout);
        weft_runtime_run(self.runtime);
    }
    server_close(&self);
    return opened && !self.failed ? 0 : 1;
}
