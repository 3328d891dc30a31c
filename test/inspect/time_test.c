// A scheduler that is watched, paused, edited and gone back through.
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "test/inspect/client.h"
#include "test/support/alloc.h"

static reply stats_of(weft_entity entity, json_int_t tick) {
    reply got = get("/api/entity?id=%" PRIu64 "&tick=%lld", entity, tick);
    got.json = at(got, "components/1/value");
    return got;
}

static json_int_t pause_it(void) {
    const reply got = post("/api/pause", "{}");
    cr_assert(json_is_true(at(got, "paused")));
    return NUMBER_AT(got, "tick");
}

static reply edit(weft_entity entity, const char *component, const char *value) {
    return post("/api/edit", "{\"id\": \"%" PRIu64 "\", \"component\": \"%s\", \"value\": %s}",
                entity, component, value);
}

Test(time, a_watched_run_has_the_hash_of_an_unwatched_linear_one) {
    static const char *const routes[] = {"points?space=sea", "types",    "storage",        "plan",
                                         "timeline",         "entities", "status?charts=1"};
    for (uint32_t workers = 1; workers <= 4; workers *= 2) {
        weft_pool *const pool = weft_pool_create(&(weft_pool_desc){.workers = workers});
        const weft_sched_desc desc = {.executor = weft_pool_executor(pool), .always_spread = true};
        fleet watched = fleet_create(2000, NULL, &desc);
        fleet alone = fleet_create(2000, NULL, &(weft_sched_desc){.linear = true});
        inspect((weft_inspector_desc){.sched = watched.sched, .control = true, .history = true});
        start_ticking(watched.sched, NULL);
        for (size_t i = 0; i < 3 * sizeof routes / sizeof *routes; i++) {
            cr_assert_eq(get("/api/%s", routes[i / 3]).status, 200);
            cr_assert_eq(post(i % 3 ? "/api/resume" : "/api/step", "{}").status, 200);
        }
        stop_ticking();
        while (weft_sched_next_tick(alone.sched) < weft_sched_next_tick(watched.sched))
            weft_sched_tick(alone.sched, 1);
        cr_assert_eq(weft_world_hash(watched.world), weft_world_hash(alone.world));
        weft_inspector_destroy(inspector);
        fleet_destroy(&watched);
        fleet_destroy(&alone);
        weft_pool_destroy(pool);
    }
}

static void keep_polling(void *done) {
    for (; !*(atomic_bool *)done; uv_sleep(1)) weft_inspector_poll(inspector);
}

Test(time, polling_serves_a_scheduler_that_is_not_ticking) {
    fleet made = fleet_create(10, NULL, NULL);
    const uint64_t hash = weft_world_hash(made.world), tick = weft_sched_next_tick(made.sched);
    inspect((weft_inspector_desc){.sched = made.sched, .control = true});
    atomic_bool done = false;
    uv_thread_t thread;
    cr_assert_eq(uv_thread_create(&thread, keep_polling, &done), 0);
    cr_assert_eq(edit(made.beacon, "Stats", "{\"hp\": 7}").status, 200);
    done = true;
    uv_thread_join(&thread);
    cr_assert(weft_world_hash(made.world) != hash && weft_sched_next_tick(made.sched) == tick);
    weft_inspector_destroy(inspector);
    fleet_destroy(&made);
}

Test(time, a_recorded_run_replays_with_its_edits_and_switches) {
    for (int checks = 0; checks < 2; checks++) {
        fleet made = fleet_create(10, NULL, NULL), again = fleet_create(0, NULL, NULL);
        weft_buffer log = {0};
        weft_recorder *const recorder =
            weft_recorder_create(made.sched, &(weft_recorder_desc){.sink = weft_buffer_sink(&log),
                                                                   .no_edit_checks = !checks});
        inspect((weft_inspector_desc){.sched = made.sched, .control = true});
        start_ticking(made.sched, recorder);
        cr_assert_eq(edit(made.beacon, "Stats", "{\"hp\": 7}").status, 200);
        const json_int_t tick = pause_it();
        cr_assert_eq(edit(made.beacon, "Stats", "{\"serial\": \"9007199254740993\"}").status, 200);
        cr_assert_eq(post("/api/system", "{\"name\": \"age\", \"enabled\": false}").status, 200);
        cr_assert_eq(NUMBER_AT(post("/api/step", "{}"), "tick"), tick + 1);
        const reply stats = stats_of(made.beacon, tick + 1);
        cr_assert(NUMBER_AT(stats, "hp") == 7 && NUMBER_AT(stats, "age") == tick);
        cr_assert_str_eq(TEXT_AT(stats, "serial"), "9007199254740993");
        stop_ticking();
        cr_assert_eq(weft_recorder_close(recorder), WEFT_OK);
        weft_inspector_destroy(inspector);

        weft_replay *const replay =
            weft_replay_open(&(weft_replay_desc){.bytes = log.bytes, .size = log.size});
        cr_assert_eq(weft_replay_run(replay, again.sched, UINT64_MAX), WEFT_OK);
        cr_assert_eq(weft_world_hash(again.world), weft_world_hash(made.world));
        weft_replay_close(replay);
        weft_buffer_free(&log);
        fleet_destroy(&made);
        fleet_destroy(&again);
    }
}

