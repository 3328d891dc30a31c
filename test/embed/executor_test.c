// Ticks on a host's executor, however little it helps. Each must leave what linear mode leaves.
#include "test/embed/scene.h"

#include <dirent.h>

enum { MOST_WORKERS = 64, MOST_THREADS = 3 };

typedef struct manners {
    bool at_once;      // Runs a task inside the call that submits it.
    bool newest_first; // Of those that it has queued.
    bool runs_late;    // Runs its queue between ticks.
    bool runs_midway;  // Runs its queue in the midst of the ticking thread's own work.
    bool latches;
    int refuse_every;
    int threads; // With none, what is still queued runs after the scheduler and world are gone.
} manners;

struct task {
    void (*run)(void *arg);
    void *arg;
};

static struct host {
    manners manners;
    uint32_t workers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct task queue[MOST_WORKERS];
    uint32_t queued, running;
    int submits;
    bool closing;
} host = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

/// Takes and returns with the lock.
static void run_one(void) {
    const struct task task = host.queue[host.manners.newest_first ? host.queued - 1 : 0];
    host.queued--;
    for (uint32_t i = 0; !host.manners.newest_first && i < host.queued; i++)
        host.queue[i] = host.queue[i + 1];
    host.running++;
    pthread_mutex_unlock(&host.lock);
    task.run(task.arg);
    pthread_mutex_lock(&host.lock);
    host.running--;
}

static bool submit(void *user, void (*run)(void *arg), void *arg) {
    CHECK(user == &host);
    pthread_mutex_lock(&host.lock);
    host.submits++;
    // On each of the host's threads, a task may have done its work and be about to return.
    const uint32_t returning = host.running < (uint32_t)host.manners.threads
                                   ? host.running
                                   : (uint32_t)host.manners.threads;
    const bool bounded = host.queued + host.running - returning + 1 < host.workers;
    const bool taken =
        bounded && (!host.manners.refuse_every || host.submits % host.manners.refuse_every);
    if (taken) host.queue[host.queued++] = (struct task){run, arg};
    if (taken && host.manners.at_once) run_one();
    pthread_cond_signal(&host.changed);
    pthread_mutex_unlock(&host.lock);
    CHECK(bounded);
    return taken;
}

static void *serve(void *arg) {
    pthread_mutex_lock(&host.lock);
    while (host.queued || !host.closing) {
        if (host.queued) {
            run_one();
        } else {
            pthread_cond_wait(&host.changed, &host.lock);
        }
    }
    pthread_mutex_unlock(&host.lock);
    return arg;
}

static uint32_t run_queued(void) {
    uint32_t count = 0;
    pthread_mutex_lock(&host.lock);
    for (; host.queued; count++) run_one();
    pthread_mutex_unlock(&host.lock);
    return count;
}

static pthread_mutex_t latch_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t latch_signalled = PTHREAD_COND_INITIALIZER;

static void wait_latch(void *user, weft_latch *latch) {
    (void)user;
    pthread_mutex_lock(&latch_lock);
    fx.n[0]++;
    while (!latch->opaque[0]) pthread_cond_wait(&latch_signalled, &latch_lock);
    pthread_mutex_unlock(&latch_lock);
}

static void signal_latch(void *user, weft_latch *latch) {
    (void)user;
    pthread_mutex_lock(&latch_lock);
    fx.n[1]++;
    latch->opaque[0] = 1;
    pthread_cond_broadcast(&latch_signalled);
    pthread_mutex_unlock(&latch_lock);
}

static pthread_t threads[MOST_THREADS];

static weft_executor host_open(manners how, uint32_t workers) {
    host.manners = how;
    host.workers = workers;
    host.submits = 0;
    host.closing = false;
    for (int i = 0; i < how.threads; i++) CHECK(!pthread_create(&threads[i], NULL, serve, NULL));
    return (weft_executor){submit, &host, workers, how.latches ? wait_latch : NULL,
                           how.latches ? signal_latch : NULL};
}

/// Returns how many tasks were left for this call to run.
static uint32_t host_close(void) {
    pthread_mutex_lock(&host.lock);
    host.closing = true;
    pthread_cond_broadcast(&host.changed);
    pthread_mutex_unlock(&host.lock);
    for (int i = 0; i < host.manners.threads; i++) pthread_join(threads[i], NULL);
    CHECK_EQ(fx.n[0], fx.n[1]); // Each latch had one wait and one signal.
    return run_queued();
}

static uint64_t run_queued_in_zone(void *user, const weft_zone *zone) {
    (void)user;
    if (zone->kind == WEFT_ZONE_VIEW && !host.running) run_queued();
    return 0;
}

static void end_zone(void *user, uint64_t token) {
    (void)user, (void)token;
}

