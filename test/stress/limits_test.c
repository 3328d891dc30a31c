// Each limit of the world and the scheduler in docs/limits.md: at it, and one past it.
#include <stdio.h>
#include <string.h>

#include "test/stress/validate.h"
#include "test/support/fixture.h"

// These run on one thread, and are long.
TestSuite(large_limits, .disabled = UNDER_TSAN);

enum { FIXTURE_COMPONENTS = 6, FIXTURE_TAGS = 2, MOST_CHUNKS = 1 << 20 };

static const char *numbered(size_t number) {
    static char name[24];
    (void)snprintf(name, sizeof name, "n%zu", number);
    return name;
}

static weft_component marker(size_t number) {
    return weft_component_register_plain(fx.world, numbered(number), 0, 0);
}

static uint64_t register_kind(int kind, const char *name, size_t size, size_t alignment) {
    if (kind == 0) return weft_component_register_plain(fx.world, name, size, alignment).id;
    if (kind == 1) return weft_queue_register_plain(fx.world, name, size, alignment).id;
    if (kind == 3) return weft_resource_register_plain(fx.world, name, size, alignment).id;
    const weft_relation_desc desc = {.name = name, .size = size, .alignment = alignment};
    return weft_relation_register(fx.world, &desc).id;
}

Test(large_limits, types_of_each_kind) {
    static const size_t in_fixture[] = {FIXTURE_COMPONENTS, 1, 0, 1};
    for (int kind = 0; kind < 4; kind++) {
        fixture_open(NULL);
        uint64_t last = 0;
        for (size_t n = in_fixture[kind]; n < WEFT_MAX_COMPONENTS; n++)
            CHECK(last = register_kind(kind, numbered(n), 8, 8));
        CHECK_FAILS(!register_kind(kind, "extra", 8, 8), WEFT_ERR_LIMIT, "extra|32768");
        if (kind == 0) {
            const weft_component component = {last};
            CHECK_EQ(value_of(SPAWN(INT(component, 5), INT(fx.a, 6)), component), 5);
        }
        fixture_close();
    }
}

WORLD_TEST(large_limits, tags) {
    weft_tag last = {0};
    for (size_t n = FIXTURE_TAGS; n < WEFT_MAX_TAGS; n++)
        CHECK((last = weft_tag_named(fx.world, numbered(n))).id);
    CHECK_FAILS(!weft_tag_named(fx.world, "extra").id, WEFT_ERR_LIMIT, "extra|1048576");
    CHECK(weft_tag_named(fx.world, numbered(WEFT_MAX_TAGS - 1)).id == last.id);
    CHECK_OK(weft_tag_add(fx.world, SPAWN(INT(fx.a, 1)), last));
    CHECK_EQ(count_of(weft_tagged(last)), 1);
}

static void count_call(weft_ctx *ctx) {
    (void)ctx;
    fx.n[0]++;
}

POOL_TEST(large_limits, systems, 2) {
    weft_system_desc desc = {.run = count_call, .access = {weft_writes_resource(fx.score)}};
    for (size_t n = 0; n < WEFT_MAX_SYSTEMS; n++) {
        desc.name = numbered(n);
        CHECK(weft_sched_add(fx.sched, &desc).id);
    }
    CHECK_FAILS(!TRY_ADD(.name = "extra", .run = count_call).id, WEFT_ERR_LIMIT, "extra|65536");
    CHECK_OK(weft_sched_tick(fx.sched, 1));
    CHECK_EQ(fx.n[0], WEFT_MAX_SYSTEMS);
    CHECK_EQ(last_tick()->batches, WEFT_MAX_SYSTEMS);
}

Test(large_limits, chunks) {
    fixture_open(&(fixture_desc){.world.chunk_size = 1});
    const weft_value value = weft_zeroed(fx.a);
    CHECK_OK(weft_spawn_many(fx.world, MOST_CHUNKS - 1, &value, 1, NULL));
    const weft_entity last = SPAWN(INT(fx.a, 7));
    CHECK_EQ(weft_world_get_stats(fx.world)->chunks, MOST_CHUNKS);
    CHECK(!SPAWN(INT(fx.a, 8)));
    CHECK_REPORTED(WEFT_ERR_LIMIT, "1048576 chunks");
    CHECK_EQ(weft_world_count(fx.world), MOST_CHUNKS);
    CHECK_EQ(value_of(last, fx.a), 7);
    fixture_close();
}

