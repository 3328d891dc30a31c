// The zone's fights: monsters strike the nearest player, a player's blast sets monsters alight, and
// the dead leave loot and come back.
#include "perf/scenes/zone_game.h"
#include <math.h>

enum { BLAST_DAMAGE = 25, BURN_TICKS = 20 };

static void notice(weft_ctx *ctx, const weft_view *view) {
    const zone_game *const game = weft_ctx_user(ctx);
    const weft_points *const points = weft_ctx_points(ctx, game->field);
    const zone_player *const players = WEFT_CARRIED(points, zone_player, 0);
    const zone_vector *const at = WEFT_READ(view, zone_vector, 0);
    const zone_hunter *const hunter = WEFT_READ(view, zone_hunter, 1);
    const float *const xs = points->axes[0], *const ys = points->axes[1];
    WEFT_EACH_ROW(view, i) {
        const weft_found near = weft_ctx_within(ctx, game->field, &at[i], hunter[i].sight);
        weft_entity prey = 0;
        float least = INFINITY;
        for (size_t n = 0; n < near.count; n++) {
            const uint32_t j = near.points[n];
            if (!players[j].client) continue;
            const float distance = zone_distance_squared((zone_vector){xs[j], ys[j]}, at[i]);
            if (distance < least) least = distance, prey = points->entities[j];
        }
        if (prey != hunter[i].prey) WEFT_WRITE_ROW(view, zone_hunter, 1, i)->prey = prey;
    }
}

static void strike(weft_ctx *ctx, const weft_view *view) {
    const zone_game *const game = weft_ctx_user(ctx);
    const zone_vector *const at = WEFT_READ(view, zone_vector, 0);
    const zone_hunter *const hunter = WEFT_READ(view, zone_hunter, 1);
    const zone_weapon *const weapon = WEFT_READ(view, zone_weapon, 2);
    const uint32_t tick = (uint32_t)weft_ctx_tick(ctx);
    WEFT_EACH_ROW(view, i) {
        if (!hunter[i].prey || weapon[i].ready > tick) continue;
        const zone_vector *const prey =
            WEFT_CTX_GET(ctx, hunter[i].prey, zone_vector, game->position);
        if (!prey || zone_distance_squared(*prey, at[i]) > weapon[i].range * weapon[i].range)
            continue;
        WEFT_SEND(ctx, game->hits, hunter[i].prey,
                  (zone_hit){weft_view_entity(view, i), weapon[i].damage, 0});
        WEFT_WRITE_ROW(view, zone_weapon, 2, i)->ready = tick + weapon[i].period;
    }
}

static void blast(weft_ctx *ctx) {
    const zone_game *const game = weft_ctx_user(ctx);
    const weft_points *const points = weft_ctx_points(ctx, game->field);
    const zone_player *const players = WEFT_CARRIED(points, zone_player, 0);
    const weft_events blasts = weft_ctx_events(ctx, game->blasts, sizeof(zone_blast));
    for (size_t i = 0; i < blasts.count; i++) {
        const zone_blast *const cast = (const zone_blast *)blasts.values + i;
        const weft_found near = weft_ctx_within(ctx, game->field, &cast->at, ZONE_BLAST_RADIUS);
        for (size_t n = 0; n < near.count; n++) {
            if (players[near.points[n]].client) continue;
            WEFT_SEND(ctx, game->hits, points->entities[near.points[n]],
                      (zone_hit){cast->from, BLAST_DAMAGE, BURN_TICKS});
        }
    }
}

static void burn(weft_ctx *ctx, const weft_view *view) {
    const zone_game *const game = weft_ctx_user(ctx);
    const uint32_t *const until = WEFT_READ(view, uint32_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (until[i] <= weft_ctx_tick(ctx)) {
            weft_cmd_remove(ctx, weft_view_entity(view, i), game->burning);
        } else {
            WEFT_SEND(ctx, game->hits, weft_view_entity(view, i), (zone_hit){0, 1, 0});
        }
    }
}

static void suffer(weft_ctx *ctx, const weft_view *view) {
    const zone_game *const game = weft_ctx_user(ctx);
    zone_health *const health = WEFT_WRITE(view, zone_health, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_events hits = weft_view_mail(view, 1, i, sizeof(zone_hit));
        for (size_t n = 0; n < hits.count; n++) {
            const zone_hit *const hit = (const zone_hit *)hits.values + n;
            health[i].points -= hit->damage;
            if (hit->from) health[i].last_hit = hit->from;
            if (!hit->burn) continue;
            const uint32_t until = (uint32_t)weft_ctx_tick(ctx) + hit->burn;
            weft_cmd_set(ctx, weft_view_entity(view, i), WEFT_VALUE(game->burning, until));
        }
    }
}

