// A tour: conflict batches, the serial fallback, live queries, toggles and reactive systems.
#include <stdio.h>
#include <weft/weft.h>

typedef struct {
    int x;
} Position;
typedef struct {
    int points;
} Health;

// Shared without a declaration, so no field is written by systems that could overlap.
typedef struct {
    weft_component position, health, player, enemy;
    bool summon_traitor;
    int healed, entered, exited;
} Game;

static void advance(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Position *position = WEFT_WRITE(view, Position, 0);
    WEFT_EACH_ROW(view, i) position[i].x++;
}

// Marks only the rows it heals, so it goes back to sleep once everyone is whole.
static void regenerate(weft_ctx *ctx, const weft_view *view) {
    Game *game = weft_ctx_user(ctx);
    const Health *health = WEFT_READ(view, Health, 0);
    WEFT_EACH_ROW(view, i) {
        if (health[i].points <= 0) {
            weft_cmd_despawn(ctx, weft_view_entity(view, i));
            WEFT_CMD_SPAWN(ctx, WEFT_VALUE(game->health, (Health){10}));
        } else if (health[i].points < 10) {
            WEFT_WRITE_ROW(view, Health, 0, i)->points++;
            game->healed++;
        }
    }
}

static bool traitor_is_due(weft_ctx *ctx) {
    const Game *game = weft_ctx_user(ctx);
    return game->summon_traitor;
}

static void summon(weft_ctx *ctx) {
    Game *game = weft_ctx_user(ctx);
    WEFT_SPAWN(weft_ctx_world(ctx), WEFT_VALUE(game->position, (Position){0}),
               weft_zeroed(game->player), weft_zeroed(game->enemy));
    game->summon_traitor = false;
}

static void count_entry(weft_ctx *ctx, weft_entity entity) {
    (void)entity;
    ((Game *)weft_ctx_user(ctx))->entered++;
}

static void count_exit(weft_ctx *ctx, weft_entity entity) {
    (void)entity;
    ((Game *)weft_ctx_user(ctx))->exited++;
}

static void tick(weft_sched *sched, int times) {
    while (times--) weft_sched_tick(sched, 1.0);
}

static void show_tick(weft_sched *sched, const char *title) {
    tick(sched, 1);
    const weft_tick_report *report = weft_sched_last_tick(sched);
    printf("%s: %d batches%s\n", title, (int)report->batches,
           report->fell_back ? ", finished serially" : "");
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    Game game = {0};
    game.position = WEFT_COMPONENT(world, Position);
    game.health = WEFT_COMPONENT(world, Health);
    game.player = weft_component_register(world, &(weft_component_desc){.name = "Player"});
    game.enemy = weft_component_register(world, &(weft_component_desc){.name = "Enemy"});
    const weft_tag docked = weft_tag_named(world, "docked");

    const weft_entity hero =
        WEFT_SPAWN(world, WEFT_VALUE(game.position, (Position){0}),
                   WEFT_VALUE(game.health, (Health){10}), weft_zeroed(game.player));
    const weft_entity raider =
        WEFT_SPAWN(world, WEFT_VALUE(game.position, (Position){0}), weft_zeroed(game.enemy));

    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = 2});
    weft_sched *sched =
        weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    weft_sched_add(sched, &(weft_system_desc){
                              .name = "summon",
                              .stage = WEFT_STAGE_FIRST,
                              .user = &game,
                              .exclusive = true,
                              .should_run = traitor_is_due,
                              .run = summon,
                          });
    weft_sched_add(sched, &(weft_system_desc){
                              .name = "move players",
                              .query = {weft_writes(game.position), weft_required(game.player)},
                              .each = advance,
                              .parallel = true,
                          });
    weft_sched_add(sched, &(weft_system_desc){
                              .name = "move enemies",
                              .user = &game,
                              .query = {weft_writes(game.position), weft_required(game.enemy),
                                        weft_not_tagged(docked)},
                              .each = advance,
                              .parallel = true,
                              .on_enter = count_entry,
                              .on_exit = count_exit,
                          });
    weft_sched_add(sched, &(weft_system_desc){
                              .name = "regenerate",
                              .user = &game,
                              .query = {weft_writes(game.health)},
                              .changed = {game.health},
                              .each = regenerate,
                          });

    // Both movers write Position, yet share a batch until some archetype matches both.
    show_tick(sched, "disjoint");
    game.summon_traitor = true;
    show_tick(sched, "traitor appears");
    show_tick(sched, "recompiled");

    // Three ways out of a query, and back in with the value kept.
    weft_tag_add(world, raider, docked);
    tick(sched, 5);
    weft_tag_remove(world, raider, docked);
    weft_disable(world, raider, game.position);
    tick(sched, 5);
    weft_enable(world, raider, game.position);
    weft_set_active(world, raider, false);
    tick(sched, 5);
    weft_set_active(world, raider, true);
    printf("raider at %d; %d entries, %d exits\n",
           WEFT_GET(world, raider, Position, game.position)->x, game.entered, game.exited);

    // A write wakes the reactive system, whose own writes keep it awake.
    weft_set(world, hero, WEFT_VALUE(game.health, (Health){7}));
    tick(sched, 10);
    printf("healed %d times\n", game.healed);

    weft_set(world, hero, WEFT_VALUE(game.health, (Health){0}));
    tick(sched, 1);
    printf("hero %s; %zu entities\n", weft_alive(world, hero) ? "lives" : "is gone",
           weft_world_count(world));

    // Structure from outside a tick changes at once, and the hash follows the state.
    const uint64_t before = weft_world_hash(world);
    weft_add(world, raider, game.health);
    weft_remove(world, raider, game.enemy);
    printf("hash %s\n", weft_world_hash(world) == before ? "unchanged" : "changed");
    weft_despawn(world, raider);

    weft_sched_destroy(sched);
    weft_pool_destroy(pool);
    weft_world_destroy(world);
    printf("%d entries, %d exits\n", game.entered, game.exited);
}