static void flip_within_budget(weft_ctx *ctx, weft_entity entity) {
    if (!fx.n[0]) return;
    fx.n[0]--;
    const bool hot = weft_ctx_has_tag(ctx, entity, fx.hot);
    CHECK_OK((hot ? weft_cmd_tag_remove : weft_cmd_tag_add)(ctx, entity, fx.hot));
}

WORLD_TEST(large_limits, cascade_depth) {
    QUERY(.terms = {weft_tagged(fx.hot)}, .on_enter = flip_within_budget,
          .on_exit = flip_within_budget);
    fx.n[0] = WEFT_MAX_CASCADE_DEPTH;
    CHECK_OK(weft_tag_add(fx.world, SPAWN(INT(fx.a, 1)), fx.hot));
    CHECK_EQ(fx.n[0], 0);
    fx.n[0] = WEFT_MAX_CASCADE_DEPTH + 1;
    CHECK_EQ(weft_tag_add(fx.world, SPAWN(INT(fx.a, 2)), fx.hot), WEFT_ERR_CYCLE);
    CHECK_REPORTED(WEFT_ERR_CYCLE, "65536 rounds");
    CHECK(!world_flaw(fx.world));
}

static void pass_on(weft_ctx *ctx, weft_entity entity) {
    CHECK_OK(weft_cmd_tag_add(ctx, entity, fx.cold));
}

static void flood(weft_ctx *ctx, weft_entity entity) {
    for (int64_t n = 1; n <= fx.n[0]; n++) (void)weft_cmd_set(ctx, entity, INT(fx.a, n));
}

WORLD_TEST(large_limits, cascade_changes) {
    QUERY(.terms = {weft_tagged(fx.hot)}, .on_enter = pass_on);
    QUERY(.terms = {weft_tagged(fx.cold)}, .on_enter = flood);
    populate(2, ALPHA_ONLY);
    fx.n[0] = WEFT_MAX_CASCADE_CHANGES;
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], fx.hot));
    CHECK_EQ(value_of(fx.e[0], fx.a), WEFT_MAX_CASCADE_CHANGES);
    fx.n[0]++;
    CHECK_EQ(weft_tag_add(fx.world, fx.e[1], fx.hot), WEFT_ERR_CYCLE);
    CHECK_REPORTED(WEFT_ERR_CYCLE, "1048577 changes");
    CHECK_EQ(value_of(fx.e[1], fx.a), 1);
    CHECK(!world_flaw(fx.world));
}

static void start_many(weft_ctx *ctx, weft_entity entity) {
    for (int64_t n = 0; n < fx.n[1]; n++) pass_on(ctx, entity);
}

WORLD_TEST(large_limits, cascade_changes_after_a_large_first_round) {
    QUERY(.terms = {weft_tagged(fx.hot)}, .on_enter = start_many);
    QUERY(.terms = {weft_tagged(fx.cold)}, .on_enter = flood);
    populate(2, ALPHA_ONLY);
    fx.n[1] = 70000;
    fx.n[0] = 16 * fx.n[1];
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], fx.hot));
    fx.n[0]++;
    CHECK_EQ(weft_tag_add(fx.world, fx.e[1], fx.hot), WEFT_ERR_CYCLE);
    CHECK_REPORTED(WEFT_ERR_CYCLE, "1120001 changes");
}

static void spawn_given(weft_ctx *ctx) {
    (void)weft_cmd_spawn(ctx, weft_ctx_user(ctx), (size_t)fx.n[0]);
}

