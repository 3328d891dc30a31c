// The program of docs/guide.md: a field of wheat, from its first tick to a room of a server.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { PLOTS = 10000, RIPE = 3, LAST_TICK = 30 };

typedef struct Soil {
    int32_t water;
} Soil;

typedef struct Wheat {
    int32_t height;
} Wheat;

typedef struct Rain {
    int32_t water;
} Rain;

typedef struct Sheaf {
    int32_t grains;
} Sheaf;

typedef struct Barn {
    int64_t sheaves, grains;
} Barn;

typedef struct Farm {
    weft_world *world;
    weft_sched *sched;
    weft_component soil, wheat;
    weft_queue rain, sheaves;
    weft_resource barn;
} Farm;

// Weft has already described the failure on stderr.
static void require(bool ok) {
    if (!ok) exit(EXIT_FAILURE);
}

static void grow(weft_ctx *ctx, const weft_view *view) {
    Soil *soil = WEFT_WRITE(view, Soil, 0);
    WEFT_EACH_ROW(view, i) {
        if (soil[i].water == 0 || weft_ctx_random(ctx, weft_view_entity(view, i), 0) % 4 == 0)
            continue;
        soil[i].water--;
        WEFT_WRITE_ROW(view, Wheat, 1, i)->height++;
    }
}

static void reap(weft_ctx *ctx, const weft_view *view) {
    const Farm *farm = weft_ctx_user(ctx);
    const Wheat *wheat = WEFT_READ(view, Wheat, 0);
    WEFT_EACH_ROW(view, i) {
        if (wheat[i].height < RIPE) continue;
        const weft_entity plot = weft_view_entity(view, i);
        WEFT_EMIT(ctx, farm->sheaves, (Sheaf){20 + (int32_t)(weft_ctx_random(ctx, plot, 0) % 10)});
        weft_cmd_remove(ctx, plot, farm->wheat);
    }
}

static void store(weft_ctx *ctx) {
    const Farm *farm = weft_ctx_user(ctx);
    const weft_events events = weft_ctx_events(ctx, farm->sheaves, sizeof(Sheaf));
    const Sheaf *sheaf = events.values;
    Barn *barn = WEFT_CTX_EDIT_RESOURCE(ctx, Barn, farm->barn);
    for (size_t i = 0; i < events.count; i++) barn->grains += sheaf[i].grains;
    barn->sheaves += (int64_t)events.count;
}

static void sow(weft_ctx *ctx, const weft_view *view) {
    const Farm *farm = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, i) weft_cmd_add(ctx, weft_view_entity(view, i), farm->wheat);
}

static void soak(weft_ctx *ctx, const weft_view *view) {
    const Farm *farm = weft_ctx_user(ctx);
    const weft_events events = weft_ctx_events(ctx, farm->rain, sizeof(Rain));
    const Rain *rain = events.values;
    Soil *soil = WEFT_WRITE(view, Soil, 0);
    int32_t water = 0;
    for (size_t n = 0; n < events.count; n++) water += rain[n].water;
    WEFT_EACH_RUN(view, begin, end) {
        for (size_t i = begin; i < end; i++) soil[i].water += water;
    }
}

static void add_system(const Farm *farm, const weft_system_desc *system) {
    require(weft_sched_add(farm->sched, system).id != 0);
}

static void plant(Farm *farm, weft_pool *pool) {
    farm->world = weft_world_create(&(weft_world_desc){.seed = 7});
    require(farm->world != NULL);
    farm->soil = WEFT_COMPONENT_OF(farm->world, Soil, WEFT_I32, water);
    farm->wheat = WEFT_COMPONENT_OF(farm->world, Wheat, WEFT_I32, height);
    for (int i = 0; i < PLOTS; i++)
        require(WEFT_SPAWN(farm->world, WEFT_VALUE(farm->soil, (Soil){i % 5}),
                           weft_zeroed(farm->wheat)) != 0);

    const weft_sched_desc sched = {.executor = weft_pool_executor(pool), .linear = !pool};
    farm->sched = weft_sched_create(farm->world, &sched);
    require(farm->sched != NULL);
    add_system(farm, &(weft_system_desc){
                         .name = "grow",
                         .query = {weft_writes(farm->soil), weft_writes(farm->wheat)},
                         .each = grow,
                         .parallel = true,
                     });
}

