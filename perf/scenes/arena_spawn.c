// What each kind of entity is made of, and the starting population. That population is already in
// mid-battle, so the first ticks cost what later ones do.
#include "perf/scenes/arena_game.h"

static weft_entity spawn_values(const spawner *maker, const weft_value *values, size_t count) {
    return maker->ctx ? weft_cmd_spawn(maker->ctx, values, count)
                      : weft_spawn(maker->arena->world, values, count);
}
#define SPAWN(maker, ...) WEFT_WITH_VALUES(spawn_values, maker, __VA_ARGS__)

arena_vec arena_random_place(spawner *maker) {
    return vec_scale(random_point(&maker->dice), maker->field);
}

static bool mount_turret(spawner *maker, weft_entity ship, uint32_t faction) {
    const arena_scene *const arena = maker->arena;
    const Turret gun = {1 + (uint32_t)(dice_roll(&maker->dice) % RELOAD_TIME), faction};
    const weft_entity turret = SPAWN(maker, WEFT_VALUE(arena->turret, gun));
    if (!turret) return false;
    return (maker->ctx
                ? weft_cmd_relate(maker->ctx, arena->mounted_on, turret, ship, NULL, 0)
                : weft_relate(arena->world, arena->mounted_on, turret, ship, NULL, 0)) == WEFT_OK;
}

weft_entity arena_spawn_ship(spawner *maker, uint32_t faction, int32_t health, bool armed) {
    const arena_scene *const arena = maker->arena;
    const arena_vec position = arena_random_place(maker);
    const arena_vec velocity = vec_scale(random_direction(&maker->dice), SHIP_SPEED);
    const weft_entity ship =
        SPAWN(maker, WEFT_VALUE(arena->position, position), WEFT_VALUE(arena->velocity, velocity),
              WEFT_VALUE(arena->health, (Health){health}),
              WEFT_VALUE(arena->shield, (Shield){SHIELD_STRENGTH}), weft_zeroed(arena->helm),
              weft_zeroed(arena->target), weft_zeroed(arena->faction[faction]));
    return ship && (!armed || mount_turret(maker, ship, faction)) ? ship : 0;
}

weft_entity arena_spawn_shot(const spawner *maker, arena_vec from, arena_vec aim, Shot shot) {
    const arena_scene *const arena = maker->arena;
    const arena_vec velocity = vec_scale(aim, SHOT_SPEED);
    return SPAWN(maker, WEFT_VALUE(arena->position, from), WEFT_VALUE(arena->velocity, velocity),
                 WEFT_VALUE(arena->shot, shot));
}

static weft_entity spawn_stray_shot(spawner *maker, uint32_t faction) {
    const arena_vec from = arena_random_place(maker);
    const arena_vec aim = random_direction(&maker->dice);
    const Shot shot = {1 + (uint32_t)(dice_roll(&maker->dice) % SHOT_LIFE), faction};
    return arena_spawn_shot(maker, from, aim, shot);
}

static weft_entity spawn_pickup(spawner *maker) {
    const arena_vec position = arena_random_place(maker);
    const Pickup pickup = {10 + (int32_t)(dice_roll(&maker->dice) % 20)};
    return SPAWN(maker, WEFT_VALUE(maker->arena->position, position),
                 WEFT_VALUE(maker->arena->pickup, pickup));
}

bool arena_populate(const arena_scene *arena, size_t entities, uint64_t seed) {
    Match *const match = WEFT_EDIT_RESOURCE(arena->world, Match, arena->match);
    if (!match) return false;
    const size_t ships = (entities * 3 + 9) / 10;
    match->side = 1;
    while ((size_t)match->side * match->side * SHIPS_PER_CELL < ships) match->side++;

    spawner maker = {.arena = arena, .field = field_length(match), .dice = seed};
    size_t left = entities;
    for (size_t i = 0; i < ships; i++) {
        const int32_t health = 1 + (int32_t)(dice_roll(&maker.dice) % FULL_HEALTH);
        const bool armed = left > 1;
        const weft_entity ship = arena_spawn_ship(&maker, i % FACTIONS, health, armed);
        if (!ship) return false;
        if (health <= RETREAT_HEALTH &&
            weft_tag_add(arena->world, ship, arena->retreating) != WEFT_OK)
            return false;
        left -= 1 + armed;
    }
    for (size_t i = 0; i < entities / 20; i++, left--) {
        if (!spawn_pickup(&maker)) return false;
    }
    for (; left; left--) {
        if (!spawn_stray_shot(&maker, left % FACTIONS)) return false;
    }
    return true;
}