WORLD_TEST(limits, components_on_an_entity) {
    enum { MOST = WEFT_MAX_ENTITY_COMPONENTS };
    static weft_value values[MOST + 1];
    for (size_t n = 0; n <= MOST; n++) values[n] = weft_zeroed(marker(n));
    const weft_entity entity = weft_spawn(fx.world, values, MOST - 1);
    CHECK_OK(weft_set(fx.world, entity, INT(fx.a, 3)));
    CHECK_REFUSED(weft_add(fx.world, entity, fx.b), WEFT_ERR_LIMIT, "Beta|1024");
    CHECK(weft_spawn(fx.world, values, MOST));
    CHECK_FAILS(!weft_spawn(fx.world, values, MOST + 1), WEFT_ERR_LIMIT, "1025|1024");
    fx.n[0] = MOST;
    CHECK_OK(weft_world_run(fx.world, spawn_given, values));
    fx.n[0]++;
    CHECK_REFUSED(weft_world_run(fx.world, spawn_given, values), WEFT_ERR_LIMIT, "1025|1024");
    CHECK_EQ(weft_world_count(fx.world), 3);
    CHECK_EQ(value_of(entity, fx.a), 3);
    CHECK(!world_flaw(fx.world));
}

Test(limits, entities) {
    fixture_open(&(fixture_desc){.world.max_entities = MANY});
    populate(MANY - 1, ALPHA_ONLY);
    CHECK_REFUSED(weft_spawn_many(fx.world, 2, NULL, 0, NULL), WEFT_ERR_LIMIT, "300");
    CHECK(SPAWN(INT(fx.a, 1)));
    CHECK_FAILS(!SPAWN(INT(fx.a, 1)), WEFT_ERR_LIMIT, "300");
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK(SPAWN(INT(fx.a, 1)));
    fixture_close();
}

Test(limits, a_slot_retires_after_its_last_generation) {
    fixture_open(&(fixture_desc){.world.first_generation = UINT32_MAX - 2});
    for (int n = 0; n < 3; n++) {
        fx.e[n] = SPAWN(INT(fx.a, n));
        for (int earlier = 0; earlier < n; earlier++) CHECK(!weft_alive(fx.world, fx.e[earlier]));
        CHECK_OK(weft_despawn(fx.world, fx.e[n]));
        CHECK(!world_flaw(fx.world));
    }
    CHECK_EQ(fx.e[1] >> 32, UINT32_MAX);
    CHECK((uint32_t)fx.e[1] == (uint32_t)fx.e[0]);
    CHECK((uint32_t)fx.e[2] != (uint32_t)fx.e[0]);
    fixture_close();
}

static bool holds_an_entity(weft_world_desc desc) {
    desc.diagnostics = recorder_hooks(&fx.log);
    weft_world *const world = weft_world_create(&desc);
    const bool holds = world && weft_spawn(world, NULL, 0);
    weft_world_destroy(world);
    return holds;
}

WORLD_TEST(limits, world_settings) {
    const weft_world_desc most = {
        .chunk_size = 1 << 28, .max_entities = WEFT_MAX_ENTITIES, .first_stamp = INT64_MAX};
    CHECK(holds_an_entity(most));
    for (int setting = 0; setting < 3; setting++) {
        weft_world_desc past = most;
        past.chunk_size += setting == 0;
        past.max_entities += setting == 1;
        past.first_stamp += setting == 2;
        CHECK_FAILS(!holds_an_entity(past), WEFT_ERR_LIMIT, "at most");
    }
}

static void trace_count(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    trace("%zu", weft_view_count(view));
}

Test(limits, rows_in_a_chunk) {
    fixture_open(&(fixture_desc){.world.chunk_size = 1 << 20});
    populate(WEFT_MAX_CHUNK_ROWS + 1, ALPHA_ONLY);
    CHECK_OK(weft_query_each(QUERY(.terms = {weft_reads(fx.a)}), trace_count, NULL));
    CHECK_TRACE("4096 1");
    CHECK(!world_flaw(fx.world));
    fixture_close();
}

