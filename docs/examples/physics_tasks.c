// Lends the pool to a library that asks its host to "enqueue a task" and to "finish it", as physics
// engines do. The library steps inside a system, and two worlds tick at once.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { MAX_WORKERS = 32, MAX_TASKS = 16, BODIES = 5000, TICKS = 50 };

// ---- What such a library asks for ----

/// Calls that overlap must have different `worker` indices, each below the library's worker count.
typedef void task_fn(int begin, int end, uint32_t worker, void *context);

typedef struct Tasking {
    uint32_t workers;
    /// Returns a handle for `finish`, or NULL if the work is done already.
    void *(*enqueue)(task_fn *run, int count, int least, void *context, void *host);
    void (*finish)(void *handle, void *host);
    void *host;
} Tasking;

// ---- The adapter ----

typedef struct Host Host;

typedef struct Task {
    Host *host; ///< NULL while the entry is unused.
    task_fn *run;
    void *context;
    int count, grain;
    atomic_int next;
    weft_group helpers;
} Task;

/// One for each of the library's worlds. Index 0 is that of the system which steps it.
struct Host {
    weft_pool *pool;
    uint32_t workers;
    atomic_bool index_taken[MAX_WORKERS];
    Task tasks[MAX_TASKS];
};

static void run_ranges(Task *task, uint32_t worker) {
    for (int begin; (begin = atomic_fetch_add(&task->next, task->grain)) < task->count;) {
        const int left = task->count - begin;
        task->run(begin, begin + (left < task->grain ? left : task->grain), worker, task->context);
    }
}

// A job borrows an index while it works. If none is free, it leaves the ranges to the others.
static void help(void *arg) {
    Task *task = arg;
    for (uint32_t index = 1; index < task->host->workers; index++) {
        if (atomic_exchange(&task->host->index_taken[index], true)) continue;
        run_ranges(task, index);
        atomic_store(&task->host->index_taken[index], false);
        return;
    }
}

static void *enqueue(task_fn *run, int count, int least, void *context, void *user) {
    Host *host = user;
    Task *task = host->tasks;
    while (task < host->tasks + MAX_TASKS && task->host) task++;
    if (task == host->tasks + MAX_TASKS) {
        run(0, count, 0, context);
        return NULL;
    }
    const int share = count / (4 * (int)host->workers) + 1;
    *task = (Task){host, run, context, count, .grain = share > least ? share : least};
    // A job that cannot be queued is no loss: finish() does what is left.
    for (int i = 0; i + 1 < (int)host->workers && i * task->grain < count; i++)
        weft_pool_submit(host->pool, &task->helpers, help, task);
    return task;
}

static void finish(void *handle, void *user) {
    Task *task = handle;
    run_ranges(task, 0);
    weft_pool_wait(((Host *)user)->pool, &task->helpers);
    task->host = NULL;
}

static Tasking lend_pool(Host *host, weft_pool *pool) {
    const uint32_t workers = weft_pool_workers(pool);
    *host = (Host){.pool = pool, .workers = workers < MAX_WORKERS ? workers : MAX_WORKERS};
    return (Tasking){host->workers, enqueue, finish, host};
}

// ---- A stand-in for the library, which checks its host ----

typedef struct Physics {
    Tasking tasking;
    int heights[BODIES], speeds[BODIES], ages[BODIES];
    int64_t bounces[MAX_WORKERS]; ///< Each worker's own, so it needs no lock.
    atomic_bool in_use[MAX_WORKERS];
} Physics;

static void enter(Physics *physics, uint32_t worker) {
    if (worker >= physics->tasking.workers || atomic_exchange(&physics->in_use[worker], true))
        abort();
}

static void fall(int begin, int end, uint32_t worker, void *context) {
    Physics *physics = context;
    enter(physics, worker);
    for (int i = begin; i < end; i++) {
        physics->heights[i] += --physics->speeds[i];
        if (physics->heights[i] >= 0) continue;
        physics->heights[i] = 0;
        physics->speeds[i] = i % 9 + physics->speeds[i] / -2;
        physics->bounces[worker]++;
    }
    atomic_store(&physics->in_use[worker], false);
}

static void age(int begin, int end, uint32_t worker, void *context) {
    Physics *physics = context;
    enter(physics, worker);
    for (int i = begin; i < end; i++) physics->ages[i]++;
    atomic_store(&physics->in_use[worker], false);
}

static int64_t physics_step(Physics *physics) {
    const Tasking *tasking = &physics->tasking;
    void *handles[] = {tasking->enqueue(age, BODIES, 64, physics, tasking->host),
                       tasking->enqueue(fall, BODIES, 64, physics, tasking->host)};
    for (int i = 0; i < 2; i++)
        if (handles[i]) tasking->finish(handles[i], tasking->host);
    for (int i = 1; i < BODIES; i++)
        if (physics->ages[i] != physics->ages[0]) abort();
    int64_t bounces = 0;
    for (uint32_t i = 0; i < tasking->workers; i++) bounces += physics->bounces[i];
    return bounces;
}

// ---- The game ----

typedef struct Game {
    Host host;
    Physics physics;
    weft_resource bounces;
    int64_t result;
} Game;

static void step(weft_ctx *ctx) {
    Game *game = weft_ctx_user(ctx);
    *WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, game->bounces) = physics_step(&game->physics);
}

static void play(void *arg) {
    Game *game = arg;
    weft_world *world = weft_world_create(NULL);
    weft_sched *sched = weft_sched_create(
        world, &(weft_sched_desc){.executor = weft_pool_executor(game->host.pool)});
    game->bounces = WEFT_RESOURCE(world, int64_t);
    weft_sched_add(sched, &(weft_system_desc){.name = "physics",
                                              .access = {weft_writes_resource(game->bounces)},
                                              .run = step,
                                              .user = game});
    for (int tick = 0; tick < TICKS; tick++)
        if (weft_sched_tick(sched, 1.0 / 60) != WEFT_OK) abort();
    game->result = *WEFT_EDIT_RESOURCE(world, int64_t, game->bounces);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
}

int main(void) {
    for (uint32_t workers = 1; workers <= 8; workers *= 2) {
        weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = workers});
        Game *games = calloc(2, sizeof *games);
        if (!pool || !games) abort();
        weft_group both = {0};
        for (int n = 0; n < 2; n++) {
            games[n].physics.tasking = lend_pool(&games[n].host, pool);
            for (int i = 0; i < BODIES; i++) games[n].physics.heights[i] = i % 100 * (n + 1);
            weft_pool_submit(pool, &both, play, &games[n]);
        }
        weft_pool_wait(pool, &both);
        printf("%u workers: %lld and %lld bounces\n", workers, (long long)games[0].result,
               (long long)games[1].result);
        free(games);
        weft_pool_destroy(pool);
    }
}
