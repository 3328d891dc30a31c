// libmicrohttpd, with a thread for each connection, since a request may wait for a tick. When there
// are too many connections, an idle one gives way to the newcomer.
#include "runtime/inspect/http.h"

#include <errno.h>
#include <locale.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/inspect/router.h"

enum {
    MAX_CLIENTS = 32,
    MAX_SCRAPERS = 8,
    MAX_CLOSING = 24, // Connections that have given way, and whose threads have yet to end.
    HEAD_BYTES = 32 << 10,
    SILENCE_SECONDS = 10,
};

struct client {
    TAILQ_ENTRY(client) link;
    int socket;
    bool listed;
    atomic_bool has_spoken, answering;
    weft_buffer body;
};

struct http_server {
    const struct site *site;
    struct MHD_Daemon *daemon;
    locale_t locale; // The program's might write numbers with commas.
    uv_mutex_t lock;
    TAILQ_HEAD(, client) clients; // Oldest first.
    unsigned client_count, most_clients;
};

static void unlist(struct http_server *server, struct client *client) {
    if (!client->listed) return;
    TAILQ_REMOVE(&server->clients, client, link);
    server->client_count--;
    client->listed = false;
}

/// Drops the oldest that has sent no request, or else the oldest that is not being answered.
static void make_room(struct http_server *server, struct client *newcomer) {
    struct client *silent = NULL, *idle = NULL;
    for (struct client *each = TAILQ_FIRST(&server->clients); each != newcomer;
         each = TAILQ_NEXT(each, link)) {
        if (!silent && !each->has_spoken) silent = each;
        if (!idle && !each->answering) idle = each;
    }
    struct client *const dropped = silent ? silent : idle ? idle : newcomer;
    (void)shutdown(dropped->socket, SHUT_RDWR);
    unlist(server, dropped);
}

// A connection's socket stays open until after its last notice.
static void on_connection(void *user, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode notice) {
    struct http_server *const server = user;
    struct client *const client =
        notice == MHD_CONNECTION_NOTIFY_STARTED ? calloc(1, sizeof *client) : *context;
    if (!client) return;
    uv_mutex_lock(&server->lock);
    if (notice == MHD_CONNECTION_NOTIFY_STARTED) {
        client->socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        client->listed = true;
        TAILQ_INSERT_TAIL(&server->clients, client, link);
        *context = client;
        if (++server->client_count > server->most_clients) make_room(server, client);
    } else {
        unlist(server, client);
        weft_buffer_free(&client->body);
        free(client);
    }
    uv_mutex_unlock(&server->lock);
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result add_argument(void *user, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind;
    struct request *const request = user;
    if (request->argument_count == MAX_ARGUMENTS) {
        weft__reject(request, HTTP_BAD_REQUEST, "a request has at most %d arguments",
                     MAX_ARGUMENTS);
        return MHD_NO;
    }
    request->arguments[request->argument_count++] = (struct argument){name, value ? value : ""};
    return MHD_YES;
}

/// Another site's <img> sends no Origin. It could read nothing, but would still cause work.
static bool is_embedded(struct MHD_Connection *connection, const char *path) {
    const char *const site = header(connection, "Sec-Fetch-Site");
    return site && strcmp(path, "/") != 0 && strcmp(site, "same-origin") != 0 &&
           strcmp(site, "none") != 0;
}

static void check_head(struct request *request, struct MHD_Connection *connection,
                       const char *method) {
    const struct site *const site = request->site;
    const char *const length = header(connection, "Content-Length");
    if (!site->metrics_only && (!weft__guard_admits(&site->guard, header(connection, "Host"),
                                                    header(connection, "Origin")) ||
                                is_embedded(connection, request->path))) {
        weft__reject(request, HTTP_FORBIDDEN, "the request's Host or Origin is another site's");
    }
    request->is_post = strcmp(method, "POST") == 0;
    if (!request->is_post && strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        weft__reject(request, HTTP_BAD_METHOD, "only GET, HEAD and POST are served");
    if (length && strtoull(length, NULL, 10) > MAX_BODY_BYTES)
        weft__reject(request, HTTP_TOO_LARGE, "a body is at most %d KiB", MAX_BODY_BYTES >> 10);
}

static void answer(const struct http_server *server, struct request *request,
                   struct MHD_Connection *connection, const weft_buffer *body) {
    request->has_token =
        weft__guard_knows(&server->site->guard, header(connection, "Authorization"));
    (void)MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, request);
    json_error_t error = {0};
    errno = 0;
    json_t *const json = body->size ? json_loadb((const char *)body->bytes, body->size,
                                                 JSON_REJECT_DUPLICATES, &error)
                                    : json_object();
    if (!json && errno == ENOMEM) weft__reject_no_memory(request);
    if (!json_is_object(json)) {
        weft__reject(request, HTTP_BAD_REQUEST, "the body is not a JSON object%s%s",
                     json ? "" : ": ", json ? "" : error.text);
    }
    request->body = json;
    const locale_t programs = uselocale(server->locale);
    if (!is_refused(request)) weft__dispatch_request(request);
    (void)uselocale(programs);
    json_decref(json);
}

static enum MHD_Result send_reply(struct request *request, struct MHD_Connection *connection) {
    weft__reply_finish(request);
    const struct argument headers[] = {
        {"Content-Type", request->type},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; "
                                    "frame-ancestors 'none'"},
    };
    struct MHD_Response *const response = MHD_create_response_from_buffer_with_free_callback(
        request->reply.size, request->reply.bytes, free);
    if (!response) {
        weft_buffer_free(&request->reply);
        return MHD_NO;
    }
    enum MHD_Result result = MHD_YES;
    for (size_t i = 0; result && i < sizeof headers / sizeof *headers; i++)
        result = MHD_add_response_header(response, headers[i].name, headers[i].value);
    if (result) result = MHD_queue_response(connection, request->status, response);
    MHD_destroy_response(response);
    return result;
}