WORLD_TEST(limits, value_size_and_alignment) {
    enum { SIZE = WEFT_MAX_VALUE_SIZE, ALIGNMENT = WEFT_MAX_ALIGNMENT };
    for (int kind = 0; kind < 3; kind++) {
        CHECK(register_kind(kind, "large", SIZE, ALIGNMENT));
        CHECK_FAILS(!register_kind(kind, "larger", SIZE + 1, 1), WEFT_ERR_LIMIT, "larger|1048576");
        CHECK_FAILS(!register_kind(kind, "wider", SIZE, ALIGNMENT * 2), WEFT_ERR_LIMIT,
                    "wider|4096");
    }
    static const char bytes[SIZE] = {[SIZE - 1] = 9};
    const weft_component large = weft_component_find(fx.world, "large");
    const weft_entity entity = SPAWN(WEFT_VALUE(large, bytes));
    CHECK_OK(weft_add(fx.world, entity, fx.a));
    const char *const value = weft_get(fx.world, entity, large, SIZE);
    CHECK((uintptr_t)value % ALIGNMENT == 0 && !memcmp(value, bytes, SIZE));
}

/// At these limits the calls get as far as asking for the memory, which is refused them.
WORLD_TEST(limits, resource_and_locals_size) {
    const size_t most = WEFT_MAX_RESOURCE_SIZE;
    CHECK_FAILS(!register_kind(3, "huge", most + 1, 1), WEFT_ERR_LIMIT, "huge|1073741824");
    CHECK_FAILS(!TRY_ADD(.name = "huge", .run = run_nothing, .locals_size = most + 1).id,
                WEFT_ERR_LIMIT, "huge|1073741824");
    test_allocator_refuse(&fx.memory, 0, SIZE_MAX);
    CHECK(!register_kind(3, "huge", most, 1));
    CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "no memory");
    CHECK(!TRY_ADD(.name = "huge", .run = run_nothing, .locals_size = most).id);
    CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "no memory");
    test_allocator_refuse(&fx.memory, 0, 0);
}

WORLD_TEST(limits, queue_capacity) {
    weft_queue_desc desc = {.name = "deep", .size = 1, .capacity = WEFT_MAX_QUEUE_CAPACITY + 1};
    CHECK_FAILS(!weft_queue_register(fx.world, &desc).id, WEFT_ERR_LIMIT, "1073741824");
    desc.capacity--;
    CHECK_OK(weft_emit(fx.world, weft_queue_register(fx.world, &desc), "", 1));
}

WORLD_TEST(limits, name_length) {
    static char past[WEFT_MAX_NAME + 2];
    const char *const most = (char *)memset(past, 'x', WEFT_MAX_NAME + 1) + 1;
    for (int kind = 0; kind < 4; kind++) {
        CHECK(register_kind(kind, most, 1, 1));
        CHECK_FAILS(!register_kind(kind, past, 1, 1), WEFT_ERR_LIMIT, "1023");
    }
    CHECK(!strcmp(weft_tag_name(fx.world, weft_tag_named(fx.world, most)), most));
    CHECK_FAILS(!weft_tag_named(fx.world, past).id, WEFT_ERR_LIMIT, "1023");
    CHECK(ADD(.name = most, .run = run_nothing).id == weft_sched_find(fx.sched, most).id);
    CHECK_FAILS(!TRY_ADD(.name = past, .run = run_nothing).id, WEFT_ERR_LIMIT, "1023");
    weft_component_desc desc = {.name = "field", .size = 1, .fields = {{past, WEFT_U8, 0, 1}}};
    CHECK_FAILS(!weft_component_register(fx.world, &desc).id, WEFT_ERR_LIMIT, "1023");
    desc.fields[0].name = most;
    CHECK(weft_component_register(fx.world, &desc).id);
}

// A descriptor's arrays have no room for one past. When full, their last entries must count.

WORLD_TEST(limits, fields) {
    char names[WEFT_MAX_FIELDS][8], bytes[WEFT_MAX_FIELDS + 1] = {0};
    weft_component_desc desc = {.name = "wide", .size = sizeof bytes};
    for (uint32_t n = 0; n < WEFT_MAX_FIELDS; n++) {
        (void)snprintf(names[n], sizeof names[n], "f%u", n);
        desc.fields[n] = (weft_field){names[n], WEFT_U8, n, 1};
    }
    const weft_component wide = weft_component_register(fx.world, &desc);
    const weft_entity entity = SPAWN(WEFT_VALUE(wide, bytes));
    const uint64_t hash = weft_world_hash(fx.world);
    ((char *)weft_edit(fx.world, entity, wide, sizeof bytes))[WEFT_MAX_FIELDS] = 1;
    CHECK(weft_world_hash(fx.world) == hash);
    ((char *)weft_edit(fx.world, entity, wide, sizeof bytes))[WEFT_MAX_FIELDS - 1] = 1;
    CHECK(weft_world_hash(fx.world) != hash);
}

