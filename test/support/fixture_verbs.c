// Shorthands over the fixture. They use only the public interface.
#include "test/support/fixture.h"

#include <string.h>
#include <time.h>

weft_system fixture_added(const char *file, int line, weft_system system) {
    if (!system.id) fixture_fail(file, line, "the system was refused");
    return system;
}

weft_status try_tick(void) {
    const weft_status status = weft_sched_tick(fx.sched, 1.0);
    observe(status);
    observe(weft_world_hash(fx.world));
    observe(weft_world_stamp(fx.world));
    observe(last_tick()->commands_applied);
    for (size_t i = 0; i < weft_sched_count(fx.sched); i++) {
        const weft_system_report *report = weft_sched_system_at(fx.sched, i);
        observe(report->outcome);
        observe(report->status);
        observe(report->rows);
        observe(report->commands_dropped);
        observe(report->events_lost);
    }
    return status;
}

void fixture_tick_ok(const char *file, int line, int times) {
    while (times--) fixture_check_equal(file, line, "the tick's status", try_tick(), WEFT_OK);
}

void populate(size_t count, weft_component other) {
    for (size_t i = 0; i < count; i++) {
        const int64_t number = (int64_t)i;
        const weft_value values[] = {WEFT_VALUE(fx.a, number), weft_zeroed(other)};
        const weft_entity entity = weft_spawn(fx.world, values, other.id ? 2 : 1);
        CHECK(entity);
        if (i < FIXTURE_SLOTS) fx.e[i] = entity;
    }
}

int64_t value_of(weft_entity entity, weft_component component) {
    const int64_t *value = WEFT_GET(fx.world, entity, int64_t, component);
    return value ? *value : MISSING;
}

static void add_up(weft_ctx *ctx, const weft_view *view) {
    uint64_t *sum = weft_ctx_user(ctx);
    const uint64_t *values = WEFT_READ(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) *sum += values[i];
}

int64_t sum_of(weft_component component) {
    uint64_t sum = 0;
    weft_query *query = QUERY(.terms = {weft_reads(component)});
    CHECK_OK(weft_query_each(query, add_up, &sum));
    CHECK_OK(weft_query_destroy(query));
    return (int64_t)sum;
}

size_t count_of(weft_term term) {
    weft_query *query = QUERY(.terms = {term});
    CHECK(query);
    const size_t count = weft_query_count(query);
    CHECK_OK(weft_query_destroy(query));
    return count;
}

int64_t *score(void) {
    return WEFT_EDIT_RESOURCE(fx.world, int64_t, fx.score);
}

int slot_of(weft_entity entity) {
    for (int i = 0; i < FIXTURE_SLOTS; i++) {
        if (fx.e[i] == entity) return i;
    }
    return -1;
}

const weft_tick_report *last_tick(void) {
    return weft_sched_last_tick(fx.sched);
}

const weft_system_report *report_of(const char *system) {
    for (size_t i = 0; i < weft_sched_count(fx.sched); i++) {
        const weft_system_report *report = weft_sched_system_at(fx.sched, i);
        if (strcmp(report->name, system) == 0) return report;
    }
    fixture_fail(__FILE__, __LINE__, "there is no system \"%s\"", system);
    return NULL;
}

uint32_t batch_of(const char *system) {
    CHECK_OK(weft_sched_compile(fx.sched));
    return report_of(system)->batch;
}

static char plan[1 << 14];

static bool append_to_plan(void *user, const void *bytes, size_t size) {
    size_t *length = user;
    if (*length + size >= sizeof plan) return false;
    memcpy(plan + *length, bytes, size);
    *length += size;
    return true;
}

const char *plan_text(weft_plan_format format) {
    size_t length = 0;
    CHECK_OK(weft_sched_write_plan(fx.sched, format, (weft_sink){append_to_plan, &length}));
    plan[length] = '\0';
    return plan;
}

bool await_count(const _Atomic int64_t *counter, int64_t target) {
    const time_t deadline = time(NULL) + 20;
    while (*counter < target && time(NULL) < deadline) {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
    return *counter >= target;
}

void run_nothing(weft_ctx *ctx) {
    (void)ctx;
}

void each_nothing(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)view;
}

static const char *user_text(const weft_ctx *ctx) {
    const char *text = weft_ctx_user(ctx);
    return text ? text : "";
}

void trace_user(weft_ctx *ctx) {
    trace("%s", user_text(ctx));
}

void trace_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) trace("%d", slot_of(weft_view_entity(view, i)));
}

void trace_enter(weft_ctx *ctx, weft_entity entity) {
    trace("%s+%d", user_text(ctx), slot_of(entity));
}

void trace_exit(weft_ctx *ctx, weft_entity entity) {
    trace("%s-%d", user_text(ctx), slot_of(entity));
}

void increment(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    int64_t *values = WEFT_WRITE(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) values[i]++;
}

bool gate_is_open(weft_ctx *ctx) {
    return *WEFT_CTX_RESOURCE(ctx, int64_t, fx.score) != 0;
}
