// Snapshots, deltas and hashes that an executor helps with. They must equal the serial calls'.
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "test/snapshot/support.h"

enum { POPULATION = 1500, MOST_TASKS = 4096 };

/// A host that runs a task inline, refuses the next, and keeps the third for later.
static struct {
    struct {
        void (*run)(void *arg);
        void *arg;
    } late[MOST_TASKS];
    size_t late_count, submitted;
} host;

static bool submit(void *user, void (*task)(void *arg), void *arg) {
    (void)user;
    const size_t turn = host.submitted++ % 3;
    if (turn == 1 || host.late_count == MOST_TASKS) return false;
    if (turn == 0) {
        task(arg);
    } else {
        host.late[host.late_count].run = task;
        host.late[host.late_count++].arg = arg;
    }
    return true;
}

static void run_late_tasks(void) {
    for (size_t i = 0; i < host.late_count; i++) host.late[i].run(host.late[i].arg);
    host.late_count = 0;
}

static const weft_executor host_executor = {.submit = submit, .workers = 2};

static void with_each_executor(void (*scenario)(weft_executor executor)) {
    scenario((weft_executor){0});
    scenario(host_executor);
    CHECK(host.late_count);
    run_late_tasks();
    static const uint32_t workers[] = {2, 7, 64};
    for (size_t i = 0; i < (UNDER_TSAN ? 2 : 3); i++) {
        weft_pool *const pool =
            weft_pool_create(&(weft_pool_desc){.workers = workers[i], .spin_us = -1});
        weft_executor executor = weft_pool_executor(pool);
        if (i == 0) executor.wait = executor.signal = NULL;
        scenario(executor);
        weft_pool_destroy(pool);
    }
}

static void check_same_bytes(weft_buffer a, weft_buffer b) {
    CHECK(a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0);
    weft_buffer_free(&a);
    weft_buffer_free(&b);
}

static weft_buffer saved(const weft_snapshot *snapshot) {
    weft_buffer bytes = {0};
    CHECK_OK(weft_snapshot_save(snapshot, weft_buffer_sink(&bytes)));
    return bytes;
}

static weft_buffer parallel_delta(const weft_delta_desc *desc, weft_executor executor) {
    weft_buffer bytes = {0};
    weft_delta_desc helped = *desc;
    helped.executor = executor;
    CHECK_OK(weft_delta_write(&helped, weft_buffer_sink(&bytes)));
    return bytes;
}

/// Two worlds take the same ticks. One has only serial calls, so they share no kept hash.
static void compare_with_twin(weft_executor executor) {
    sample_world sw[2];
    static weft_entity entities[POPULATION];
    for (int w = 0; w < 2; w++) {
        open_sample_world(&sw[w], (sample_world_desc){.reversed = w, .world.chunk_size = 1024});
        for (int i = 0; i < POPULATION; i++) entities[i] = sample_world_spawn(&sw[w], i);
    }
    const weft_entity_set saw = {entities, 1200}, sees = {entities + 700, 800};
    weft_snapshot *old[2] = {NULL, NULL};
    for (int tick = 0; tick < 3; tick++) {
        weft_snapshot *const now[2] = {take(sw[0].world),
                                       weft_snapshot_take_parallel(sw[1].world, executor)};
        check_same_bytes(saved(now[0]), saved(now[1]));
        for (int way = 0; way < 4; way++) {
            weft_delta_desc descs[2];
            for (int w = 0; w < 2; w++) {
                descs[w] = (weft_delta_desc){old[w],
                                             now[w],
                                             way % 2 ? &saw : NULL,
                                             way % 2 ? &sees : NULL,
                                             &sw[w].body,
                                             .component_count = way >= 2};
            }
            check_same_bytes(delta_of(&descs[0]), parallel_delta(&descs[1], executor));
        }
        if (tick == 1) CHECK_OK(weft_world_compact(sw[1].world));
        const uint64_t hash = weft_world_hash_parallel(sw[1].world, executor);
        CHECK(hash && hash == weft_world_hash_parallel(sw[0].world, (weft_executor){0}));
        for (int w = 0; w < 2; w++) {
            weft_snapshot_release(old[w]);
            old[w] = now[w];
            tick_sample_world(&sw[w], 1);
        }
    }
    for (int w = 0; w < 2; w++) {
        weft_snapshot_release(old[w]);
        close_sample_world(&sw[w]);
    }
}

WORLD_TEST(parallel, snapshots_deltas_and_hashes_are_the_same_on_any_executor) {
    with_each_executor(compare_with_twin);
}

static pthread_t caller;

static void check_on_caller(void) {
    CHECK(pthread_equal(pthread_self(), caller));
    fx.n[0]++;
    sched_yield();
}

static bool copy_on_caller(void *to, const void *from, void *user) {
    (void)user;
    check_on_caller();
    return memcpy(to, from, sizeof(int64_t));
}

static bool save_on_caller(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    check_on_caller();
    return sink->write(sink->user, value, sizeof(int64_t));
}

static bool load_number(void *value, const void *bytes, size_t size, void *user) {
    (void)user;
    return size == sizeof(int64_t) && memcpy(value, bytes, size);
}

