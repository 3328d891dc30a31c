// Space, mail and timers: a bomb hurts those near it, and the burn hurts them again later.
#include <stdio.h>
#include <weft/weft.h>

typedef struct {
    float x, y;
} Position;
typedef struct {
    int points;
} Health;
typedef struct {
    int points;
} Damage;

typedef struct {
    weft_space targets;
    weft_mailbox damage;
} Game;

static void explode(weft_ctx *ctx, const weft_view *view) {
    const Game *game = weft_ctx_user(ctx);
    const Position *position = WEFT_READ(view, Position, 0);
    const weft_points *points = weft_ctx_points(ctx, game->targets);
    WEFT_EACH_ROW(view, i) {
        const weft_found near = weft_ctx_within(ctx, game->targets, &position[i], 5);
        for (size_t n = 0; n < near.count; n++) {
            const weft_entity target = points->entities[near.points[n]];
            WEFT_SEND(ctx, game->damage, target, (Damage){30});
            WEFT_SEND_AFTER(ctx, game->damage, 3, 0, target, (Damage){5}); // In 3 ticks.
        }
        weft_cmd_despawn(ctx, weft_view_entity(view, i));
    }
}

// Visits only the rows that have letters.
static void suffer(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Health *health = WEFT_WRITE(view, Health, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 1, i, sizeof(Damage));
        const Damage *damage = mail.values;
        for (size_t n = 0; n < mail.count; n++) health[i].points -= damage[n].points;
    }
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    const weft_component position = WEFT_COMPONENT_OF(world, Position, WEFT_F32, x, y);
    const weft_component health = WEFT_COMPONENT_OF(world, Health, WEFT_I32, points);
    const weft_component bomb = weft_component_register_plain(world, "Bomb", 0, 0);
    const weft_space_desc field = {.name = "targets",
                                   .position = position,
                                   .dimensions = 2,
                                   .type = WEFT_F32,
                                   .high = {100, 100},
                                   .reach = 5,
                                   .filter = {weft_required(health)}};
    Game game = {weft_space_register(world, &field),
                 WEFT_MAILBOX_OF(world, Damage, WEFT_I32, points)};

    weft_entity people[3];
    for (int i = 0; i < 3; i++) {
        const Position at = {10 + 6.0f * (float)i, 10};
        people[i] = WEFT_SPAWN(world, WEFT_VALUE(position, at), WEFT_VALUE(health, (Health){100}));
    }
    WEFT_SPAWN(world, WEFT_VALUE(position, (Position){9, 10}), weft_zeroed(bomb));
    WEFT_SPAWN(world, WEFT_VALUE(position, (Position){13, 10}), weft_zeroed(bomb));

    weft_pool *pool = weft_pool_create(NULL);
    weft_sched *sched =
        weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    weft_sched_add_sync(sched, &(weft_sync_desc){.name = "index", .spaces = {game.targets}});
    weft_sched_add_sync(sched,
                        &(weft_sync_desc){.name = "post", .stage = 1, .mailboxes = {game.damage}});
    const weft_system_desc systems[] = {
        {.name = "explode",
         .query = {weft_reads(position), weft_required(bomb)},
         .access = {weft_searches(game.targets), weft_sends(game.damage)},
         .each = explode,
         .parallel = true,
         .user = &game},
        {.name = "suffer",
         .stage = 1,
         .query = {weft_writes(health), weft_opens(game.damage)},
         .each = suffer,
         .parallel = true},
    };
    for (int i = 0; i < 2; i++) weft_sched_add(sched, &systems[i]);

    for (int tick = 0; tick < 4; tick++) {
        if (weft_sched_tick(sched, 1.0) != WEFT_OK) return 1;
        printf("tick %d:", tick);
        for (int i = 0; i < 3; i++)
            printf(" %d", WEFT_GET(world, people[i], Health, health)->points);
        printf("\n");
    }

    weft_sched_destroy(sched);
    weft_pool_destroy(pool);
    weft_world_destroy(world);
}