static void die(weft_ctx *ctx, const weft_view *view) {
    const zone_game *const game = weft_ctx_user(ctx);
    const zone_health *const health = WEFT_READ(view, zone_health, 0);
    const uint32_t *const kind = WEFT_READ(view, uint32_t, 1);
    const zone_vector *const at = WEFT_READ(view, zone_vector, 2);
    const zone_bag *const bag = WEFT_READ(view, zone_bag, 3);
    WEFT_EACH_ROW(view, i) {
        if (health[i].points > 0) continue;
        for (uint32_t n = 0; n < bag[i].count; n++)
            WEFT_EMIT(ctx, game->loot, (zone_loot){health[i].last_hit, WEFT_ELEMENTS(&bag[i])[n]});
        const zone_respawn again = {kind[i], at[i]};
        if (kind[i] <= ZONE_ELEPHANT)
            weft_ctx_emit_after(ctx, game->respawns, 30 + 20 * (uint64_t)kind[i], 0, &again,
                                sizeof again);
        weft_cmd_despawn(ctx, weft_view_entity(view, i));
    }
}

/// A bag has one stack of each item, so that it does not grow with the run.
static bool stow(weft_ctx *ctx, zone_bag *bag, zone_stack found) {
    for (uint32_t i = 0; i < bag->count; i++) {
        if (WEFT_ELEMENTS(bag)[i].item != found.item) continue;
        zone_stack *const stacks = WEFT_EDIT_ELEMENTS(ctx, bag);
        if (stacks) stacks[i].count += found.count;
        return stacks != NULL;
    }
    return WEFT_PUSH(ctx, bag, found);
}

static void collect(weft_ctx *ctx) {
    const zone_game *const game = weft_ctx_user(ctx);
    const weft_events found = weft_ctx_events(ctx, game->loot, sizeof(zone_loot));
    for (size_t i = 0; i < found.count; i++) {
        const zone_loot *const loot = (const zone_loot *)found.values + i;
        zone_bag *const bag = WEFT_CTX_EDIT(ctx, loot->to, zone_bag, game->bag);
        if (bag && !stow(ctx, bag, loot->stack)) return;
    }
}

static void respawn(weft_ctx *ctx) {
    const zone_game *const game = weft_ctx_user(ctx);
    const weft_events due = weft_ctx_events(ctx, game->respawns, sizeof(zone_respawn));
    for (size_t i = 0; i < due.count; i++) {
        const zone_respawn *const monster = (const zone_respawn *)due.values + i;
        zone_spawn_monster(ctx, monster->kind, monster->at);
    }
}

bool zone_add_combat(zone_game *game, weft_sched *sched) {
    const weft_term at = weft_reads(game->position), hits = weft_sends(game->hits);
    weft_system_desc fighting[] = {
        {.name = "notice",
         .each = notice,
         .parallel = true,
         .query = {at, weft_writes(game->hunter)},
         .access = {weft_searches(game->field)}},
        {.name = "strike",
         .each = strike,
         .parallel = true,
         .query = {at, weft_reads(game->hunter), weft_writes(game->weapon)},
         .access = {at, hits}},
        {.name = "blast",
         .run = blast,
         .access = {weft_consumes(game->blasts), weft_searches(game->field), hits}},
        {.name = "burn",
         .each = burn,
         .parallel = true,
         .query = {weft_reads(game->burning)},
         .access = {hits}},
    };
    weft_system_desc suffering[] = {
        {.name = "suffer",
         .each = suffer,
         .parallel = true,
         .query = {weft_writes(game->health), weft_opens(game->hits)}},
        {.name = "die",
         .each = die,
         .parallel = true,
         .changed = {game->health},
         .query = {weft_reads(game->health), weft_reads(game->kind), at, weft_reads(game->bag)},
         .access = {weft_emits(game->loot), weft_emits(game->respawns)}},
        {.name = "collect",
         .run = collect,
         .access = {weft_consumes(game->loot), weft_writes(game->bag)}},
        {.name = "respawn", .run = respawn, .access = {weft_consumes(game->respawns)}},
    };
    const weft_sync_desc index = {
        .name = "index", .stage = ZONE_STAGE_FIGHT, .spaces = {game->field}};
    const weft_sync_desc deliver = {
        .name = "deliver", .stage = ZONE_STAGE_SUFFER, .mailboxes = {game->hits}};
    return weft_sched_add_sync(sched, &index).id &&
           zone_add_systems(game, sched, ZONE_STAGE_FIGHT, fighting, 4) &&
           weft_sched_add_sync(sched, &deliver).id &&
           zone_add_systems(game, sched, ZONE_STAGE_SUFFER, suffering, 4);
}