static bool write_on_caller(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    check_on_caller();
    return true;
}

static void call_hooks(weft_executor executor) {
    fx.n[0] = 0;
    weft_snapshot *const snapshot = weft_snapshot_take_parallel(fx.world, executor);
    CHECK_EQ(fx.n[0], MANY);
    CHECK(weft_world_hash_parallel(fx.world, executor));
    CHECK_EQ(fx.n[0], 2 * MANY);
    CHECK_OK(weft_delta_write(&(weft_delta_desc){.to = snapshot, .executor = executor},
                              (weft_sink){write_on_caller, NULL}));
    CHECK(fx.n[0] > 4 * MANY);
    weft_snapshot_release(snapshot);
}

WORLD_TEST(parallel, hooks_and_the_sink_stay_on_the_calling_thread) {
    caller = pthread_self();
    const weft_component_desc desc = {.name = "Owned",
                                      .size = sizeof(int64_t),
                                      .copy = copy_on_caller,
                                      .save = save_on_caller,
                                      .load = load_number};
    populate(MANY, weft_component_register(fx.world, &desc));
    populate(MANY, fx.b);
    with_each_executor(call_hooks);
}

/// Refuses each allocation in turn: one alone, and then all from it on.
static void fail_each_allocation(weft_executor executor) {
    weft_snapshot *const from = take(fx.world);
    for (int i = 0; i < FIXTURE_SLOTS; i++) ++*WEFT_EDIT(fx.world, fx.e[i], int64_t, fx.a);
    populate(40, fx.c);
    weft_snapshot *const to = take(fx.world);
    CHECK_OK(weft_world_compact(fx.world));
    const weft_delta_desc desc = {.from = from, .to = to};
    bool refused = true;
    for (size_t run = 0; refused; run++) {
        const size_t before = fx.memory.refused;
        test_allocator_refuse(&fx.memory, run / 2, run % 2 ? SIZE_MAX : 1);
        weft_snapshot *const again = weft_snapshot_take_parallel(fx.world, executor);
        weft_buffer bytes = {0};
        weft_delta_desc helped = desc;
        helped.executor = executor;
        const weft_status status =
            again ? weft_delta_write(&helped, weft_buffer_sink(&bytes)) : WEFT_ERR_NO_MEMORY;
        test_allocator_refuse(&fx.memory, 0, 0);
        refused = fx.memory.refused != before;
        if (status) {
            CHECK(refused && status == WEFT_ERR_NO_MEMORY && fx.log.count == 1);
            CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
            weft_buffer_free(&bytes);
        } else {
            check_same_bytes(bytes, delta_of(&desc));
            check_same_bytes(saved(again), saved(to));
        }
        weft_snapshot_release(again);
    }
    weft_snapshot_release(from);
    weft_snapshot_release(to);
}

WORLD_TEST(parallel, any_allocation_may_fail) {
    populate(100, fx.b);
    weft_tag_add(fx.world, fx.e[3], fx.hot);
    ADD(.name = "watch", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = each_nothing);
    with_each_executor(fail_each_allocation);
}

WORLD_TEST(parallel, the_hash_sees_each_kind_of_change) {
    populate(MANY, fx.b);
    weft_snapshot *const start = take(fx.world);
    enum { CHANGES = 9 };
    uint64_t hashes[CHANGES];
    for (int change = 0; change < CHANGES; change++) {
        CHECK_OK(weft_world_restore(fx.world, start));
        if (change == 1) weft_set(fx.world, fx.e[2], INT(fx.b, 1));
        if (change == 2) weft_disable(fx.world, fx.e[2], fx.b);
        if (change == 3) weft_set_active(fx.world, fx.e[2], false);
        if (change == 4) weft_tag_add(fx.world, fx.e[2], fx.hot);
        if (change == 5 || change == 6) weft_add(fx.world, fx.e[2], fx.red);
        if (change == 6) weft_remove(fx.world, fx.e[2], fx.red); // Only the row order differs.
        if (change == 7) weft_despawn(fx.world, SPAWN(INT(fx.a, 0)));
        if (change == 8) *score() = 1;
        hashes[change] = weft_world_hash_parallel(fx.world, host_executor);
        for (int i = 0; i < change; i++) CHECK(hashes[i] != hashes[change]);
    }
    run_late_tasks();
    weft_snapshot_release(start);
}

WORLD_TEST(parallel, a_bad_executor_is_refused) {
    weft_snapshot *const snapshot = take(fx.world);
    CHECK_FAILS(!weft_snapshot_take_parallel(fx.world, (weft_executor){.workers = 2}),
                WEFT_ERR_INVALID, "submit");
    CHECK_FAILS(!weft_world_hash_parallel(fx.world, (weft_executor){.submit = submit}),
                WEFT_ERR_INVALID, "workers");
    const weft_executor crowd = {.submit = submit, .workers = WEFT_MAX_WORKERS + 1};
    CHECK_REFUSED(weft_delta_write(&(weft_delta_desc){.to = snapshot, .executor = crowd},
                                   (weft_sink){write_on_caller, NULL}),
                  WEFT_ERR_LIMIT, "1024");
    weft_snapshot_release(snapshot);
}