Test(time, a_mistaken_edit_changes_nothing_and_a_good_one_keeps_the_enable_bit) {
    fleet made = fleet_create(0, NULL, NULL);
    weft_disable(made.world, made.beacon, made.stats);
    inspect((weft_inspector_desc){.sched = made.sched, .control = true});
    start_ticking(made.sched, NULL);
    const json_int_t tick = pause_it();
    cr_assert(strstr(edit(made.beacon, "Stats", "{\"hp\": 1, \"age\": 1e20}").body, "age"));
    cr_assert(strstr(edit(made.beacon, "Stats", "{\"hq\": 1}").body, "hq"));
    cr_assert_eq(edit(made.flagship, "Stats", "{}").status, 404);
    cr_assert_eq(edit(made.flagship, "Cargo", "[]").status, 409);
    cr_assert_eq(edit(77, "Stats", "{}").status, 404);
    cr_assert_eq(NUMBER_AT(stats_of(made.beacon, tick), "hp"), 100);
    cr_assert_eq(edit(made.beacon, "Stats", "{\"mode\": \"alert\"}").status, 200);
    cr_assert_str_eq(TEXT_AT(stats_of(made.beacon, tick), "mode"), "alert");
    stop_ticking();
    cr_assert_eq(weft_presence_of(made.world, made.beacon, made.stats), WEFT_DISABLED);
    weft_inspector_destroy(inspector);
    fleet_destroy(&made);
}

Test(time, the_history_is_off_until_asked_for_and_then_goes_back) {
    fleet made = fleet_create(10, NULL, NULL);
    inspect((weft_inspector_desc){.sched = made.sched, .control = true});
    start_ticking(made.sched, NULL);
    const json_int_t tick = pause_it() + 1;
    post("/api/step", "{}");
    cr_assert_eq(get("/api/types?tick=%lld", tick - 1).status, 410);
    cr_assert_eq(NUMBER_AT(post("/api/history", "{\"on\": true}"), "history/first"), tick);
    for (int i = 0; i < 3; i++) post("/api/step", "{}");
    for (int i = 0; i <= 3; i++)
        cr_assert_eq(NUMBER_AT(stats_of(made.beacon, tick + i), "age"), tick + i);
    const reply got = get("/api/changes?from=%lld&tick=%lld&path=Stats.age", tick, tick + 2);
    cr_assert_eq(strtoll(TEXT_AT(got, "changes/0/after"), NULL, 10), tick + 2);
    cr_assert_eq(NUMBER_AT(post("/api/history", "{\"on\": false}"), "history/bytes"), 0);
    stop_ticking();
    weft_inspector_destroy(inspector);
    fleet_destroy(&made);
}