// Called for a request's head, for each piece of its body, and then once more.
static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **begun) {
    (void)version;
    const struct http_server *const server = user;
    struct client *const client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!client) return MHD_NO;
    if (*piece_size) {
        const weft_sink sink = weft_buffer_sink(&client->body);
        const bool kept = *piece_size <= MAX_BODY_BYTES - client->body.size &&
                          sink.write(sink.user, piece, *piece_size);
        *piece_size = 0;
        return kept ? MHD_YES : MHD_NO;
    }
    struct request request = {.site = server->site, .path = path, .status = HTTP_OK};
    check_head(&request, connection, method);
    if (is_refused(&request)) return send_reply(&request, connection);
    if (!*begun) {
        *begun = client;
        client->body.size = 0;
        return MHD_YES;
    }
    client->has_spoken = client->answering = true;
    answer(server, &request, connection, &client->body);
    client->answering = false;
    return send_reply(&request, connection);
}

/// Returns the socket, or a libuv error.
static int open_port(const char *host, uint16_t *port) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address;
    const bool v4 = uv_ip4_addr(host, *port, &address.v4) == 0;
    if (!v4 && uv_ip6_addr(host, *port, &address.v6) != 0) return UV_EINVAL;
    socklen_t size = v4 ? sizeof address.v4 : sizeof address.v6;
    const int listener =
        socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0) return uv_translate_sys_error(errno);
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, &address.any, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, &address.any, &size) != 0) {
        const int error = uv_translate_sys_error(errno);
        (void)close(listener);
        return error;
    }
    *port = ntohs(v4 ? address.v4.sin_port : address.v6.sin6_port);
    return listener;
}

static int start_daemon(struct http_server *server, const char *host, uint16_t *port) {
    const int listener = open_port(host, port);
    if (listener < 0) return listener;
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_CONNECTION_LIMIT, server->most_clients + MAX_CLOSING,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEAD_BYTES, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)SILENCE_SECONDS, MHD_OPTION_END);
    return server->daemon ? 0 : UV_EAGAIN; // Either way the socket is libmicrohttpd's to close.
}

int weft__http_start(const struct site *site, const char *host, uint16_t *port,
                     struct http_server **started) {
    struct http_server *const server = calloc(1, sizeof *server);
    if (!server || uv_mutex_init(&server->lock) != 0) {
        free(server);
        return UV_ENOMEM;
    }
    server->site = site;
    server->most_clients = site->metrics_only ? MAX_SCRAPERS : MAX_CLIENTS;
    TAILQ_INIT(&server->clients);
    json_object_seed(0); // Jansson asks for this before threads use it.
    server->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const int error = server->locale ? start_daemon(server, host, port) : UV_ENOMEM;
    if (error)
        weft__http_stop(server);
    else
        *started = server;
    return error;
}

void weft__http_stop(struct http_server *server) {
    if (!server) return;
    if (server->daemon) MHD_stop_daemon(server->daemon);
    if (server->locale) freelocale(server->locale);
    uv_mutex_destroy(&server->lock);
    free(server);
}