static void score_last_term(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const values = WEFT_READ(view, int64_t, WEFT_MAX_TERMS - 1);
    WEFT_EACH_ROW(view, row) *WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, fx.score) += values[row];
}

SCENARIO(limits, terms_access_and_changed) {
    weft_system_desc desc = {.name = "full", .each = score_last_term};
    const weft_entity entity = SPAWN(INT(fx.a, 1));
    for (size_t n = 0; n < WEFT_MAX_ACCESS - 1; n++) {
        const weft_component component = marker(n);
        desc.access[n] = weft_reads(component);
        if (n >= WEFT_MAX_TERMS - 1) continue;
        desc.query[n] = weft_required(desc.changed[n] = component);
        CHECK_OK(weft_add(fx.world, entity, component));
    }
    desc.query[WEFT_MAX_TERMS - 1] = weft_reads(desc.changed[WEFT_MAX_TERMS - 1] = fx.a);
    desc.access[WEFT_MAX_ACCESS - 1] = weft_writes_resource(fx.score);
    CHECK(weft_sched_add(fx.sched, &desc).id);
    TICK(2);
    CHECK_OK(weft_set(fx.world, entity, INT(fx.a, 10)));
    TICK(2);
    CHECK_EQ(*score(), 11);
}

WORLD_TEST(limits, orders) {
    weft_system_desc desc = {.name = "middle", .run = run_nothing};
    for (size_t n = 2 * WEFT_MAX_ORDERS; n--;) ADD(.name = numbered(n), .run = run_nothing);
    for (size_t n = 0; n < WEFT_MAX_ORDERS; n++) {
        desc.before[WEFT_MAX_ORDERS - 1 - n] = weft_sched_system_at(fx.sched, n)->name;
        desc.after[n] = weft_sched_system_at(fx.sched, WEFT_MAX_ORDERS + n)->name;
    }
    CHECK(weft_sched_add(fx.sched, &desc).id);
    TICK(1);
    CHECK(!strcmp(weft_sched_system_at(fx.sched, WEFT_MAX_ORDERS)->name, "middle"));
}

static bool run_inline(void *user, void (*task)(void *arg), void *arg) {
    (void)user;
    task(arg);
    return true;
}

WORLD_TEST(limits, executor_workers) {
    weft_sched_destroy(fx.sched);
    weft_sched_desc desc = {.executor = {.submit = run_inline, .workers = WEFT_MAX_WORKERS + 1},
                            .always_spread = true};
    CHECK_FAILS(!weft_sched_create(fx.world, &desc), WEFT_ERR_LIMIT, "1025|1024");
    desc.executor.workers--;
    fx.sched = weft_sched_create(fx.world, &desc);
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "wide", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    TICK(1);
    CHECK_EQ(last_tick()->workers, WEFT_MAX_WORKERS);
    CHECK_EQ(sum_of(fx.a), MANY * (MANY + 1) / 2);
}

static void count_indices(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx, (void)arg;
    fx.n[0] += (int64_t)(end - begin);
}

static void span_many_indices(weft_ctx *ctx) {
    (void)weft_ctx_for(ctx, (size_t)UINT32_MAX + 1, (size_t)fx.n[1], count_indices, NULL);
}

WORLD_TEST(limits, ranges) {
    CHECK_OK(weft_world_run(fx.world, span_many_indices, NULL));
    fx.n[1] = 1;
    CHECK_REFUSED(weft_world_run(fx.world, span_many_indices, NULL), WEFT_ERR_LIMIT, "grain");
    CHECK_EQ(fx.n[0], (int64_t)UINT32_MAX + 1);
}