Test(time, the_history_keeps_to_its_budget_and_follows_a_rollback) {
    enum { BUDGET = 2 << 20 };
    test_allocator memory = {0};
    fleet made =
        fleet_create(2000, &(weft_world_desc){.allocator = test_allocator_hooks(&memory)}, NULL);
    weft_sched_tick(made.sched, 1);
    weft_snapshot *const early = weft_snapshot_take(made.world);
    const size_t before = memory.live_bytes;
    inspect((weft_inspector_desc){.sched = made.sched, .history = true, .history_bytes = BUDGET});
    for (int i = 0; i < 40; i++) weft_sched_tick(made.sched, 1);
    const size_t used = memory.live_bytes - before;
    cr_assert(used > BUDGET * 3 / 4 && used <= BUDGET, "%zu", used);
    reply got = get("/api/status");
    cr_assert_eq(NUMBER_AT(got, "history/first") + NUMBER_AT(got, "history/count"), 41);

    weft_world_restore(made.world, early);
    weft_sched_tick(made.sched, 1);
    got = get("/api/status");
    cr_assert(NUMBER_AT(got, "history/first") == 1 && NUMBER_AT(got, "history/count") == 1);
    weft_inspector_destroy(inspector);

    inspect((weft_inspector_desc){.sched = made.sched, .history = true, .history_bytes = 1000});
    weft_sched_tick(made.sched, 1);
    cr_assert(strstr(TEXT_AT(get("/api/status"), "history/problem"), "budget"));
    weft_inspector_destroy(inspector);
    weft_snapshot_release(early);
    fleet_destroy(&made);
    cr_assert_eq(memory.live_bytes, 0);
}

static void count_tick(const weft_trace_zone *zone, void *count) {
    *(uint64_t *)count += zone->zone.kind == WEFT_ZONE_TICK;
}

Test(time, a_timeline_marks_the_critical_path_and_the_programs_profiler_misses_nothing) {
    weft_trace *const trace = weft_trace_create(NULL);
    fleet made =
        fleet_create(2000, NULL, &(weft_sched_desc){.profiler = weft_trace_profiler(trace)});
    inspect((weft_inspector_desc){.sched = made.sched});
    start_ticking(made.sched, NULL);
    reply got = get("/api/timeline");
    cr_assert(json_is_true(at(got, "systems/1/critical")) &&
              json_is_true(at(got, "systems/2/critical")));
    // The last system is not parallel, so the last serial part starts where the one before ends.
    cr_assert_eq(NUMBER_AT(got, "serial/1/begin_ns"), NUMBER_AT(got, "systems/1/end_ns"));
    cr_assert(strstr(TEXT_AT(got, "svg"), "&#60;img") && !strstr(TEXT_AT(got, "svg"), "<img"));
    got = get("/api/plan");
    cr_assert(strstr(TEXT_AT(got, "edges/0/reason"), "Position"));
    stop_ticking();
    weft_inspector_destroy(inspector);
    uint64_t ticks = 0;
    weft_trace_each(trace, count_tick, &ticks);
    cr_assert_eq(ticks, weft_sched_next_tick(made.sched));
    fleet_destroy(&made);
    weft_trace_destroy(trace);
}

Test(time, a_tick_in_parts_has_a_timeline_too) {
    fleet made = fleet_create(10, NULL, NULL);
    inspect((weft_inspector_desc){.sched = made.sched});
    cr_assert_eq(exchange("GET", "/api/timeline", "Host: localhost\r\n", "").status, 503);
    cr_assert_eq(weft_sched_begin(made.sched, 1), WEFT_OK);
    cr_assert_eq(weft_sched_end(made.sched), WEFT_OK);
    cr_assert_eq(json_array_size(at(get("/api/timeline"), "systems")), 3);
    weft_inspector_destroy(inspector);
    fleet_destroy(&made);
}

static void ignore_report(void *user, weft_status status, const char *message) {
    (void)user, (void)status, (void)message;
}

Test(time, a_world_with_no_memory_for_snapshots_ticks_on_and_the_page_is_told) {
    test_allocator memory = {0};
    const weft_world_desc world = {.allocator = test_allocator_hooks(&memory),
                                   .diagnostics.report = ignore_report};
    fleet made = fleet_create(10, &world, NULL);
    for (int i = 0; i < 3; i++) weft_sched_tick(made.sched, 1);
    inspect((weft_inspector_desc){.sched = made.sched, .history = true});
    test_allocator_refuse(&memory, 0, SIZE_MAX);
    start_ticking(made.sched, NULL);
    while (!strstr(exchange("GET", "/api/types", "Host: localhost\r\n", "").body, "no snapshot"))
        continue;
    cr_assert(strstr(TEXT_AT(get("/api/status"), "history/problem"), "no snapshot"));
    stop_ticking();
    weft_inspector_destroy(inspector);
    fleet_destroy(&made);
    cr_assert(test_allocator_clean(&memory));
}