static void compare_with_linear(manners how) {
    static const uint32_t workers[] = {2, 3, 7, MOST_WORKERS};
    const uint64_t wanted = scene_linear_digest(1);
    const bool hoards =
        !how.threads && !how.at_once && !how.runs_late && !how.runs_midway && how.refuse_every != 1;
    for (size_t i = 0; i < sizeof workers / sizeof *workers; i++) {
        weft_sched_desc desc = {.executor = host_open(how, fx.workers = workers[i])};
        if (how.runs_midway) desc.profiler = (weft_profiler){run_queued_in_zone, end_zone, NULL};
        scene s;
        scene_open(&s, 1, desc);
        for (int tick = 0; tick < SCENE_TICKS; tick++) {
            scene_tick(&s, 1);
            CHECK_EQ(weft_sched_last_tick(s.sched)->fell_back, tick == SCENE_FALLBACK_TICK);
            if (how.runs_late) CHECK(run_queued() > 0);
        }
        CHECK(scene_close(&s) == wanted);
        const uint32_t left = host_close();
        CHECK(host.submits > 0);
        if (hoards) CHECK(left > 0);
    }
}

TestSuite(executor, .timeout = 120);

Test(executor, tasks_may_run_inline) {
    compare_with_linear((manners){.at_once = true});
    compare_with_linear((manners){.at_once = true, .latches = true});
}

Test(executor, tasks_may_run_on_one_thread) {
    compare_with_linear((manners){.threads = 1});
    compare_with_linear((manners){.threads = 1, .latches = true});
}

Test(executor, tasks_may_run_in_reverse) {
    compare_with_linear((manners){.threads = 1, .newest_first = true});
    compare_with_linear((manners){.threads = MOST_THREADS, .newest_first = true, .latches = true});
}

Test(executor, tasks_may_run_after_their_tick) {
    compare_with_linear((manners){.runs_late = true, .newest_first = true});
}

Test(executor, tasks_may_run_inside_later_work) {
    compare_with_linear((manners){.runs_midway = true});
}

Test(executor, tasks_may_run_after_the_scheduler_and_world_are_gone) {
    compare_with_linear((manners){0});
    compare_with_linear((manners){.latches = true, .newest_first = true});
}

Test(executor, tasks_may_be_refused) {
    compare_with_linear((manners){.refuse_every = 1});
    compare_with_linear((manners){.refuse_every = 2, .threads = 2});
}

static size_t count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    cr_assert(tasks);
    size_t count = 0;
    while (readdir(tasks)) count++;
    closedir(tasks);
    return count;
}

Test(executor, a_scheduler_starts_no_threads) {
    const size_t before = count_threads();
    scene s;
    scene_open(&s, 1, (weft_sched_desc){.executor = host_open((manners){.at_once = true}, 7)});
    scene_tick(&s, SCENE_TICKS);
    CHECK_EQ(count_threads(), before);
    scene_close(&s);
}

/// Returns on the ticking thread once another has come, and on the other once the first sleeps.
static void outlast_the_ticker(weft_ctx *ctx, size_t begin, size_t end, void *ticker) {
    (void)ctx, (void)begin, (void)end;
    if (pthread_equal(pthread_self(), *(const pthread_t *)ticker)) {
        CHECK(await_count(&fx.n[2], 1));
    } else {
        fx.n[2]++;
        CHECK(await_count(&fx.n[0], 1));
    }
}

static void share_two_ranges(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_for(ctx, 2, 1, outlast_the_ticker, weft_ctx_user(ctx)));
}

static void be_one_of_two(weft_ctx *ctx) {
    outlast_the_ticker(ctx, 0, 1, weft_ctx_user(ctx));
}

static void use_latching_host(void) {
    weft_sched_destroy(fx.sched);
    const weft_executor executor = host_open((manners){.threads = 1, .latches = true}, 2);
    fx.sched = weft_sched_create(fx.world, &(weft_sched_desc){.executor = executor});
}

WORLD_TEST(executor, a_system_sleeps_on_a_latch_for_its_nested_work) {
    pthread_t ticker = pthread_self();
    use_latching_host();
    ADD(.name = "share", .run = share_two_ranges, .user = &ticker);
    TICK(1);
    host_close();
    CHECK_EQ(fx.n[1], 1);
}

WORLD_TEST(executor, a_tick_sleeps_on_a_latch_for_its_last_system) {
    pthread_t ticker = pthread_self();
    use_latching_host();
    ADD(.name = "one", .run = be_one_of_two, .user = &ticker, .access = {weft_no_access()});
    ADD(.name = "two", .run = be_one_of_two, .user = &ticker, .access = {weft_no_access()});
    TICK(1);
    host_close();
    CHECK_EQ(fx.n[1], 1);
}

static bool is_refused(weft_executor executor) {
    return !weft_sched_create(fx.world, &(weft_sched_desc){.executor = executor});
}

WORLD_TEST(executor, an_incomplete_executor_is_refused) {
    CHECK_FAILS(is_refused((weft_executor){.workers = 2}), WEFT_ERR_INVALID, "submit");
    CHECK_FAILS(is_refused((weft_executor){.submit = submit}), WEFT_ERR_INVALID, "workers");
    CHECK_FAILS(is_refused((weft_executor){.submit = submit, .workers = 2, .wait = wait_latch}),
                WEFT_ERR_INVALID, "signal");
    CHECK_FAILS(is_refused((weft_executor){.submit = submit, .workers = WEFT_MAX_WORKERS + 1}),
                WEFT_ERR_LIMIT, "1024");
}
