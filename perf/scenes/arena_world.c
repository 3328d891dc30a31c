// Registers the arena's types. Every one declares its fields, so padding is never hashed or saved.
#include "perf/scenes/arena_game.h"
#include "perf/scenes/arena_grid.h"

typedef struct registrar {
    weft_world *world;
    bool ok;
} registrar;

static weft_component add_component(registrar *to, const weft_component_desc *desc) {
    const weft_component component = weft_component_register(to->world, desc);
    to->ok &= component.id != 0;
    return component;
}

static weft_resource add_resource(registrar *to, const weft_resource_desc *desc) {
    const weft_resource resource = weft_resource_register(to->world, desc);
    to->ok &= resource.id != 0;
    return resource;
}

#define TYPE(Type, ...)                                                                            \
    {                                                                                              \
        WEFT_LAYOUT(Type), .fields = { __VA_ARGS__ }                                               \
    }
#define COMPONENT(to, ...) add_component(to, &(weft_component_desc)TYPE(__VA_ARGS__))
#define RESOURCE(to, ...) add_resource(to, &(weft_resource_desc)TYPE(__VA_ARGS__))
#define QUEUE(world, ...) weft_queue_register(world, &(weft_queue_desc)TYPE(__VA_ARGS__))

static weft_component add_vector(registrar *to, const char *name) {
    weft_component_desc desc =
        TYPE(arena_vec, WEFT_FIELD(arena_vec, x, WEFT_F32), WEFT_FIELD(arena_vec, y, WEFT_F32));
    desc.name = name;
    return add_component(to, &desc);
}

static void register_components(arena_scene *arena, registrar *to) {
    arena->position = add_vector(to, "Position");
    arena->velocity = add_vector(to, "Velocity");
    arena->helm = add_vector(to, "Helm");
    arena->faction[RED] = add_component(to, &(weft_component_desc){.name = "Red"});
    arena->faction[BLUE] = add_component(to, &(weft_component_desc){.name = "Blue"});
    arena->health = COMPONENT(to, Health, WEFT_FIELD(Health, points, WEFT_I32));
    arena->shield = COMPONENT(to, Shield, WEFT_FIELD(Shield, strength, WEFT_I32));
    arena->target = COMPONENT(to, Target, WEFT_FIELD(Target, aim, WEFT_F32));
    arena->turret = COMPONENT(to, Turret, WEFT_FIELD(Turret, reload, WEFT_U32),
                              WEFT_FIELD(Turret, faction, WEFT_U32));
    arena->shot =
        COMPONENT(to, Shot, WEFT_FIELD(Shot, life, WEFT_U32), WEFT_FIELD(Shot, faction, WEFT_U32));
    arena->pickup = COMPONENT(to, Pickup, WEFT_FIELD(Pickup, repair, WEFT_I32));
    arena->comet = COMPONENT(to, Comet, WEFT_FIELD(Comet, radius, WEFT_F32));
}

static void register_resources(arena_scene *arena, registrar *to) {
    arena->match =
        RESOURCE(to, Match, WEFT_FIELD(Match, side, WEFT_U32), WEFT_FIELD(Match, leader, WEFT_U32),
                 WEFT_FIELD(Match, underdog, WEFT_U32));
    arena->score = RESOURCE(to, Score, WEFT_FIELD(Score, points, WEFT_F64));
    arena->census = RESOURCE(to, Census, WEFT_FIELD(Census, ships, WEFT_U32));
    arena->roster = RESOURCE(
        to, Roster, WEFT_FIELD(Roster, count, WEFT_U32), WEFT_FIELD(Roster, player, WEFT_U32),
        WEFT_FIELD(Roster, ship, WEFT_ENTITY), WEFT_FIELD(Roster, next_shot, WEFT_U64));
    arena->grid = add_resource(to, &(weft_resource_desc){WEFT_LAYOUT(Grid), .transient = true});
}

static bool register_queues(arena_scene *arena) {
    typedef arena_input Input;
    arena->input =
        QUEUE(arena->world, Input, WEFT_FIELD(Input, player, WEFT_U32),
              WEFT_FIELD(Input, action, WEFT_U32), WEFT_FIELD(Input, direction, WEFT_F32));
    arena->hits = QUEUE(arena->world, Hit, WEFT_FIELD(Hit, ship, WEFT_ENTITY),
                        WEFT_FIELD(Hit, damage, WEFT_I32));
    arena->collected =
        QUEUE(arena->world, Collected, WEFT_FIELD(Collected, ship, WEFT_ENTITY),
              WEFT_FIELD(Collected, pickup, WEFT_ENTITY), WEFT_FIELD(Collected, repair, WEFT_I32));
    return arena->input.id && arena->hits.id && arena->collected.id;
}

bool arena_register(arena_scene *arena, weft_world *world) {
    *arena = (arena_scene){.world = world};
    registrar to = {world, true};
    register_components(arena, &to);
    register_resources(arena, &to);
    if (!to.ok || !register_queues(arena)) return false;
    arena->piloted = weft_tag_named(world, "piloted");
    arena->retreating = weft_tag_named(world, "retreating");
    arena->mounted_on = weft_relation_register(
        world, &(weft_relation_desc){.name = "MountedOn", .despawn_sources = true});
    arena->placed =
        weft_query_create(world, &(weft_query_desc){.terms = {weft_reads(arena->position)}});
    return arena->piloted.id && arena->retreating.id && arena->mounted_on.id && arena->placed;
}
