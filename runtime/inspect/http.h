// The HTTP server.
#ifndef WEFT_INSPECT_HTTP_H
#define WEFT_INSPECT_HTTP_H

#include "runtime/inspect/request.h"

struct http_server;

/// Starts serving the site, which must outlive the server. Sets `port` to the one that it got.
/// Returns 0, or a libuv error.
int weft__http_start(const struct site *site, const char *host, uint16_t *port,
                     struct http_server **started);

/// Closes every connection, waits for their threads, and frees the server. NULL is ignored.
void weft__http_stop(struct http_server *server);

#endif
