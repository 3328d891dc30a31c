// weft-client: joins a room of weft-server, and exits with 1 unless every update checks out.
#include "client.h"
#include "options.h"

#include <signal.h>

int main(int argc, char **argv) {
    const char *host = "127.0.0.1";
    unsigned port = 7400, room = 0, updates = 90;
    parse_options(argc, argv,
                  (const option[]){
                      {"--host", "the server's address", .text = &host},
                      {"--port", "its port for clients", .number = &port, 1, 65535},
                      {"--room", "from 0", .number = &room, 0, 1u << 30},
                      {"--updates", "how many to take; 0 is until the server stops",
                       .number = &updates, 0, 1u << 30},
                      {0},
                  });
    signal(SIGPIPE, SIG_IGN);
    client self = {.room = room, .wanted = updates};
    client_start(&self, uv_default_loop(), host, port);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    uv_loop_close(uv_default_loop());
    if (self.updates)
        printf("%llu updates matched the server's hash, from tick %llu to %llu, %s its ship\n",
               (unsigned long long)self.updates, (unsigned long long)self.first_tick,
               (unsigned long long)self.last_tick, self.flew ? "with" : "without");
    if (self.fault) fprintf(stderr, "weft-client: %s\n", self.fault);
    return self.fault ? 1 : 0;
}
