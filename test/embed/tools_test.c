// What an engine's tools need: profiler zones, hot reload, listings, and a process left alone.
#include "test/embed/scene.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

TestSuite(tools, .timeout = 120);

enum { ZONE_KINDS = WEFT_ZONE_WAIT + 1, DEEPEST = 1024 };

static struct { _Atomic uint64_t tokens, ended, kinds[ZONE_KINDS], heat_rows; } zones;

// One stack serves a thread only while no fiber on it is suspended.
static _Thread_local uint64_t open_tokens[DEEPEST];
static _Thread_local weft_zone_kind open_kinds[DEEPEST];
static _Thread_local size_t depth;

static uint64_t begin_zone(void *user, const weft_zone *zone) {
    CHECK(user == &zones && zone->name && *zone->name && depth < DEEPEST);
    zones.kinds[zone->kind]++;
    if (zone->kind == WEFT_ZONE_TICK) CHECK(!depth && zone->detail + 1 == zones.kinds[zone->kind]);
    if (zone->kind == WEFT_ZONE_COMMANDS) CHECK(depth == 1 && open_kinds[0] == WEFT_ZONE_TICK);
    if (zone->kind == WEFT_ZONE_VIEW) {
        CHECK(depth && open_kinds[depth - 1] == WEFT_ZONE_SYSTEM);
        if (!strcmp(zone->name, "heat")) zones.heat_rows += zone->detail;
    }
    open_kinds[depth] = zone->kind;
    return open_tokens[depth++] = ++zones.tokens;
}

static void end_zone(void *user, uint64_t token) {
    CHECK(user == &zones && depth && open_tokens[--depth] == token);
    zones.ended++;
}

Test(tools, zones_pair_and_nest_and_change_nothing) {
    for (uint32_t workers = 1; workers <= 7; workers += 3) {
        memset(&zones, 0, sizeof zones);
        weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = fx.workers = workers});
        weft_executor executor = weft_pool_executor(pool);
        executor.wait = executor.signal = NULL;
        scene s;
        scene_open(
            &s, 3,
            (weft_sched_desc){.executor = executor, .profiler = {begin_zone, end_zone, &zones}});
        uint64_t heat_rows = 0;
        for (int tick = 0; tick < SCENE_TICKS; tick++) {
            scene_tick(&s, 1);
            heat_rows += weft_sched_system_at(s.sched, 0)->rows;
            CHECK_EQ(zones.ended, zones.tokens);
        }
        CHECK(scene_close(&s) == scene_linear_digest(3));
        weft_pool_destroy(pool);
        CHECK_EQ(zones.kinds[WEFT_ZONE_TICK], SCENE_TICKS);
        CHECK(zones.kinds[WEFT_ZONE_COMMANDS] > 0);
        CHECK(heat_rows > 0 && zones.heat_rows == heat_rows);
    }
}

static void report_input(weft_ctx *ctx, const char *version) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    trace("%s/%s run %d hits %zu rows", version, (const char *)weft_ctx_user(ctx),
          ++*WEFT_EDIT_LOCALS(ctx, int), hits.count);
    weft_ctx_pass(ctx, &(weft_pass_desc){.each = trace_rows});
}

static void old_code(weft_ctx *ctx) {
    report_input(ctx, "old");
}

static void new_code(weft_ctx *ctx) {
    report_input(ctx, "new");
}

#define RELOAD(...) weft_sched_reload(fx.sched, &(weft_system_desc){__VA_ARGS__})

SCENARIO(tools, a_reloaded_system_keeps_its_cursors_and_locals) {
    populate(3, ALPHA_ONLY);
    ADD(.name = "script", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .run = old_code,
        .user = "x", .access = {weft_consumes(fx.hits)}, .locals_size = sizeof(int),
        .on_exit = trace_exit);
    CHECK_OK(weft_emit(fx.world, fx.hits, NULL, 0));
    TICK(1);
    CHECK_TRACE("old/x run 1 hits 1 rows 0 1 2");
    CHECK_OK(weft_set(fx.world, fx.e[1], INT(fx.a, 9)));
    for (int i = 0; i < 2; i++) CHECK_OK(weft_emit(fx.world, fx.hits, NULL, 0));
    CHECK_OK(RELOAD(.name = "script", .run = new_code, .user = "y", .on_exit = trace_exit));
    TICK(1);
    CHECK(!last_tick()->compiled);
    TICK(1);
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    CHECK_TRACE("new/y run 2 hits 2 rows 1 y-2");
}

static void decrement(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    int64_t *values = WEFT_WRITE(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) values[i]--;
}

SCENARIO(tools, a_member_of_a_chain_can_be_reloaded) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "one", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "two", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    TICK(2);
    CHECK_OK(RELOAD(.name = "two", .each = decrement));
    TICK(3);
    CHECK_EQ(value_of(fx.e[0], fx.a), 4);
}

SCENARIO(tools, a_bad_reload_is_refused) {
    ADD(.name = "script", .run = trace_user, .user = "kept");
    CHECK_REFUSED(RELOAD(.name = "typo", .run = new_code), WEFT_ERR_UNKNOWN, "typo");
    CHECK_REFUSED(RELOAD(.name = "script", .each = increment), WEFT_ERR_INVALID, "script");
    CHECK_REFUSED(RELOAD(.name = "script", .run = new_code, .on_shutdown = new_code),
                  WEFT_ERR_INVALID, "script");
    CHECK_OK(weft_sched_begin(fx.sched, 1.0));
    CHECK_EQ(RELOAD(.name = "script", .run = new_code), WEFT_ERR_BUSY);
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_REPORTED(WEFT_ERR_BUSY, "between ticks");
    CHECK_TRACE("kept");
}

