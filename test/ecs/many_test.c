// weft_set_many() and weft_remove_many() leave what single calls in order do.
#include "test/support/fixture.h"

#include <stdio.h>
#include <string.h>

enum { CROWD = 700, PICKS = 900, LARGEST = 70 };
enum extra { BITS = 1, TAGS = 2, WATCHER = 4, HOOKS = 8, LOG = 16, OWNING = 32, MIXED = 64 };

/// Each way of copying a value, at both ends of its range.
static const size_t sizes[] = {0, 1, 2, 3, 4, 7, 8, 12, 16, 17, 32, 33, LARGEST};
enum { SIZES = sizeof sizes / sizeof *sizes };

static struct trial {
    unsigned extras;
    size_t size; // Of `moved`.
    bool singly;
    size_t allocations; // How many the changes are granted before one is refused.
} trial;

static weft_component parts[SIZES], moved;
static weft_entity crowd[CROWD], picks[PICKS];
static unsigned char given[PICKS * LARGEST];

static unsigned char byte_of(size_t entity, size_t part, size_t nth) {
    return (unsigned char)(entity * 7 + part * 31 + nth * 3 + entity / 256);
}

static void observe_value(void *value, weft_entity entity, void *user) {
    observe(entity + *(unsigned char *)value + (uintptr_t)(user != NULL));
}

static bool copy_bytes(void *to, const void *from, void *user) {
    (void)user;
    memcpy(to, from, trial.size);
    return true;
}

static void observe_and_count(weft_ctx *ctx, weft_entity entity) {
    observe(entity);
    (void)weft_cmd_set(ctx, crowd[0], INT(fx.a, ++fx.n[0]));
}

static void observe_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) observe(view->entities[i]);
}

static void spawn_crowd(void) {
    for (size_t part = 0; part < SIZES; part++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%c%zu", part % 2 ? 'B' : 'Z', part);
        parts[part] = weft_component_register_plain(fx.world, name, sizes[part], 1);
    }
    for (size_t i = 0; i < CROWD; i++) {
        unsigned char bytes[SIZES][LARGEST];
        weft_value values[SIZES + 2] = {weft_zeroed(fx.a), [SIZES + 1] = weft_zeroed(fx.red)};
        for (size_t part = 0; part < SIZES; part++) {
            for (size_t nth = 0; nth < sizes[part]; nth++) bytes[part][nth] = byte_of(i, part, nth);
            values[part + 1] = weft_value_of(parts[part], bytes[part], sizes[part]);
        }
        crowd[i] = weft_spawn(fx.world, values, SIZES + 1 + (trial.extras & MIXED && i % 9 < 4));
        if (trial.extras & BITS && i % 11 == 0) CHECK_OK(weft_disable(fx.world, crowd[i], fx.a));
        if (trial.extras & BITS && i % 13 == 0)
            CHECK_OK(weft_set_active(fx.world, crowd[i], false));
        if (trial.extras & TAGS && i % 97 == 5) CHECK_OK(weft_tag_add(fx.world, crowd[i], fx.hot));
    }
}

static void check_crowd(void) {
    for (size_t i = 0; i < CROWD; i++) {
        for (size_t part = 0; part < SIZES; part++) {
            const unsigned char *const bytes =
                weft_get(fx.world, crowd[i], parts[part], sizes[part]);
            for (size_t nth = 0; nth < sizes[part]; nth++)
                CHECK(bytes[nth] == byte_of(i, part, nth));
        }
        CHECK(weft_active(fx.world, crowd[i]) == !(trial.extras & BITS && i % 13 == 0));
        CHECK(weft_has_tag(fx.world, crowd[i], fx.hot) == (trial.extras & TAGS && i % 97 == 5));
    }
}

static weft_status change(const weft_entity *entities, size_t count, bool sets,
                          const unsigned char *data) {
    if (!trial.singly) {
        return sets ? weft_set_many(fx.world, entities, count,
                                    weft_value_of(moved, data, trial.size))
                    : weft_remove_many(fx.world, entities, count, moved);
    }
    weft_status status = WEFT_OK;
    for (size_t i = 0; !status && i < count; i++) {
        const weft_value value =
            weft_value_of(moved, data ? data + i * trial.size : NULL, trial.size);
        status = sets ? weft_set(fx.world, entities[i], value)
                      : weft_remove(fx.world, entities[i], moved);
    }
    return status;
}

