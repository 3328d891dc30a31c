#include "test/json/game.h"

#include <stdlib.h>

_Atomic long game_secrets;

Secret game_secret(int32_t number, weft_entity keeper) {
    game_secrets++;
    return (Secret){memcpy(malloc(sizeof number), &number, sizeof number), keeper};
}

static int32_t number_of(const Secret *secret) {
    return secret->number ? *secret->number : 0;
}

static void drop_secret(void *value, weft_entity entity, void *user) {
    (void)entity, (void)user;
    game_secrets -= ((Secret *)value)->number != NULL;
    free(((Secret *)value)->number);
}

static bool copy_secret(void *to, const void *from, void *user) {
    (void)user;
    *(Secret *)to = game_secret(number_of(from), ((const Secret *)from)->keeper);
    return true;
}

static bool save_secret(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    return sink->write(sink->user, &(int32_t){number_of(value)}, sizeof(int32_t)) &&
           sink->write(sink->user, &((const Secret *)value)->keeper, sizeof(weft_entity));
}

static bool load_secret(void *value, const void *bytes, size_t size, void *user) {
    (void)user;
    int32_t number;
    weft_entity keeper;
    if (size != sizeof number + sizeof keeper) return false;
    memcpy(&number, bytes, sizeof number);
    memcpy(&keeper, (const char *)bytes + sizeof number, sizeof keeper);
    *(Secret *)value = game_secret(number, keeper);
    return true;
}

#define COMPONENT(...) weft_component_register(world, &(weft_component_desc){__VA_ARGS__})
#define RELATION(...) weft_relation_register(world, &(weft_relation_desc){__VA_ARGS__})
#define ITEM_FIELDS                                                                                \
    .fields = {WEFT_FIELD(Item, kind, WEFT_U8), WEFT_FIELD(Item, count, WEFT_U16),                 \
               WEFT_FIELD(Item, maker, WEFT_ENTITY)},                                              \
    .details = WEFT_DETAILS(                                                                       \
        {"kind", .enumerators = WEFT_ENUMERATORS({"ore", 0}, {"fuel", 1}, {"gold", 7})},           \
        {"count", .default_value = 1})

static void register_components(weft_world *world, game *types) {
    const weft_field *const point = WEFT_MEMBERS(WEFT_FIELDS(Position, WEFT_F32, x, y));
    types->position = WEFT_COMPONENT_OF(world, Position, WEFT_F32, x, y);
    types->health = COMPONENT(
        WEFT_LAYOUT(Health), .fields = {WEFT_FIELDS(Health, WEFT_I32, hp, most)},
        .details = WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"Life"}},
                                {"hp", .formerly = {"points"}}, {"most", .default_value = 100}));
    types->aim = WEFT_COMPONENT_OF(world, Aim, WEFT_ENTITY, at);
    types->cargo = COMPONENT(WEFT_BUFFER_LAYOUT(Cargo), ITEM_FIELDS);
    types->trail = COMPONENT(WEFT_BUFFER_LAYOUT(Trail));
    types->numbers =
        COMPONENT(WEFT_LAYOUT(Numbers),
                  .fields = {WEFT_FIELD(Numbers, u64, WEFT_U64), WEFT_FIELD(Numbers, i64, WEFT_I64),
                             WEFT_FIELD(Numbers, f64, WEFT_F64), WEFT_FIELD(Numbers, f32, WEFT_F32),
                             WEFT_FIELD(Numbers, u32, WEFT_U32), WEFT_FIELD(Numbers, i32, WEFT_I32),
                             WEFT_FIELD(Numbers, u16, WEFT_U16), WEFT_FIELD(Numbers, i16, WEFT_I16),
                             WEFT_FIELD(Numbers, u8, WEFT_U8), WEFT_FIELD(Numbers, i8, WEFT_I8)});
    types->sign = COMPONENT(
        WEFT_LAYOUT(Sign),
        .fields = {WEFT_FIELD(Sign, text, WEFT_STRING), WEFT_FIELD(Sign, lit, WEFT_BOOL),
                   WEFT_FIELDS(Sign, WEFT_STRUCT, at, corners), WEFT_FIELD(Sign, colour, WEFT_I16)},
        .details = WEFT_DETAILS({"at", .members = point, .formerly = {"place"}},
                                {"corners", .members = point, .struct_size = sizeof(Position)}));
    types->secret = COMPONENT(
        WEFT_LAYOUT(Secret), .fields = {WEFT_FIELD(Secret, keeper, WEFT_ENTITY)},
        .on_detach = drop_secret, .copy = copy_secret, .save = save_secret, .load = load_secret);
    types->raw = COMPONENT(.name = "Raw", .size = sizeof(uint32_t));
    types->hostile = COMPONENT(.name = "Hostile");
}

game game_register(weft_world *world) {
    game types = {.world = world};
    register_components(world, &types);
    types.rules = weft_resource_register(
        world, &(weft_resource_desc){WEFT_LAYOUT(Rules),
                                     .fields = {WEFT_FIELDS(Rules, WEFT_I32, lives, level),
                                                WEFT_FIELD(Rules, boss, WEFT_ENTITY)}});
    types.stock = weft_resource_register(
        world, &(weft_resource_desc){WEFT_BUFFER_LAYOUT(Cargo), ITEM_FIELDS});
    types.likes = RELATION(.name = "Likes", .size = sizeof(Item), ITEM_FIELDS);
    types.follows = RELATION(.name = "Follows", .exclusive = true, .acyclic = true);
    types.needs = RELATION(.name = "Needs", .acyclic = true);
    weft_declare_dropped(world, "Ghost");
    return types;
}
