// /metrics and the inspector's page, which the library weft_inspect serves where it is built.
#include "server.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef WEFT_HAS_INSPECT

bool web_open(server *self) {
    const server_options *options = &self->options;
    if (options->metrics_port != NO_PORT) {
        self->metrics =
            weft_inspector_create(&(weft_inspector_desc){.runtime = self->runtime,
                                                         .metrics_only = true,
                                                         .host = options->host,
                                                         .port = (uint16_t)options->metrics_port});
        if (!self->metrics) return false;
    }
    if (options->inspect_port == NO_PORT) return true;
    // It stays on loopback whatever --host is: reach it through a tunnel.
    self->inspector =
        weft_inspector_create(&(weft_inspector_desc){.runtime = self->runtime,
                                                     .title = "Arena server",
                                                     .port = (uint16_t)options->inspect_port,
                                                     .control = options->control,
                                                     .token = getenv("WEFT_TOKEN")});
    return self->inspector;
}

void web_print(const server *self) {
    printf(", /metrics at port %u\n", weft_inspector_port(self->metrics));
    if (self->inspector) printf("inspector at %s\n", weft_inspector_url(self->inspector));
}

void web_close(server *self) {
    weft_inspector_destroy(self->inspector);
    weft_inspector_destroy(self->metrics);
}

#else

bool web_open(server *self) {
    const bool wanted =
        self->options.metrics_port != NO_PORT || self->options.inspect_port != NO_PORT;
    if (wanted)
        fputs("--metrics-port and --inspect need the inspector, which this build lacks; install "
              "libmicrohttpd-dev and libjansson-dev, and build again\n",
              stderr);
    return !wanted;
}

void web_print(const server *self) {
    (void)self;
    puts("; no /metrics, since this build lacks the inspector");
}

void web_close(server *self) {
    (void)self;
}

#endif
