// Turrets, shots, comets and pickups. These systems never write to a ship: they send events.
#include "perf/scenes/arena_grid.h"

#define AIM_ERROR 0.7f // The radius of the scatter, one metre from the muzzle.

// Returns false if the turret's ship has no target.
static bool shoot(weft_ctx *ctx, const arena_scene *arena, weft_entity turret, uint32_t faction) {
    weft_pairs mount = weft_ctx_pairs_of(ctx, arena->mounted_on, turret, 0);
    if (!weft_pairs_next(&mount)) return false;
    const Target *const target = WEFT_CTX_GET(ctx, mount.target, Target, arena->target);
    const arena_vec *const from = WEFT_CTX_GET(ctx, mount.target, arena_vec, arena->position);
    if (!target || !from || vec_square(target->aim) == 0) return false;
    spawner maker = {.arena = arena, .ctx = ctx, .dice = weft_ctx_random(ctx, turret, 0)};
    const arena_vec direction = random_direction(&maker.dice);
    const arena_vec error = vec_scale(direction, AIM_ERROR * dice_fraction(&maker.dice));
    arena_spawn_shot(&maker, *from, vec_unit(vec_add(target->aim, error)),
                     (Shot){SHOT_LIFE, faction});
    return true;
}

static void fire(weft_ctx *ctx, const weft_view *view) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    Turret *const turret = WEFT_WRITE(view, Turret, 0);
    WEFT_EACH_ROW(view, i) {
        if (--turret[i].reload) continue;
        const bool fired = shoot(ctx, arena, weft_view_entity(view, i), turret[i].faction);
        turret[i].reload = fired ? RELOAD_TIME : RELOAD_TIME / 3;
    }
}

static void collide(weft_ctx *ctx, const weft_view *view) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const Grid *const grid = WEFT_CTX_RESOURCE(ctx, Grid, arena->grid);
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    Shot *const shot = WEFT_WRITE(view, Shot, 1);
    WEFT_EACH_ROW(view, i) {
        const blip *const victim = grid_nearest(grid, position[i], SHIP_RADIUS, shot[i].faction);
        if (victim) {
            const Hit hit = {victim->ship, SHOT_DAMAGE};
            WEFT_EMIT(ctx, arena->hits, hit);
        }
        if (victim || --shot[i].life == 0) weft_cmd_despawn(ctx, weft_view_entity(view, i));
    }
}

static void strike(weft_ctx *ctx, const weft_view *view) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const Grid *const grid = WEFT_CTX_RESOURCE(ctx, Grid, arena->grid);
    const uint32_t spared = WEFT_CTX_RESOURCE(ctx, Match, arena->match)->leader == RED ? BLUE : RED;
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    const Comet *const comet = WEFT_READ(view, Comet, 1);
    WEFT_EACH_ROW(view, i) {
        const blip *const victim = grid_nearest(grid, position[i], comet[i].radius, spared);
        if (!victim) continue;
        const Hit hit = {victim->ship, SHOT_DAMAGE};
        WEFT_EMIT(ctx, arena->hits, hit);
    }
}

static void collect(weft_ctx *ctx, const weft_view *view) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const Grid *const grid = WEFT_CTX_RESOURCE(ctx, Grid, arena->grid);
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    const Pickup *const pickup = WEFT_READ(view, Pickup, 1);
    WEFT_EACH_ROW(view, i) {
        const blip *const finder = grid_nearest(grid, position[i], SHIP_RADIUS, FACTIONS);
        if (!finder) continue;
        const Collected collected = {finder->ship, weft_view_entity(view, i), pickup[i].repair};
        WEFT_EMIT(ctx, arena->collected, collected);
        weft_cmd_set_active(ctx, collected.pickup, false);
    }
}

// The unread events are the pool: each names a parked pickup.
static void restock(weft_ctx *ctx) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    spawner maker = {.field = field_length(WEFT_CTX_RESOURCE(ctx, Match, arena->match)),
                     .dice = weft_ctx_random(ctx, 0, 0)};
    const weft_events events = weft_ctx_events(ctx, arena->collected, sizeof(Collected));
    const Collected *const collected = events.values;
    for (size_t i = 0; i < events.count; i++) {
        const arena_vec place = arena_random_place(&maker);
        weft_cmd_set(ctx, collected[i].pickup, WEFT_VALUE(arena->position, place));
        weft_cmd_set_active(ctx, collected[i].pickup, true);
    }
}

bool arena_add_combat(arena_scene *arena, weft_sched *sched) {
    const weft_term position = weft_reads(arena->position), grid = weft_reads_resource(arena->grid);
    const weft_term match = weft_reads_resource(arena->match);
    weft_system_desc systems[] = {
        {.name = "fire",
         .query = {weft_writes(arena->turret)},
         .access = {weft_reads_relation(arena->mounted_on), position, weft_reads(arena->target)},
         .each = fire,
         .parallel = true},
        {.name = "collide",
         .after = {GRID_SYSTEM},
         .query = {position, weft_writes(arena->shot)},
         .access = {grid, weft_emits(arena->hits)},
         .each = collide,
         .parallel = true},
        {.name = "comets strike",
         .after = {GRID_SYSTEM},
         .query = {position, weft_reads(arena->comet)},
         .access = {grid, match, weft_emits(arena->hits)},
         .each = strike},
        {.name = "restock",
         .access = {match, weft_consumes(arena->collected)},
         .run = restock,
         .every = 4},
        {.name = "collect",
         .after = {GRID_SYSTEM},
         .query = {position, weft_reads(arena->pickup)},
         .access = {grid, weft_emits(arena->collected)},
         .each = collect,
         .parallel = true},
    };
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        if (!arena_add(arena, sched, &systems[i])) return false;
    }
    return true;
}
