// Events: guns fire in parallel, and one system applies their hits in a fixed order.
#include <stdio.h>
#include <weft/weft.h>

typedef struct {
    int damage, reload_ticks;
} Gun;
typedef struct {
    int damage;
} Hit;
typedef struct {
    int points;
} Shield;

typedef struct {
    weft_queue hits;
    weft_resource shield;
} Game;

static void fire(weft_ctx *ctx, const weft_view *view) {
    const Game *game = weft_ctx_user(ctx);
    const Gun *gun = WEFT_READ(view, Gun, 0);
    const int tick = (int)weft_ctx_tick(ctx);
    WEFT_EACH_ROW(view, i) {
        if (tick % gun[i].reload_ticks == 0) WEFT_EMIT(ctx, game->hits, (Hit){gun[i].damage});
    }
}

// Skipped in the ticks when no gun fired.
static void absorb(weft_ctx *ctx) {
    const Game *game = weft_ctx_user(ctx);
    Shield *shield = WEFT_CTX_EDIT_RESOURCE(ctx, Shield, game->shield);
    const weft_events events = weft_ctx_events(ctx, game->hits, sizeof(Hit));
    const Hit *hit = events.values;
    printf("tick %d:", (int)weft_ctx_tick(ctx));
    for (size_t i = 0; i < events.count; i++) {
        shield->points -= hit[i].damage;
        printf(" -%d", hit[i].damage);
    }
    printf(" leaves %d\n", shield->points);
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    const weft_component gun = WEFT_COMPONENT(world, Gun);
    Game game = {WEFT_QUEUE(world, Hit), WEFT_RESOURCE(world, Shield)};
    WEFT_EDIT_RESOURCE(world, Shield, game.shield)->points = 100;
    WEFT_SPAWN(world, WEFT_VALUE(gun, (Gun){5, 2}));
    WEFT_SPAWN(world, WEFT_VALUE(gun, (Gun){20, 3}));

    weft_pool *pool = weft_pool_create(NULL);
    weft_sched *sched =
        weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    const weft_system_desc systems[] = {
        {.name = "fire",
         .query = {weft_reads(gun)},
         .access = {weft_emits(game.hits)},
         .each = fire,
         .parallel = true,
         .user = &game},
        {.name = "absorb",
         .access = {weft_consumes(game.hits), weft_writes_resource(game.shield)},
         .run = absorb,
         .user = &game},
    };
    for (int i = 0; i < 2; i++) weft_sched_add(sched, &systems[i]);

    // The host may read a queue too, at its own pace.
    weft_reader *log = weft_reader_create(world, weft_consumes(game.hits));
    for (int tick = 0; tick < 7; tick++) {
        if (weft_sched_tick(sched, 1.0) != WEFT_OK) return 1;
    }
    printf("%zu hits in all\n", weft_reader_take(log, sizeof(Hit)).count);

    weft_sched_destroy(sched);
    weft_pool_destroy(pool);
    weft_world_destroy(world);
}