/// The snapshots around the change share what it has not marked as dirty.
static void step(const weft_entity *entities, size_t count, bool sets, const unsigned char *data) {
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    if (trial.allocations != SIZE_MAX) test_allocator_refuse(&fx.memory, trial.allocations, 1);
    const weft_status status = change(entities, count, sets, data);
    test_allocator_refuse(&fx.memory, 0, 0);
    if (status) CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
    fx.n[1] += status != WEFT_OK;
    for (size_t i = 0; !status && i < count; i++)
        CHECK(weft_presence_of(fx.world, entities[i], moved) ==
              (sets ? WEFT_ENABLED : WEFT_ABSENT));
    const uint64_t hash = weft_world_hash(fx.world);
    observe(hash);
    observe(weft_world_stamp(fx.world));
    if (!(trial.extras & (LOG | OWNING))) {
        weft_snapshot *const after = weft_snapshot_take(fx.world);
        CHECK_OK(weft_world_restore(fx.world, before));
        CHECK_OK(weft_world_restore(fx.world, after));
        CHECK(weft_world_hash(fx.world) == hash);
        weft_snapshot_release(after);
    }
    weft_snapshot_release(before);
    check_crowd();
    TICK(1);
}

static uint64_t run(bool singly, int64_t *failures) {
    trial.singly = singly;
    fixture_open(&(fixture_desc){.world.chunk_size = 1 << 16});
    const bool owns = trial.extras & OWNING;
    moved = weft_component_register(
        fx.world, &(weft_component_desc){.name = "Moved",
                                         .size = trial.size,
                                         .alignment = 1,
                                         .fields = {{owns ? "bytes" : NULL, owns ? WEFT_U8 : 0, 0,
                                                     owns ? (uint32_t)trial.size : 0}},
                                         .on_attach = owns ? observe_value : NULL,
                                         .on_detach = owns ? observe_value : NULL,
                                         .copy = owns ? copy_bytes : NULL});
    spawn_crowd();
    ADD(.name = "order", .query = {weft_reads(fx.a)}, .each = observe_rows);
    if (trial.extras & WATCHER)
        ADD(.name = "watch", .query = {weft_reads(moved)}, .changed = {moved},
            .each = observe_rows);
    if (trial.extras & HOOKS)
        QUERY(.terms = {weft_reads(moved)}, .on_enter = observe_and_count,
              .on_exit = observe_and_count);
    weft_reader *const reader =
        trial.extras & LOG ? weft_reader_create(fx.world, weft_consumes_removed(moved)) : NULL;
    for (size_t i = 0; i < sizeof given; i++) given[i] = (unsigned char)(i * 5 + i / 251);
    for (size_t i = 0; i < PICKS; i++) picks[i] = crowd[i * i / 3 % CROWD]; // With repeats.
    step(crowd, CROWD / 2, true, given);
    if (!fx.n[1] && trial.size) {
        CHECK(!memcmp(weft_get(fx.world, crowd[300], moved, trial.size), given + 300 * trial.size,
                      trial.size));
    }
    step(picks, PICKS, true, given);
    step(picks + 100, 500, false, NULL);
    step(crowd, CROWD, true, NULL);
    for (size_t i = 0; i < CROWD; i++) picks[i] = crowd[CROWD - 1 - i];
    step(picks, CROWD, false, NULL);
    step(crowd, CROWD, true, given);
    step(picks, CROWD, false, NULL); // Each is the last row.
    if (reader) {
        const weft_events log = weft_reader_take(reader, trial.size);
        CHECK(log.count > CROWD || fx.n[1]);
        for (size_t i = 0; i < log.count; i++) observe(log.entities[i]);
    }
    *failures = fx.n[1];
    return fixture_close();
}

/// Returns how many changes ran out of memory.
static int64_t compare(unsigned extras, size_t size, size_t allocations) {
    trial = (struct trial){.extras = extras, .size = size, .allocations = allocations};
    int64_t failures;
    const uint64_t singly = run(true, &failures);
    cr_assert(run(false, &failures) == singly, "extras %u, size %zu, allocations %zu", extras, size,
              allocations);
    return failures;
}

Test(many, values_of_every_size_move_as_in_single_calls) {
    for (size_t i = 0; i < SIZES; i++) cr_assert(!compare(0, sizes[i], SIZE_MAX));
}

Test(many, bits_tags_watchers_hooks_and_logs_are_those_of_single_calls) {
    for (unsigned extra = 1; extra <= MIXED; extra *= 2) cr_assert(!compare(extra, 12, SIZE_MAX));
    cr_assert(!compare(BITS | TAGS | MIXED, 4, SIZE_MAX) && !compare(2 * MIXED - 1, 8, SIZE_MAX));
}

