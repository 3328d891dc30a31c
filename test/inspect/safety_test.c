// What the inspector refuses, and what clients cannot do to it.
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/inspect/request.h"
#include "runtime/inspect/router.h"
#include "test/inspect/client.h"

static fleet made;

static void serve(bool control) {
    made = fleet_create(20000, NULL, NULL);
    inspect(
        (weft_inspector_desc){.sched = made.sched, .control = control, .host_name = "box.test"});
    start_ticking(made.sched, NULL);
}

static void finish(void) {
    stop_ticking();
    weft_inspector_destroy(inspector);
    fleet_destroy(&made);
}

static int status_with(const char *headers) {
    return exchange("GET", "/api/session", headers, "").status;
}

Test(safety, another_sites_host_or_origin_is_refused_and_a_tunnel_is_not) {
    serve(true);
    cr_assert_eq(status_with("Host: 127.0.0.1:9\r\n"), 200);
    cr_assert_eq(status_with("Host: LOCALHOST:9\r\nOrigin: http://localhost:9\r\n"), 200);
    cr_assert_eq(status_with("Host: [::1]:9\r\nOrigin: http://[::1]:9\r\n"), 200);
    cr_assert_eq(status_with("Host: box.test\r\nOrigin: https://box.test\r\n"), 200);
    static const char *const refused[] = {
        "",
        "Host: \r\n",
        "Host: other.test\r\n",
        "Host: localhost.other.test\r\n",
        "Host: 127.0.0.1.other.test\r\n",
        "Host: localhost:9@other.test\r\n",
        "Host: [::1\r\n",
        "Host: 192.0.2.1\r\n",
        "Host: localhost\r\nOrigin: http://other.test\r\n",
        "Host: localhost\r\nOrigin: http://localhost.other.test\r\n",
        "Host: localhost\r\nOrigin: null\r\n",
        "Host: localhost:8\r\nOrigin: http://localhost:9\r\n",
        "Host: localhost\r\nSec-Fetch-Site: cross-site\r\n",
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        cr_assert_eq(status_with(refused[i]), 403, "%s", refused[i]);
    cr_assert(strstr(get("/").head, "default-src 'self'"));
    finish();
}

Test(safety, control_needs_the_permission_the_token_and_a_post) {
    static const char *const paths[] = {"/api/pause",   "/api/resume", "/api/step",
                                        "/api/history", "/api/system", "/api/edit"};
    for (int control = 0; control < 2; control++) {
        serve(control);
        cr_assert_eq(strstr(weft_inspector_url(inspector), "#token=" TOKEN) != NULL, control);
        for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
            const int refusal = control ? 401 : 403;
            cr_assert_eq(exchange("POST", paths[i], "Host: localhost\r\n", "").status, refusal);
            const char *const wrong = "Host: localhost\r\nAuthorization: Bearer sesamE\r\n";
            cr_assert_eq(exchange("POST", paths[i], wrong, "").status, refusal);
            const char *const longer = "Host: localhost\r\nAuthorization: Bearer " TOKEN "s\r\n";
            cr_assert_eq(exchange("POST", paths[i], longer, "").status, refusal);
            cr_assert_eq(exchange("GET", paths[i], "Host: localhost\r\n" AUTHORISED, "").status,
                         405);
            if (!control) cr_assert_eq(post(paths[i], "{}").status, 403);
        }
        cr_assert(json_is_false(at(get("/api/status"), "paused")));
        finish();
    }
}

Test(safety, requests_past_the_limits_are_refused) {
    serve(true);
    static char text[70000];
    memset(text, 'a', sizeof text - 1);
    // With bytes unread, the reply may be lost to a reset.
    int status = exchange("POST", "/api/edit", "Host: localhost\r\n" AUTHORISED, text).status;
    cr_assert(status == 413 || status == 0, "%d", status);
    status = exchange("GET", text, "Host: localhost\r\n", "").status;
    cr_assert(status == 414 || status == 0, "%d", status);
    cr_assert_eq(
        get("/api/status?%s", "a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a&a")
            .status,
        400);
    cr_assert_eq(post("/api/edit", "[").status, 400);
    cr_assert_eq(get("/api/status").status, 200);
    finish();
}

Test(safety, ticks_and_newcomers_go_on_past_clients_that_never_read_or_never_speak) {
    enum { CROWD = 40 };
    serve(false);
    const char ask[] = "GET /api/points?space=sea HTTP/1.1\r\nHost: localhost\r\n\r\n";
    const int deaf = dial(), vanished = dial();
    for (int i = 0; i < 50; i++) cr_assert_eq(write(deaf, ask, sizeof ask - 1), sizeof ask - 1);
    cr_assert_eq(write(vanished, ask, sizeof ask - 1), sizeof ask - 1);
    close(vanished);
    int silent[CROWD];
    for (int i = 0; i < CROWD; i++) silent[i] = dial();
    cr_assert_eq(read(silent[0], &(char){0}, 1), 0);
    const json_int_t tick = NUMBER_AT(get("/api/status"), "tick");
    while (NUMBER_AT(get("/api/entities?limit=1"), "tick") < tick + 20) continue;
    finish();
    close(deaf);
    for (int i = 0; i < CROWD; i++) close(silent[i]);
}

static void note_status(void *noted, weft_status status, const char *message) {
    (void)message;
    *(weft_status *)noted = status;
}

static weft_status refusal_of(weft_inspector_desc desc) {
    weft_status status = WEFT_OK;
    desc.diagnostics = (weft_diagnostics){note_status, &status};
    cr_assert_null(weft_inspector_create(&desc));
    return status;
}

Test(safety, a_refused_inspector_leaves_the_scheduler_free_for_another) {
    const weft_world_desc quiet = {.diagnostics = {note_status, &(weft_status){0}}};
    fleet first = fleet_create(0, &quiet, NULL), second = fleet_create(0, NULL, NULL);
    inspect((weft_inspector_desc){.sched = first.sched});
    cr_assert_eq(refusal_of((weft_inspector_desc){0}), WEFT_ERR_INVALID);
    cr_assert_eq(refusal_of((weft_inspector_desc){.sched = first.sched}), WEFT_ERR_DUPLICATE);
    cr_assert_eq(refusal_of((weft_inspector_desc){.sched = second.sched, .token = "a b"}),
                 WEFT_ERR_INVALID);
    cr_assert_eq(refusal_of((weft_inspector_desc){.sched = second.sched, .host = "nowhere"}),
                 WEFT_ERR_INVALID);
    cr_assert_eq(refusal_of((weft_inspector_desc){.sched = second.sched,
                                                  .port = weft_inspector_port(inspector)}),
                 WEFT_ERR_OS);
    fleet_destroy(&first);
    cr_assert_eq(get("/api/status").status, 404);
    weft_inspector_destroy(inspector);
    inspect((weft_inspector_desc){.sched = second.sched});
    weft_inspector_destroy(inspector);
    fleet_destroy(&second);
}

// It calls the router itself, so that no test listens beyond loopback.
Test(safety, beyond_loopback_even_reading_needs_the_token) {
    struct hub hub = {0};
    const struct site site = {.hub = &hub, .guard = {.remote = true, .token = TOKEN}};
    struct request request = {.site = &site, .path = "/api/session", .status = HTTP_OK};
    weft__dispatch_request(&request);
    cr_assert_eq(request.status, HTTP_UNAUTHORIZED);
}
