// exchange SAVE [LOAD]: runs one simulation, from its start or from the file LOAD, in linear mode
// and on pools of 1, 2 and 4 workers. It prints each hash and saves the result. Linux runs it too.
#include <inttypes.h>
#include <math.h>
#include <weft/weft.h>

#include "test/windows/programs/require.h"

enum { BODIES = 20000, TICKS = 30 };

typedef struct Body {
    float x, y, speed;
} Body;

typedef struct Game {
    weft_component body, tired;
    weft_queue crashes;
    weft_resource damage;
} Game;

static void move(weft_ctx *ctx, const weft_view *view) {
    const Game *game = weft_ctx_user(ctx);
    Body *body = WEFT_WRITE(view, Body, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        const uint64_t dice = weft_ctx_random(ctx, entity, 0) % 200;
        body[i].x += body[i].speed * (float)weft_ctx_dt(ctx);
        body[i].y = sqrtf(body[i].x * body[i].x + body[i].y);
        if (dice == 0) {
            WEFT_EMIT(ctx, game->crashes, body[i].y);
            weft_cmd_despawn(ctx, entity);
        }
        if (dice == 1) WEFT_CMD_SPAWN(ctx, WEFT_VALUE(game->body, body[i]));
        if (dice == 2) weft_cmd_add(ctx, entity, game->tired);
    }
}

static void tally(weft_ctx *ctx) {
    const Game *game = weft_ctx_user(ctx);
    const weft_events crashes = weft_ctx_events(ctx, game->crashes, sizeof(float));
    float *damage = WEFT_CTX_EDIT_RESOURCE(ctx, float, game->damage);
    for (size_t i = 0; i < crashes.count; i++) *damage += ((const float *)crashes.values)[i];
}

static void run(uint32_t workers, const char *save, const char *load) {
    weft_pool *pool = workers ? weft_pool_create(&(weft_pool_desc){.workers = workers}) : NULL;
    REQUIRE(weft_pool_workers(pool) == workers);
    weft_world *world = weft_world_create(&(weft_world_desc){.seed = 5});
    Game game;
    game.body = WEFT_COMPONENT(world, Body);
    game.tired = weft_component_register_plain(world, "Tired", 0, 0);
    game.crashes = WEFT_QUEUE(world, float);
    game.damage = WEFT_RESOURCE(world, float);
    weft_sched *sched = weft_sched_create(
        world, &(weft_sched_desc){
                   .executor = weft_pool_executor(pool), .linear = !pool, .always_spread = true});
    weft_sched_add(sched, &(weft_system_desc){.name = "move",
                                              .query = {weft_writes(game.body)},
                                              .access = {weft_emits(game.crashes)},
                                              .each = move,
                                              .user = &game,
                                              .parallel = true});
    weft_sched_add(sched, &(weft_system_desc){.name = "tally",
                                              .access = {weft_consumes(game.crashes),
                                                         weft_writes_resource(game.damage)},
                                              .run = tally,
                                              .user = &game});
    REQUIRE(weft_sched_count(sched) == 2);

    if (load) REQUIRE(weft_world_load(world, &(weft_load_desc){.path = load}) == WEFT_OK);
    for (int i = 0; !load && i < BODIES; i++)
        REQUIRE(WEFT_SPAWN(world, WEFT_VALUE(game.body, (Body){.speed = (float)i / 7})));
    for (int i = 0; i < TICKS; i++) REQUIRE(weft_sched_tick(sched, 1.0 / 60) == WEFT_OK);
    printf("%" PRIu32 " workers, tick %" PRIu64 ": %016" PRIx64 "\n", workers,
           weft_sched_next_tick(sched), weft_world_hash(world));
    REQUIRE(weft_world_save_file(world, save) == WEFT_OK);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    weft_pool_destroy(pool);
}

int main(int argc, char **argv) {
    REQUIRE(argc >= 2 && weft_version_suits(WEFT_VERSION_NUMBER));
    for (uint32_t workers = 0; workers <= 4; workers += workers ? workers : 1)
        run(workers, argv[1], argv[2]);
    return 0;
}