Test(many, running_out_of_memory_stops_where_single_calls_do) {
    size_t allocations = 0;
    while (compare(BITS | TAGS, 8, allocations)) allocations++;
    cr_assert(allocations > 5);
}

WORLD_TEST(many, a_dead_entity_ends_the_call) {
    populate(6, ALPHA_ONLY);
    CHECK_OK(weft_despawn(fx.world, fx.e[4]));
    const int64_t values[] = {10, 11, 12, 13, 14, 15};
    CHECK_EQ(weft_set_many(fx.world, fx.e, 6, WEFT_VALUE(fx.b, *values)), WEFT_ERR_STALE);
    CHECK_REPORTED(WEFT_ERR_STALE, "weft_set_many");
    CHECK(value_of(fx.e[3], fx.b) == 13 && value_of(fx.e[5], fx.b) == MISSING);
    CHECK_EQ(weft_remove_many(fx.world, fx.e, 6, fx.a), WEFT_ERR_STALE);
    CHECK_REPORTED(WEFT_ERR_STALE, "weft_remove_many");
    CHECK(value_of(fx.e[3], fx.a) == MISSING && value_of(fx.e[5], fx.a) == 5);
}

static void change_under_iteration(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)view;
    CHECK_EQ(weft_set_many(fx.world, fx.e, 4, weft_zeroed(fx.b)), WEFT_ERR_BUSY);
    CHECK_EQ(weft_remove_many(fx.world, fx.e, 4, fx.a), WEFT_ERR_BUSY);
    CHECK_EQ(weft_set(fx.world, fx.e[0], INT(fx.b, 1)), WEFT_ERR_BUSY);
    CHECK_EQ(weft_add(fx.world, fx.e[0], fx.b), WEFT_ERR_BUSY);
    CHECK_EQ(weft_remove(fx.world, fx.e[0], fx.a), WEFT_ERR_BUSY);
    CHECK_OK(weft_set_many(fx.world, fx.e, 3, weft_zeroed(fx.a)));
}

WORLD_TEST(many, bad_calls_are_refused_also_where_the_edges_exist) {
    populate(5, ALPHA_ONLY);
    CHECK_OK(weft_remove(fx.world, fx.e[4], fx.a));
    CHECK_OK(weft_despawn(fx.world, fx.e[4]));
    CHECK_OK(weft_set_many(fx.world, fx.e, 4, weft_zeroed(fx.b)));
    CHECK_OK(weft_remove_many(fx.world, fx.e, 4, fx.b));
    const int32_t small[4] = {0};
    CHECK_REFUSED(weft_set_many(fx.world, fx.e, 4, WEFT_VALUE(fx.b, *small)), WEFT_ERR_SIZE,
                  "Beta");
    CHECK_REFUSED(weft_set(fx.world, fx.e[0], WEFT_VALUE(fx.b, *small)), WEFT_ERR_SIZE, "Beta");
    CHECK_REFUSED(weft_set_many(fx.world, NULL, 4, weft_zeroed(fx.b)), WEFT_ERR_INVALID,
                  "no array");
    CHECK_REFUSED(weft_remove_many(fx.world, fx.e, 4, (weft_component){0}), WEFT_ERR_INVALID,
                  "null");
    CHECK_OK(weft_remove_many(fx.world, NULL, 0, fx.a));
    CHECK_OK(weft_query_each(QUERY(.terms = {weft_reads(fx.a)}), change_under_iteration, NULL));
    CHECK_REPORTED(WEFT_ERR_BUSY, "weft_set_many");
    CHECK_EQ(sum_of(fx.a), 3);
}

static void swap_in_hook(weft_ctx *ctx, weft_entity entity) {
    (void)entity;
    const int64_t values[] = {7, 8, 9};
    CHECK_OK(weft_set_many(weft_ctx_world(ctx), fx.e, 3, WEFT_VALUE(fx.b, *values)));
    CHECK_OK(weft_remove_many(weft_ctx_world(ctx), fx.e, 3, fx.a));
    CHECK(value_of(fx.e[1], fx.a) == 1 && value_of(fx.e[1], fx.b) == MISSING);
}

WORLD_TEST(many, a_hook_queues_them) {
    populate(3, ALPHA_ONLY);
    QUERY(.terms = {weft_required(fx.red)}, .on_enter = swap_in_hook);
    SPAWN(weft_zeroed(fx.red));
    CHECK(value_of(fx.e[1], fx.a) == MISSING && value_of(fx.e[1], fx.b) == 8);
}