static void add_harvest(Farm *farm) {
    farm->sheaves = WEFT_QUEUE_OF(farm->world, Sheaf, WEFT_I32, grains);
    farm->barn = WEFT_RESOURCE_OF(farm->world, Barn, WEFT_I64, sheaves, grains);
    const weft_system_desc reaper = {
        .name = "reap",
        .query = {weft_reads(farm->wheat)},
        .changed = {farm->wheat},
        .access = {weft_emits(farm->sheaves)},
        .each = reap,
        .user = farm,
        .parallel = true,
    };
    const weft_system_desc storer = {
        .name = "store",
        .access = {weft_consumes(farm->sheaves), weft_writes_resource(farm->barn)},
        .run = store,
        .user = farm,
    };
    const weft_system_desc sower = {
        .name = "sow",
        .query = {weft_required(farm->soil), weft_excluded(farm->wheat)},
        .each = sow,
        .user = farm,
        .every = 10,
    };
    add_system(farm, &reaper);
    add_system(farm, &storer);
    add_system(farm, &sower);
}

static void add_weather(Farm *farm) {
    farm->rain = WEFT_QUEUE_OF(farm->world, Rain, WEFT_I32, water);
    const weft_system_desc soaker = {
        .name = "soak",
        .stage = WEFT_STAGE_PRE_UPDATE,
        .query = {weft_writes(farm->soil)},
        .access = {weft_consumes(farm->rain)},
        .each = soak,
        .user = farm,
        .parallel = true,
    };
    add_system(farm, &soaker);
}

static void build(Farm *farm, weft_pool *pool) {
    plant(farm, pool);
    add_harvest(farm);
    add_weather(farm);
}

static void destroy(const Farm *farm) {
    weft_sched_destroy(farm->sched);
    weft_world_destroy(farm->world);
}

static uint64_t run(const Farm *farm, int ticks) {
    while (ticks--) require(weft_sched_tick(farm->sched, 1.0 / 60) == WEFT_OK);
    return weft_world_hash(farm->world);
}

static void show(const Farm *farm, const char *when) {
    const Barn *barn = WEFT_EDIT_RESOURCE(farm->world, Barn, farm->barn);
    printf("%s: %" PRIu64 " ticks, %" PRId64 " sheaves, %" PRId64 " grains\n", when,
           weft_sched_next_tick(farm->sched), barn->sheaves, barn->grains);
}

static void show_plan(const Farm *farm) {
    weft_buffer text = {0};
    const weft_sink sink = weft_buffer_sink(&text);
    require(weft_sched_write_plan(farm->sched, WEFT_PLAN_TABLE, sink) == WEFT_OK);
    printf("%.*s", (int)text.size, (const char *)text.bytes);
    weft_buffer_free(&text);
}

static void try_rain(const Farm *farm) {
    weft_snapshot *before = weft_snapshot_take(farm->world);
    const uint64_t dry = run(farm, 10);
    show(farm, "dry");

    require(weft_world_restore(farm->world, before) == WEFT_OK);
    require(weft_emit(farm->world, farm->rain, &(Rain){2}, sizeof(Rain)) == WEFT_OK);
    run(farm, 10);
    show(farm, "wet");

    require(weft_world_restore(farm->world, before) == WEFT_OK);
    printf("dry again: %s\n", run(farm, 10) == dry ? "the same" : "different");
    weft_snapshot_release(before);
}

static void after_each_tick(const weft_room_state *state) {
    const Farm *farm = state->user;
    if (state->tick == 20)
        weft_room_post(state->runtime, state->room, farm->rain, &(Rain){3}, sizeof(Rain));
    if (state->tick + 1 == LAST_TICK) weft_runtime_stop(state->runtime);
}

static void serve(Farm *farm, weft_pool *pool) {
    weft_runtime *runtime = weft_runtime_create(&(weft_runtime_desc){.pool = pool});
    const weft_room_desc room = {
        .sched = farm->sched, .rate = 60, .on_ticked = after_each_tick, .user = farm};
    require(runtime && weft_room_add(runtime, &room).id);
    require(weft_runtime_run(runtime) == WEFT_OK);
    weft_runtime_destroy(runtime);
}

int main(void) {
    weft_pool *pool = weft_pool_create(NULL);
    require(pool != NULL);
    Farm farm, linear;
    build(&farm, pool);
    build(&linear, NULL);
    printf("pool and linear: %s\n", run(&farm, 5) == run(&linear, 5) ? "the same" : "different");
    destroy(&linear);
    show(&farm, "first");
    show_plan(&farm);

    try_rain(&farm);
    serve(&farm, pool);
    show(&farm, "served");

    destroy(&farm);
    weft_pool_destroy(pool);
    return 0;
}
