// What hits and repairs do to ships. Every wreck is replaced at once, so the population holds.
#include "perf/scenes/arena_game.h"

enum { RECHARGE_PERIOD = 8, RECHARGE_ODDS = 16 };

// A shield softens one hit, and goes down.
static void take_hit(weft_ctx *ctx, const arena_scene *arena, Hit hit) {
    Health *const health = WEFT_CTX_EDIT(ctx, hit.ship, Health, arena->health);
    if (!health) return;
    const Shield *const shield = WEFT_CTX_GET(ctx, hit.ship, Shield, arena->shield);
    health->points -= hit.damage - (shield ? shield->strength : 0);
    if (shield) weft_ctx_disable(ctx, hit.ship, arena->shield);
}

static void take_hits(weft_ctx *ctx) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const weft_events repairs = weft_ctx_events(ctx, arena->collected, sizeof(Collected));
    for (size_t i = 0; i < repairs.count; i++) {
        const Collected *const found = (const Collected *)repairs.values + i;
        Health *const health = WEFT_CTX_EDIT(ctx, found->ship, Health, arena->health);
        if (!health) continue;
        health->points += found->repair;
        if (health->points > FULL_HEALTH) health->points = FULL_HEALTH;
    }
    const weft_events hits = weft_ctx_events(ctx, arena->hits, sizeof(Hit));
    for (size_t i = 0; i < hits.count; i++) take_hit(ctx, arena, ((const Hit *)hits.values)[i]);
}

static void recharge(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        if (weft_ctx_random(ctx, weft_view_entity(view, i), 0) % RECHARGE_ODDS == 0) {
            weft_view_enable(view, 0, i);
        }
    }
}

// A player keeps their ship's id: it is mended and moved. Any other ship dies, and its turret too.
static void replace_wreck(weft_ctx *ctx, const Match *match, weft_entity ship) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    spawner maker = {arena, ctx, field_length(match), weft_ctx_random(ctx, ship, 0)};
    if (weft_ctx_has_tag(ctx, ship, arena->piloted)) {
        const arena_vec place = arena_random_place(&maker);
        weft_cmd_set(ctx, ship, WEFT_VALUE(arena->position, place));
        weft_cmd_set(ctx, ship, WEFT_VALUE(arena->health, (Health){FULL_HEALTH}));
    } else {
        weft_cmd_despawn(ctx, ship);
        arena_spawn_ship(&maker, match->underdog == RED ? RED : BLUE, FULL_HEALTH, true);
    }
}

static void set_mood(weft_ctx *ctx, const arena_scene *arena, weft_entity ship, bool retreating) {
    if (weft_ctx_has_tag(ctx, ship, arena->retreating) == retreating) return;
    (retreating ? weft_cmd_tag_add : weft_cmd_tag_remove)(ctx, ship, arena->retreating);
}

static void assess_view(weft_ctx *ctx, const weft_view *view) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const Match *const match = WEFT_CTX_RESOURCE(ctx, Match, arena->match);
    const Health *const health = WEFT_READ(view, Health, 0);
    const arena_vec *const velocity = WEFT_READ(view, arena_vec, 1);
    const uint32_t victor = weft_view_has(view, 2, weft_view_row(view, 0)) ? BLUE : RED;
    Score *const won = WEFT_PARTIAL(view, Score);
    WEFT_EACH_ROW(view, i) {
        const weft_entity ship = weft_view_entity(view, i);
        if (health[i].points > 0) {
            set_mood(ctx, arena, ship, health[i].points <= RETREAT_HEALTH);
        } else {
            // A faster ship is worth more.
            won->points[victor] += 1 + sqrtf(vec_square(velocity[i])) / SHIP_SPEED;
            replace_wreck(ctx, match, ship);
        }
    }
}

static void add_scores(void *total, const void *partial, void *user) {
    (void)user;
    for (int faction = 0; faction < FACTIONS; faction++) {
        ((Score *)total)->points[faction] += ((const Score *)partial)->points[faction];
    }
}

static void assess(weft_ctx *ctx) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    Score won;
    const weft_pass_desc pass = {.each = assess_view,
                                 .parallel = true,
                                 .reduce = {.size = sizeof won, .fold = add_scores},
                                 .total = &won};
    if (weft_ctx_pass(ctx, &pass) != WEFT_OK) return;
    add_scores(WEFT_CTX_EDIT_RESOURCE(ctx, Score, arena->score), &won, NULL);
}

bool arena_add_damage(arena_scene *arena, weft_sched *sched) {
    weft_system_desc recharging = {
        .name = "recharge shields",
        .query = {weft_toggles(arena->shield), weft_disabled(arena->shield)},
        .each = recharge,
        .parallel = true,
        .every = RECHARGE_PERIOD,
        .offset = 1,
    };
    weft_system_desc hitting = {
        .name = "take hits",
        .access = {weft_consumes(arena->hits), weft_consumes(arena->collected),
                   weft_writes(arena->health), weft_toggles(arena->shield)},
        .run = take_hits,
    };
    weft_system_desc assessing = {
        .name = "assess damage",
        .query = {weft_reads(arena->health), weft_reads(arena->velocity),
                  weft_any_of(arena->faction[RED]), weft_any_of(arena->faction[BLUE])},
        .changed = {arena->health},
        .access = {weft_reads_topology(), weft_reads_resource(arena->match),
                   weft_writes_resource(arena->score)},
        .run = assess,
    };
    return arena_add(arena, sched, &recharging) && arena_add(arena, sched, &hitting) &&
           arena_add(arena, sched, &assessing);
}
