// A request gets its usual reply, or an error that is the server's, or a closed connection. The
// inspector then goes on, and in the end leaves nothing.
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <uv.h>

#include "test/inspect/client.h"
#include "test/memory/idle_profiler.h"
#include "test/memory/refusals.h"
#include "test/support/fixture.h"
#include <weft/inspect.h>

enum { FRAMES = 9 };

static recorder said;
static fleet made;
static weft_inspected_save saves[] = {{.name = "a"}, {.name = "b"}};

static void set_up(void) {
    made = fleet_create(3, &(weft_world_desc){.diagnostics = recorder_hooks(&said)}, NULL);
    saves[0].snapshot = weft_snapshot_take(made.world);
    weft_sched_tick(made.sched, 1);
    saves[1].snapshot = weft_snapshot_take(made.world);
    sweep_jansson();
}

static void tear_down(void) {
    for (size_t i = 0; i < 2; i++) weft_snapshot_release(saves[i].snapshot);
    fleet_destroy(&made);
}

TestSuite(inspector, .init = set_up, .fini = tear_down);

Test(inspector, is_made_whole_or_not_at_all) {
    const weft_inspector_desc descs[] = {
        {.saves = saves, .save_count = 2, .diagnostics = recorder_hooks(&said)},
        {.sched = made.sched, .history = true, .diagnostics = recorder_hooks(&said)}};
    for (size_t i = 0; i < 2; i++) {
        SWEEP(ONCE, FRAMES) {
            recorder_clear(&said);
            refusals_on();
            weft_inspector *const one = weft_inspector_create(&descs[i]);
            const bool refused = refusals_off();
            cr_expect(one || (refused && recorder_has(&said, WEFT_ERR_NO_MEMORY, "memory")), "%s",
                      said.messages[0]);
            weft_inspector_destroy(one);
        }
    }
}

/// With a body it is a POST.
static reply ask(const char *path, const char *body) {
    return exchange(*body ? "POST" : "GET", path, "Host: localhost\r\n" AUTHORISED, body);
}

/// The client keeps its last reply until the next, so each run ends with the same one.
static void close_inspector(void) {
    cr_assert_eq(ask("/nothing", "").status, 404);
    weft_inspector_destroy(inspector);
}

static void expect_no_blame(const char *path, reply got) {
    cr_expect(!got.status || got.status >= 500 || got.status == 409, "%s: %d %s", path, got.status,
              got.body);
}

static void sweep_saves(const char *path) {
    static char usual[1 << 16];
    inspect((weft_inspector_desc){.saves = saves, .save_count = 2});
    const reply first = ask(path, "");
    cr_assert(first.status == (strstr(path, "unknown") ? 404 : 200) && first.size <= sizeof usual,
              "%s: %s", path, first.body);
    memcpy(usual, first.body, first.size);
    close_inspector();
    SWEEP(ONCE, FRAMES) {
        inspect((weft_inspector_desc){.saves = saves, .save_count = 2});
        refusals_on();
        const reply got = ask(path, "");
        if (refusals_off() && got.status != first.status) {
            expect_no_blame(path, got);
        } else if (got.status == 200) {
            // The session has a random name.
            cr_expect(got.size == first.size &&
                          (strstr(path, "session") || !memcmp(got.body, usual, got.size)),
                      "%s: %s", path, got.body);
        }
        close_inspector();
    }
}

Test(inspector, reads_saves) {
    spare_this_thread(true);
    char path[64];
    const weft_entity entities[] = {made.marked, made.flagship};
    for (size_t i = 0; i < 2; i++) {
        (void)snprintf(path, sizeof path, "/api/entity?id=%" PRIu64, entities[i]);
        sweep_saves(path);
    }
    static const char *const paths[] = {"/api/session",
                                        "/api/rooms",
                                        "/api/storage",
                                        "/api/entities?with=Position",
                                        "/api/points?component=Position",
                                        "/api/changes?room=b&from_room=a&summary=1"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) sweep_saves(paths[i]);
    sweep_saves("/api/unknown");
}

static atomic_bool ticking;

static void tick_on(void *sched) {
    while (ticking) {
        const weft_status status = weft_sched_tick(sched, 1);
        CHECK(!status || status == WEFT_ERR_NO_MEMORY);
        uv_sleep(1);
    }
}

static void sweep_running(const char *path, const char *body) {
    const weft_sched_desc profiled = {.profiler = idle_profiler()};
    inspect((weft_inspector_desc){.saves = saves, .save_count = 2});
    close_inspector();
    SWEEP(ONCE, FRAMES) {
        fleet running =
            fleet_create(3, &(weft_world_desc){.diagnostics = recorder_hooks(&said)}, &profiled);
        inspect((weft_inspector_desc){.sched = running.sched, .control = true});
        weft_sched_tick(running.sched, 1);
        uv_thread_t ticker;
        ticking = true;
        cr_assert_eq(uv_thread_create(&ticker, tick_on, running.sched), 0);
        refusals_on();
        const reply got = ask(path, body);
        if (got.status != 200 && (refusals_off() || got.status != 503)) expect_no_blame(path, got);
        (void)refusals_off();
        cr_expect(got.status != 200 || got.json, "%s: %s", path, got.body);
        ticking = false;
        uv_thread_join(&ticker);
        close_inspector();
        fleet_destroy(&running);
    }
}

Test(inspector, serves_a_running_program) {
    spare_this_thread(true);
    static const char *const paths[] = {"/api/status?charts=1", "/api/types", "/api/plan",
                                        "/api/timeline", "/api/points?space=sea"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) sweep_running(paths[i], "");
    sweep_running("/api/history", "{\"on\": true}");
    char edit[128];
    (void)snprintf(edit, sizeof edit,
                   "{\"id\": \"0x%" PRIx64 "\", \"component\": \"Stats\", \"value\": {\"hp\": 7}}",
                   made.beacon);
    sweep_running("/api/edit", edit);
}
