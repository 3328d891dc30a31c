// How the zone's players and monsters move. A client runs the players' systems too.
#include "perf/scenes/dice.h"
#include "perf/scenes/zone_game.h"
#include <math.h>

enum { ROAM_EVERY = 300, MOST_STOPS = 6 }; // Ticks on average; stops on a path.

static float in_zone(float at) {
    return at < 0 ? 0 : at > ZONE_SIDE - 1 ? ZONE_SIDE - 1 : at;
}

static zone_vector heading(zone_vector from, zone_vector to, float speed) {
    const float distance = sqrtf(zone_distance_squared(from, to));
    if (distance < 1) return (zone_vector){0, 0};
    return (zone_vector){(to.x - from.x) / distance * speed, (to.y - from.y) / distance * speed};
}

static void find_avatars(weft_ctx *ctx, const weft_view *view) {
    const zone_game *const game = weft_ctx_user(ctx);
    zone_avatars *const avatars = WEFT_CTX_EDIT_RESOURCE(ctx, zone_avatars, game->avatars);
    const zone_player *const player = WEFT_READ(view, zone_player, 0);
    WEFT_EACH_ROW(view, i) avatars->of[player[i].client] = weft_view_entity(view, i);
}

static void obey(weft_ctx *ctx) {
    const zone_game *const game = weft_ctx_user(ctx);
    const zone_avatars *const avatars = WEFT_CTX_RESOURCE(ctx, zone_avatars, game->avatars);
    const weft_events commands = weft_ctx_events(ctx, game->commands, sizeof(zone_command));
    for (size_t i = 0; i < commands.count; i++) {
        const zone_command *const command = (const zone_command *)commands.values + i;
        const weft_entity avatar = avatars->of[command->client];
        zone_player *const player = WEFT_CTX_EDIT(ctx, avatar, zone_player, game->player);
        if (!player) continue;
        player->command = command->number;
        *WEFT_CTX_EDIT(ctx, avatar, zone_vector, game->velocity) = command->velocity;
        if (!command->casts || !game->blasts.id) continue;
        WEFT_EMIT(ctx, game->blasts,
                  (zone_blast){avatar, *WEFT_CTX_GET(ctx, avatar, zone_vector, game->position)});
    }
}

static void plan_path(weft_ctx *ctx, zone_path *path, zone_vector at, uint64_t dice) {
    for (uint64_t stops = 1 + dice_roll(&dice) % MOST_STOPS; stops; stops--) {
        const float x = at.x + 20 * dice_fraction(&dice) - 10,
                    y = at.y + 20 * dice_fraction(&dice) - 10;
        if (!WEFT_PUSH(ctx, path, (zone_vector){in_zone(x), in_zone(y)})) return;
    }
}

static void steer(weft_ctx *ctx, const weft_view *view) {
    const zone_game *const game = weft_ctx_user(ctx);
    const zone_vector *const at = WEFT_READ(view, zone_vector, 0);
    const zone_hunter *const hunter = WEFT_READ(view, zone_hunter, 1);
    zone_vector *const velocity = WEFT_WRITE(view, zone_vector, 2);
    const zone_path *const path = WEFT_READ(view, zone_path, 3);
    WEFT_EACH_ROW(view, i) {
        const zone_vector *const prey =
            hunter[i].prey ? WEFT_CTX_GET(ctx, hunter[i].prey, zone_vector, game->position) : NULL;
        if (prey) {
            velocity[i] = heading(at[i], *prey, hunter[i].speed);
        } else if (path[i].count) {
            const zone_vector stop = WEFT_ELEMENTS(&path[i])[path[i].count - 1];
            velocity[i] = heading(at[i], stop, hunter[i].speed);
            if (zone_distance_squared(at[i], stop) < 1)
                WEFT_WRITE_ROW(view, zone_path, 3, i)->count--;
        } else {
            velocity[i] = (zone_vector){0, 0};
            const uint64_t dice = weft_ctx_random(ctx, weft_view_entity(view, i), 0);
            if (dice % ROAM_EVERY == 0)
                plan_path(ctx, WEFT_WRITE_ROW(view, zone_path, 3, i), at[i], dice);
        }
    }
}

static void move(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    zone_vector *const at = WEFT_WRITE(view, zone_vector, 0);
    const zone_vector *const velocity = WEFT_READ(view, zone_vector, 1);
    WEFT_EACH_ROW(view, i) {
        at[i] = (zone_vector){in_zone(at[i].x + velocity[i].x * ZONE_DT),
                              in_zone(at[i].y + velocity[i].y * ZONE_DT)};
    }
}

static void seat_rider(weft_ctx *ctx, weft_entity rider, weft_entity mount, const void *payload,
                       void *arg) {
    const zone_game *const game = arg;
    const zone_vector *const offset = payload, *const base = WEFT_CTX_GET(ctx, mount, zone_vector,
                                                                          game->position);
    *WEFT_CTX_EDIT(ctx, rider, zone_vector, game->position) =
        (zone_vector){base->x + offset->x, base->y + offset->y};
}

static void ride(weft_ctx *ctx) {
    zone_game *const game = weft_ctx_user(ctx);
    weft_ctx_pass_by_depth(ctx, game->rides, seat_rider, game);
}

bool zone_add_movement(zone_game *game, weft_sched *sched) {
    const bool serves = game->field.id;
    const weft_term none = {0}, mine = serves ? none : weft_tagged(game->mine);
    weft_system_desc players[] = {
        {.name = "find avatars",
         .each = find_avatars,
         .query = {weft_reads(game->player), mine},
         .access = {weft_writes_resource(game->avatars)}},
        {.name = "obey",
         .run = obey,
         .access = {weft_consumes(game->commands), weft_reads_resource(game->avatars),
                    weft_reads(game->position), weft_writes(game->velocity),
                    weft_writes(game->player), serves ? weft_emits(game->blasts) : none}},
    };
    weft_system_desc rest[] = {
        {.name = "steer",
         .each = steer,
         .parallel = true,
         .query = {weft_reads(game->position), weft_reads(game->hunter),
                   weft_writes(game->velocity), weft_writes(game->path)},
         .access = {weft_reads(game->position)}},
        {.name = "move",
         .each = move,
         .parallel = true,
         .query = {weft_writes(game->position), weft_reads(game->velocity), mine}},
        {.name = "ride",
         .run = ride,
         .access = {weft_reads_relation(game->rides), weft_writes(game->position)}},
    };
    return zone_add_systems(game, sched, ZONE_STAGE_MOVE, players, 2) &&
           zone_add_systems(game, sched, ZONE_STAGE_MOVE, serves ? rest : rest + 1, serves ? 3 : 1);
}
