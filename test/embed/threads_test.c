// Which threads may tick and touch a world: pinned systems, outsiders, and many worlds on one pool.
#include "test/embed/scene.h"

TestSuite(threads, .timeout = 120);

static void be_on_ticker(weft_ctx *ctx) {
    CHECK(pthread_equal(pthread_self(), *(const pthread_t *)weft_ctx_user(ctx)));
    fx.n[0]++;
}

static void meet(weft_ctx *ctx) {
    fx.n[1]++;
    CHECK(await_count(&fx.n[1], 2 * ((int64_t)weft_ctx_tick(ctx) + 1)));
}

// The two that meet are on different threads, so one of the pinned ones is released from elsewhere.
POOL_TEST(threads, pinned_and_exclusive_systems_run_on_the_ticking_thread, 4) {
    pthread_t ticker = pthread_self();
    ADD(.name = "left", .run = meet, .access = {weft_writes(fx.a)});
    ADD(.name = "right", .run = meet, .access = {weft_writes(fx.b)});
    ADD(.name = "draw", .run = be_on_ticker, .user = &ticker, .pinned = true,
        .access = {weft_reads(fx.a)});
    ADD(.name = "script", .run = be_on_ticker, .user = &ticker, .pinned = true,
        .access = {weft_reads(fx.b)});
    ADD(.name = "alone", .run = be_on_ticker, .user = &ticker, .exclusive = true);
    TICK(20);
    CHECK_EQ(fx.n[0], 60);
}

#define CHECK_BUSY(failed, call) (CHECK(failed), CHECK_REPORTED(WEFT_ERR_BUSY, call))

static void *intrude(void *other_sched) {
    CHECK_BUSY(!SPAWN(INT(fx.a, 1)), "weft_spawn");
    CHECK_BUSY(weft_set(fx.world, fx.e[0], INT(fx.a, 9)) == WEFT_ERR_BUSY, "weft_set");
    CHECK_BUSY(!WEFT_GET(fx.world, fx.e[0], int64_t, fx.a), "weft_get");
    CHECK_BUSY(!weft_world_hash(fx.world), "weft_world_hash");
    CHECK_BUSY(!weft_query_count(fx.query), "weft_query_count");
    CHECK_BUSY(weft_emit(fx.world, fx.hits, NULL, 0) == WEFT_ERR_BUSY, "weft_emit");
    CHECK_BUSY(weft_sched_tick(fx.sched, 1.0) == WEFT_ERR_BUSY, "already ticking");
    CHECK_BUSY(weft_sched_tick(other_sched, 1.0) == WEFT_ERR_BUSY, "already ticking");
    CHECK_BUSY(weft_sched_begin(fx.sched, 1.0) == WEFT_ERR_BUSY, "already ticking");
    CHECK_BUSY(weft_sched_end(fx.sched) == WEFT_ERR_BUSY, "weft_sched_end");
    CHECK_BUSY(!TRY_ADD(.name = "new", .run = run_nothing).id, "weft_sched_add");
    weft_sched_destroy(fx.sched);
    CHECK_REPORTED(WEFT_ERR_BUSY, "weft_sched_destroy");
    weft_world_destroy(fx.world);
    CHECK_REPORTED(WEFT_ERR_BUSY, "weft_world_destroy");
    fx.n[0]++;
    return NULL;
}

// The tick cannot end before the outsider has had all of its answers.
static void host_an_outsider(weft_ctx *ctx) {
    pthread_t outsider;
    CHECK(!pthread_create(&outsider, NULL, intrude, weft_ctx_user(ctx)));
    pthread_join(outsider, NULL);
}

SCENARIO(threads, an_outside_thread_is_refused_at_once) {
    populate(MANY, ALPHA_ONLY);
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    weft_sched *other = weft_sched_create(fx.world, &(weft_sched_desc){.name = "other"});
    ADD(.name = "ordinary", .run = host_an_outsider, .user = other, .access = {weft_no_access()});
    ADD(.name = "busy", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "alone", .run = host_an_outsider, .user = other, .exclusive = true);
    TICK(2);
    CHECK_EQ(fx.n[0], 4);
    CHECK_EQ(value_of(fx.e[0], fx.a), 2);
    CHECK_OK(weft_sched_tick(other, 1.0));
    weft_sched_destroy(other);
}

static void tick_again(weft_ctx *ctx) {
    (void)ctx;
    CHECK_EQ(weft_sched_tick(fx.sched, 1.0), WEFT_ERR_BUSY);
    CHECK_EQ(weft_sched_end(fx.sched), WEFT_ERR_BUSY);
}

SCENARIO(threads, a_system_cannot_tick_its_own_world) {
    ADD(.name = "again", .run = tick_again, .exclusive = true);
    (void)try_tick();
    CHECK_REPORTED(WEFT_ERR_BUSY, "again|already ticking");
    CHECK_EQ(weft_sched_next_tick(fx.sched), 1);
}

enum { WORLDS = 6 };

static scene scenes[WORLDS];

static weft_pool *open_scenes(uint32_t workers) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = fx.workers = workers});
    for (uint64_t i = 0; i < WORLDS; i++)
        scene_open(&scenes[i], i, (weft_sched_desc){.executor = weft_pool_executor(pool)});
    return pool;
}

static void close_scenes(weft_pool *pool) {
    for (uint64_t i = 0; i < WORLDS; i++) CHECK(scene_close(&scenes[i]) == scene_linear_digest(i));
    CHECK(scenes[0].digest != scenes[1].digest);
    weft_pool_destroy(pool);
}

static void *tick_all(void *s) {
    scene_tick(s, SCENE_TICKS);
    return NULL;
}

Test(threads, worlds_tick_on_one_pool_from_their_own_threads) {
    for (uint32_t workers = 1; workers <= 7; workers += 3) {
        weft_pool *pool = open_scenes(workers);
        pthread_t threads[WORLDS];
        for (int i = 0; i < WORLDS; i++)
            CHECK(!pthread_create(&threads[i], NULL, tick_all, &scenes[i]));
        for (int i = 0; i < WORLDS; i++) pthread_join(threads[i], NULL);
        close_scenes(pool);
    }
}

static void tick_once(void *s) {
    scene_tick(s, 1);
}

Test(threads, worlds_tick_on_one_pool_from_its_jobs) {
    for (uint32_t workers = 1; workers <= 7; workers += 3) {
        weft_pool *pool = open_scenes(workers);
        for (int tick = 0; tick < SCENE_TICKS; tick++) {
            weft_group group = {0};
            for (int i = 0; i < WORLDS; i++)
                CHECK_OK(weft_pool_submit(pool, &group, tick_once, &scenes[i]));
            CHECK_OK(weft_pool_wait(pool, &group));
        }
        close_scenes(pool);
    }
}
