// The kinds of monster in the zone.
#include "perf/scenes/zone_game.h"

static const struct {
    const char *name;
    int32_t health;
    zone_hunter hunter;
    zone_weapon weapon;
    uint32_t rider, riders;
} kinds[] = {
    [ZONE_WOLF] = {"wolf", 40, {0, 20, 9}, {3, 20, 0, 3}, 0, 0},
    [ZONE_ORC] = {"orc", 90, {0, 25, 6}, {7, 40, 0, 4}, 0, 0},
    [ZONE_ELEPHANT] = {"war elephant", 400, {0, 25, 4}, {15, 60, 0, 5}, ZONE_HOWDAH, 1},
    [ZONE_HOWDAH] = {"howdah", 100, {0}, {0}, ZONE_TURRET, 2},
    [ZONE_TURRET] = {"turret", 30, {0, 25, 0}, {2, 10, 0, 25}, 0, 0},
};

static weft_entity spawn_kind(weft_ctx *ctx, uint32_t kind, zone_vector at, bool rides) {
    const zone_game *const game = weft_ctx_user(ctx);
    zone_name name = {.count = (uint32_t)strlen(kinds[kind].name)};
    memcpy(name.at.row, kinds[kind].name, name.count);
    const zone_bag bag = {.count = 1, .at.row = {{kind, 1}}};
    const zone_health health = {kinds[kind].health, kinds[kind].health, 0};
    weft_value values[9] = {WEFT_VALUE(game->position, at), WEFT_VALUE(game->health, health),
                            WEFT_VALUE(game->kind, kind), WEFT_VALUE(game->name, name),
                            WEFT_VALUE(game->bag, bag)};
    size_t count = 5;
    if (kinds[kind].hunter.sight > 0) {
        values[count++] = WEFT_VALUE(game->hunter, kinds[kind].hunter);
        values[count++] = WEFT_VALUE(game->weapon, kinds[kind].weapon);
    }
    if (!rides) {
        values[count++] = weft_zeroed(game->velocity);
        values[count++] = weft_zeroed(game->path);
    }
    const weft_entity mount = weft_cmd_spawn(ctx, values, count);
    for (uint32_t i = 0; i < kinds[kind].riders; i++) {
        const zone_vector offset = {(float)i - 0.5f, 1};
        weft_cmd_relate(ctx, game->rides, spawn_kind(ctx, kinds[kind].rider, at, true), mount,
                        &offset, sizeof offset);
    }
    return mount;
}

void zone_spawn_monster(weft_ctx *ctx, uint32_t kind, zone_vector at) {
    spawn_kind(ctx, kind, at, false);
}
