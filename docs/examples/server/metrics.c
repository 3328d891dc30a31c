// Just enough HTTP for Prometheus: one GET a connection, whose head must fit the peer's buffer.
#define _GNU_SOURCE
#include "server.h"

#include <string.h>

static bool starts_with(const framer *in, const char *text) {
    return in->size >= strlen(text) && !memcmp(in->bytes, text, strlen(text));
}

const char *metrics_hear(peer *from, size_t count) {
    framer *in = &from->in;
    in->size += count;
    if (!memmem(in->bytes, in->size, "\r\n\r\n", 4))
        return in->size < in->capacity ? NULL : "garbage";
    uv_read_stop((uv_stream_t *)&from->socket);

    const bool found = starts_with(in, "GET /metrics ") || starts_with(in, "GET /metrics?");
    const char *head =
        found ? "HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\r\n"
              : "HTTP/1.0 404 Not Found\r\n\r\nTry GET /metrics\n";
    weft_buffer reply = {0};
    const weft_sink sink = weft_buffer_sink(&reply);
    if (!sink.write(sink.user, head, strlen(head)) ||
        (found && weft_runtime_write_metrics(from->listener->server->runtime, &sink) != WEFT_OK)) {
        weft_buffer_free(&reply);
        return "no memory for the metrics";
    }
    peer_send(from, &reply, true);
    return NULL;
}
