// Just enough HTTP for Prometheus: one GET a connection, whose head must fit the peer's buffer.
// The page is made on libuv's threads, since for many rooms that takes milliseconds.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "server.h"

#include <stdlib.h>
#include <string.h>

typedef struct scrape {
    uv_work_t work;
    weft_runtime *runtime;
    peer *asker; ///< NULL once it has been dropped.
    bool found, made;
    weft_buffer reply;
} scrape;

static void make_reply(uv_work_t *work) {
    scrape *self = work->data;
    const char *head =
        self->found
            ? "HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\r\n"
            : "HTTP/1.0 404 Not Found\r\n\r\nTry GET /metrics\n";
    const weft_sink sink = weft_buffer_sink(&self->reply);
    self->made = sink.write(sink.user, head, strlen(head)) &&
                 (!self->found || weft_runtime_write_metrics(self->runtime, sink) == WEFT_OK);
}

static void send_reply(uv_work_t *work, int error) {
    scrape *self = work->data;
    if (self->asker && (error || !self->made)) peer_drop(self->asker, "no memory for the metrics");
    if (self->asker) {
        self->asker->watcher = NULL;
        peer_send(self->asker, &self->reply, true);
    } else {
        weft_buffer_free(&self->reply);
    }
    free(self);
}

static bool starts_with(const framer *in, const char *text) {
    return in->size >= strlen(text) && !memcmp(in->bytes, text, strlen(text));
}

const char *metrics_hear(peer *from, size_t count) {
    framer *in = &from->in;
    in->size += count;
    if (!memmem(in->bytes, in->size, "\r\n\r\n", 4))
        return in->size < in->capacity ? NULL : "garbage";
    from->has_spoken = true;
    uv_read_stop((uv_stream_t *)&from->socket);
    scrape *self = malloc(sizeof *self);
    if (!self) return "no memory for the metrics";
    *self = (scrape){.work.data = self,
                     .runtime = from->listener->server->runtime,
                     .asker = from,
                     .found = starts_with(in, "GET /metrics ") || starts_with(in, "GET /metrics?")};
    from->watcher = &self->asker;
    uv_queue_work(from->socket.loop, &self->work, make_reply, send_reply);
    return NULL;
}
