// A runtime's rooms, which come and go while they are watched.
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#include "test/inspect/client.h"

static weft_pool *pool;
static weft_runtime *runtime;
static uv_thread_t loop_thread;

static void run_loop(void *unused) {
    (void)unused;
    weft_runtime_run(runtime);
}

static void set_up(void) {
    pool = weft_pool_create(&(weft_pool_desc){.workers = 2});
    runtime = weft_runtime_create(&(weft_runtime_desc){.pool = pool});
    uv_thread_create(&loop_thread, run_loop, NULL);
}

static void tear_down(void) {
    weft_inspector_destroy(inspector);
    weft_runtime_stop(runtime);
    uv_thread_join(&loop_thread);
    weft_runtime_destroy(runtime);
    weft_pool_destroy(pool);
}

TestSuite(rooms, .init = set_up, .fini = tear_down);

static void destroy_fleet(const weft_room_state *state) {
    fleet_destroy(&(fleet){.world = weft_sched_world(state->sched), .sched = state->sched});
}

static weft_room add_room(const char *name, bool paused, fleet *made) {
    *made = fleet_create(100, NULL, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    return weft_room_add(
        runtime, &(weft_room_desc){made->sched, name, 200, paused, .on_removed = destroy_fleet});
}

static void await_rooms(json_int_t count) {
    while (NUMBER_AT(get("/api/rooms"), "total") != count) uv_sleep(1);
}

Test(rooms, a_paused_room_is_read_edited_and_stepped_while_another_runs) {
    fleet still, running;
    add_room("still", true, &still);
    inspect((weft_inspector_desc){.runtime = runtime, .control = true, .history = true});
    add_room("running", false, &running);
    await_rooms(2);
    cr_assert_eq(post("/api/edit?room=still",
                      "{\"id\": \"%" PRIu64
                      "\", \"component\": \"Stats\", \"value\": {\"age\": 50}}",
                      still.beacon)
                     .status,
                 200);
    cr_assert_eq(NUMBER_AT(post("/api/step?room=still", "{}"), "tick"), 1);
    cr_assert_eq(NUMBER_AT(get("/api/entity?room=still&id=%" PRIu64, still.beacon),
                           "components/1/value/age"),
                 51);
    cr_assert_eq(NUMBER_AT(get("/api/entity?room=still&tick=0&id=%" PRIu64, still.beacon),
                           "components/1/value/age"),
                 50);
    while (json_array_size(at(get("/api/status?room=running&charts=1"), "lateness_ns")) < 3)
        uv_sleep(1);
    cr_assert(json_is_true(at(post("/api/pause?room=running", "{}"), "paused")));
    cr_assert(strstr(get("/metrics").body, "weft_room_ticks_total{room=\"still\"} 1\n"));
    cr_assert_eq(exchange("GET", "/metrics", "Host: other.test\r\n", "").status, 403);
}

Test(rooms, rooms_and_inspectors_come_and_go_during_requests) {
    fleet made;
    add_room("stays", false, &made);
    for (int i = 0; i < 10; i++) {
        weft_inspector_destroy(inspector);
        inspect((weft_inspector_desc){.runtime = runtime, .history = true});
        const weft_room room = add_room("goes", false, &made);
        await_rooms(2);
        cr_assert_eq(get("/api/timeline?room=goes").status, 200);
        weft_room_remove(runtime, room);
        int status;
        while ((status = get("/api/entities?room=goes").status) == 200) continue;
        cr_assert_eq(status, 404);
        cr_assert_eq(NUMBER_AT(get("/api/entities?room=stays"), "total"), 103);
        for (weft_runtime_stats stats = {.rooms = 2}; stats.rooms == 2;)
            weft_runtime_get_stats(runtime, &stats);
    }
}

static atomic_bool holds_next;
static uv_sem_t held, released;

static bool save_or_hold(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    if (atomic_exchange(&holds_next, false)) {
        uv_sem_post(&held);
        uv_sem_wait(&released);
    }
    return sink->write(sink->user, value, sizeof(int));
}

static bool copy_int(void *to, const void *from, void *user) {
    (void)user;
    memcpy(to, from, sizeof(int));
    return true;
}

static bool load_int(void *value, const void *bytes, size_t size, void *user) {
    return size == sizeof(int) && copy_int(value, bytes, user);
}

static void count_up(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    int *const counts = WEFT_WRITE(view, int, 0);
    WEFT_EACH_ROW(view, row) counts[row]++;
}

// The loop thread waits for it, and so do the other rooms.
Test(rooms, a_comparison_gives_up_when_its_room_is_removed) {
    cr_assert(!uv_sem_init(&held, 0) && !uv_sem_init(&released, 0));
    const fleet made = fleet_create(100, NULL, NULL);
    const weft_component_desc type = {"Counter",        sizeof(int),          _Alignof(int),
                                      .copy = copy_int, .save = save_or_hold, .load = load_int};
    const weft_component counter = weft_component_register(made.world, &type);
    WEFT_SPAWN(made.world, WEFT_VALUE(counter, (int){0}));
    weft_sched_add(
        made.sched,
        &(weft_system_desc){.name = "count", .query = {weft_writes(counter)}, .each = count_up});
    const weft_room room = weft_room_add(
        runtime, &(weft_room_desc){made.sched, "goes", 200, true, .on_removed = destroy_fleet});
    inspect((weft_inspector_desc){.runtime = runtime, .control = true, .history = true});
    await_rooms(1);
    cr_assert_eq(get("/api/types").status, 200);
    cr_assert_eq(post("/api/step", "{}").status, 200);
    cr_assert_eq(NUMBER_AT(get("/api/changes?summary=1"), "summary/Stats.age"), 101);

    holds_next = true;
    const int client = dial();
    static const char asked[] = "GET /api/changes?summary=1 HTTP/1.0\r\nHost: localhost\r\n\r\n";
    cr_assert_eq(send(client, asked, strlen(asked), 0), (ssize_t)strlen(asked));
    uv_sem_wait(&held);
    weft_room_remove(runtime, room);
    await_rooms(0);
    uv_sem_post(&released);
    char line[sizeof "HTTP/1.1 404"] = "";
    cr_assert_eq(recv(client, line, sizeof line - 1, MSG_WAITALL), (ssize_t)sizeof line - 1);
    cr_assert_str_eq(line, "HTTP/1.1 404");
    close(client);
}

Test(rooms, a_misspelt_argument_is_refused_by_name) {
    fleet made;
    add_room("still", true, &made);
    inspect((weft_inspector_desc){.runtime = runtime, .control = true});
    await_rooms(1);
    cr_assert_str_eq(TEXT_AT(get("/api/entities?wiht=Stats"), "error"),
                     "there is no argument \"wiht\"");
    cr_assert_eq(post("/api/step?rom=other", "{}").status, 400);
    cr_assert_eq(NUMBER_AT(get("/api/status?&room=still&"), "tick"), 0);
    cr_assert_eq(get("/?from_a=link").status, 200);
}

Test(rooms, metrics_alone_need_no_token_and_take_any_host) {
    inspect((weft_inspector_desc){.runtime = runtime, .metrics_only = true, .control = true});
    const reply got = exchange("GET", "/metrics", "Host: other.test\r\n", "");
    cr_assert(got.status == 200 && strstr(got.head, "version=0.0.4") &&
              strstr(got.body, "weft_rooms 0"));
    cr_assert_eq(get("/").status, 404);
    cr_assert_eq(get("/api/rooms").status, 404);
    cr_assert_eq(post("/api/pause", "{}").status, 404);
}

Test(rooms, metrics_alone_keep_eight_connections) {
    inspect((weft_inspector_desc){.runtime = runtime, .metrics_only = true});
    int silent[9];
    for (int i = 0; i < 9; i++) silent[i] = dial();
    cr_assert_eq(recv(silent[0], &(char){0}, 1, 0), 0);
    static const char asked[] = "GET /metrics HTTP/1.0\r\n\r\n";
    cr_assert_eq(send(silent[1], asked, strlen(asked), 0), (ssize_t)strlen(asked));
    cr_assert_eq(recv(silent[1], &(char){0}, 1, 0), 1);
    for (int i = 0; i < 9; i++) close(silent[i]);
}
