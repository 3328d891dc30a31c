// A game's types, with every kind of field, for the tests and the fuzzer of scenes.
#ifndef WEFT_TEST_JSON_GAME_H
#define WEFT_TEST_JSON_GAME_H

#include <weft/weft.h>

typedef struct Position {
    float x, y;
} Position;

/// `most` has the default 100. It was once "Life", and `hp` was "points".
typedef struct Health {
    int32_t hp, most;
} Health;

typedef struct Aim {
    weft_entity at;
} Aim;

typedef struct Item {
    uint8_t kind;   ///< "ore" 0, "fuel" 1 or "gold" 7.
    uint16_t count; ///< Its default is 1.
    weft_entity maker;
} Item;

typedef WEFT_BUFFER(Item, 2) Cargo;
typedef WEFT_BUFFER(uint16_t, 4) Trail; ///< It has no fields.

typedef struct Numbers {
    uint64_t u64;
    int64_t i64;
    double f64;
    float f32;
    uint32_t u32;
    int32_t i32;
    uint16_t u16;
    int16_t i16;
    uint8_t u8;
    int8_t i8;
} Numbers;

typedef struct Sign {
    char text[8];
    bool lit;
    Position at, corners[2];
    int16_t colour[3];
} Sign;

/// Owns a number, and has all the hooks.
typedef struct Secret {
    int32_t *number;
    weft_entity keeper;
} Secret;

typedef struct Rules {
    int32_t lives, level;
    weft_entity boss;
} Rules;

typedef struct game {
    weft_world *world;
    weft_component position, health, aim, cargo, trail, numbers, sign, secret;
    weft_component raw, hostile; ///< A uint32_t with no fields, and a marker.
    weft_resource rules, stock;  ///< Rules, and a Cargo.
    weft_relation likes;         ///< With an Item.
    weft_relation follows;       ///< Exclusive and acyclic.
    weft_relation needs;         ///< Acyclic.
} game;

extern _Atomic long game_secrets; ///< How many own a number.

/// Registers the types in a world. "Ghost" is declared dropped.
game game_register(weft_world *world);

Secret game_secret(int32_t number, weft_entity keeper);

#endif