typedef struct Pose {
    float at[2];
    weft_entity parent;
} Pose;

SCENARIO(tools, an_editor_lists_types_and_entities) {
    const weft_component pose = weft_component_register(
        fx.world, &(weft_component_desc){WEFT_LAYOUT(Pose),
                                         .fields = {WEFT_FIELD(Pose, at, WEFT_F32),
                                                    WEFT_FIELD(Pose, parent, WEFT_ENTITY)}});
    weft_component component;
    for (size_t i = 0; (component = weft_component_at(fx.world, i)).id; i++) {
        const weft_component_desc *type = weft_component_describe(fx.world, component);
        trace("%s", type->name);
        for (const weft_field *field = type->fields; field->name; field++)
            trace(".%s@%u+%u", field->name, field->offset, field->size);
    }
    CHECK_TRACE("Alpha Beta Gamma Omega Red Blue Pose .at@0+8 .parent@8+8");
    weft_tag tag;
    for (size_t i = 0; (tag = weft_tag_at(fx.world, i)).id; i++)
        trace("%s", weft_tag_name(fx.world, tag));
    CHECK_TRACE("hot cold");
    const weft_resource resource = WEFT_RESOURCE(fx.world, Pose);
    size_t resources = 0;
    while (weft_resource_at(fx.world, resources).id) resources++;
    cr_assert_eq(weft_resource_at(fx.world, resources - 1).id, resource.id);
    cr_assert_eq(weft_resource_describe(fx.world, resource)->size, sizeof(Pose));
    const weft_queue queue = WEFT_QUEUE(fx.world, Pose);
    size_t queues = 0;
    while (weft_queue_at(fx.world, queues).id) queues++;
    cr_assert_eq(weft_queue_at(fx.world, queues - 1).id, queue.id);
    cr_assert_str_eq(weft_queue_describe(fx.world, queue)->name, "Pose");

    const weft_entity entity = SPAWN(weft_zeroed(fx.red), weft_zeroed(pose), INT(fx.b, 1));
    CHECK_OK(weft_disable(fx.world, entity, pose));
    CHECK_OK(weft_tag_add(fx.world, entity, fx.hot));
    CHECK_OK(weft_tag_add(fx.world, entity, fx.cold));
    for (size_t i = 0; (component = weft_entity_component_at(fx.world, entity, i)).id; i++)
        trace("%s", weft_component_describe(fx.world, component)->name);
    for (size_t i = 0; (tag = weft_entity_tag_at(fx.world, entity, i)).id; i++)
        trace("%s", weft_tag_name(fx.world, tag));
    CHECK_TRACE("Beta Pose Red cold hot");
}

SCENARIO(tools, an_editor_lists_systems_and_their_matches_without_consuming_changes) {
    populate(3, ALPHA_ONLY);
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.cold));
    ADD(.name = "late", .stage = WEFT_STAGE_LAST, .run = run_nothing);
    ADD(.name = "watch", .query = {weft_reads(fx.a), weft_not_tagged(fx.cold)}, .changed = {fx.a},
        .each = trace_rows);
    CHECK_OK(weft_sched_compile(fx.sched));
    for (int tick = 0; tick < 2; tick++) {
        const weft_system_report *system;
        for (size_t i = 0; (system = weft_sched_system_at(fx.sched, i)); i++) {
            const weft_query *query = weft_sched_query(fx.sched, system->system);
            trace("%s", system->name);
            if (query) CHECK_OK(weft_query_each(query, trace_rows, NULL));
        }
        CHECK_TRACE("watch 0 2 late");
        TICK(1);
        CHECK_TRACE(tick ? "" : "0 2");
    }
}

static void misbehave(weft_ctx *ctx) {
    weft_despawn(weft_ctx_world(ctx), fx.e[0]);
    weft_ctx_fail(ctx, "on purpose");
}

static void tick_and_fail(void) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "work", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "bad", .run = misbehave, .access = {weft_no_access()});
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "bad");
    CHECK_REFUSED(weft_despawn(fx.world, 0), WEFT_ERR_STALE, "weft_despawn");
}

enum { STANDARD_SIGNALS = 32 };

static struct sigaction handlers[STANDARD_SIGNALS];

static void tick_and_compare_handlers(void) {
    tick_and_fail();
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        CHECK(!sigaction(number, NULL, &now) && now.sa_handler == handlers[number].sa_handler);
    }
}

Test(tools, no_signal_handler_is_installed) {
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        CHECK(!sigaction(number, NULL, &handlers[number]));
    fixture_compare(NULL, tick_and_compare_handlers);
}

static off_t bytes_printed_by(void (*body)(void)) {
    FILE *file = tmpfile();
    cr_assert(file);
    const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    fflush(NULL);
    dup2(fileno(file), STDOUT_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    body();
    fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    close(out);
    close(err);
    const off_t size = lseek(fileno(file), 0, SEEK_END);
    fclose(file);
    return size;
}

static void fail_with_a_callback(void) {
    fixture_compare(NULL, tick_and_fail);
}

static void fail_without_one(void) {
    CHECK_EQ(weft_sched_tick(NULL, 1.0), WEFT_ERR_INVALID);
}

Test(tools, nothing_is_printed_where_there_is_a_diagnostic_callback) {
    CHECK_EQ(bytes_printed_by(fail_with_a_callback), 0);
    CHECK(bytes_printed_by(fail_without_one) > 0);
}
