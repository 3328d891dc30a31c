#include "test/inspect/client.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

weft_inspector *inspector;

void inspect(weft_inspector_desc desc) {
    alarm(120);
    desc.token = TOKEN;
    inspector = weft_inspector_create(&desc);
    cr_assert(inspector);
}

int dial(void) {
    const int line = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", weft_inspector_port(inspector), &address);
    cr_assert_eq(connect(line, (struct sockaddr *)&address, sizeof address), 0);
    return line;
}

reply exchange(const char *method, const char *path, const char *headers, const char *body) {
    static char text[9 << 20];
    static json_t *json;
    const int line = dial();
    const int length =
        snprintf(text, sizeof text, "%s %s HTTP/1.0\r\n%sContent-Length: %zu\r\n\r\n%s", method,
                 path, headers, strlen(body), body);
    (void)send(line, text, (size_t)length, MSG_NOSIGNAL);
    size_t size = 0;
    for (ssize_t count; (count = read(line, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)count;
    text[size] = '\0';
    close(line);
    char *const end = strstr(text, "\r\n\r\n");
    if (!end) return (reply){0};
    *end = '\0';
    json_decref(json);
    json = json_loadb(end + 4, strcspn(end + 4, "\n"), 0, NULL);
    return (reply){(int)strtol(text + 9, NULL, 10), text, end + 4, size - (size_t)(end + 4 - text),
                   json};
}

#define FORMAT_INTO(text)                                                                          \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, sizeof(text), format, arguments);                                              \
    va_end(arguments)

reply get(const char *format, ...) {
    char path[1024];
    FORMAT_INTO(path);
    // The inspector does not wait long for a tick, and a loaded machine may take longer.
    for (;;) {
        const reply got = exchange("GET", path, "Host: localhost\r\n", "");
        if (got.status != 503) return got;
        uv_sleep(1);
    }
}

reply post(const char *path, const char *format, ...) {
    char body[1024];
    FORMAT_INTO(body);
    return exchange("POST", path, "Host: localhost\r\n" AUTHORISED, body);
}

json_t *at(reply from, const char *path) {
    json_t *json = from.json;
    for (const char *key = path; json && *key;) {
        const size_t length = strcspn(key, "/");
        json = json_is_array(json) ? json_array_get(json, strtoul(key, NULL, 10))
                                   : json_object_getn(json, key, length);
        key += length + (key[length] == '/');
    }
    cr_assert(json, "no %s in: %d %.500s", path, from.status, from.body);
    return json;
}

static struct {
    uv_thread_t thread;
    weft_sched *sched;
    weft_recorder *recorder;
    atomic_bool stopping;
    weft_status status;
} ticker;

static void tick_until_stopped(void *unused) {
    (void)unused;
    while (!ticker.stopping && !ticker.status) {
        ticker.status = ticker.recorder ? weft_recorder_tick(ticker.recorder, 1, NULL, 0)
                                        : weft_sched_tick(ticker.sched, 1);
        uv_sleep(1);
    }
}

void start_ticking(weft_sched *sched, weft_recorder *recorder) {
    ticker.sched = sched;
    ticker.recorder = recorder;
    ticker.stopping = false;
    cr_assert_eq(uv_thread_create(&ticker.thread, tick_until_stopped, NULL), 0);
}

void stop_ticking(void) {
    ticker.stopping = true;
    weft_inspector_stop(inspector);
    uv_thread_join(&ticker.thread);
    cr_assert_eq(ticker.status, WEFT_OK);
}
