// One small game, as five successive builds declare it. Each changes the last one's types in other
// ways, and opens the saves of all before it. The fuzzers load into the last.
#ifndef WEFT_TEST_GAME_H
#define WEFT_TEST_GAME_H

#include <weft/weft.h>

enum { GAME_VERSIONS = 5, GAME_TICKS = 3 };

// The types of the last version.

typedef struct Vec3 {
    double x, y, z;
} Vec3;

typedef struct Transform {
    Vec3 at;
} Transform;

enum { MOOD_ASLEEP = -1, MOOD_CALM = 10, MOOD_FURIOUS = 20 };

typedef struct Vitals {
    float share; ///< Of `most`.
    int32_t most;
    int16_t mood;
    bool alive;
    char name[16];
    weft_entity foe;
} Vitals;

typedef struct Stack {
    weft_entity maker;
    uint32_t count;
    uint16_t kind;
} Stack;

typedef WEFT_BUFFER(Stack, 1) Bag;

typedef struct Rules {
    double gravity;
    int32_t speed;
} Rules;

typedef struct Damage {
    int64_t amount;
} Damage;

/// The locals of the one system, which adds up what it has seen.
typedef struct Tally {
    int64_t ticks, events, changed;
} Tally;

/// It must not move while it is open.
typedef struct game {
    int version;
    weft_world *world;
    weft_sched *sched; ///< Named "game".
    weft_component place, life, bag, debug;
    weft_tag angry;
    weft_resource rules;
    weft_queue hits;
    weft_relation likes;
    Tally tally; ///< As of the last tick.
} game;

/// Registers a version's types in the world, and adds its scheduler.
void game_open(game *g, weft_world *world, int version);

/// Destroys the scheduler, but not the world.
void game_close(game *g);

/// Plays the first version. Entity i of `count` gets values that follow from i.
void game_begin(game *g, weft_entity *entities, int count);

/// Saves what game_begin() makes as a version has it, by loading and saving in each up to that.
weft_buffer game_save_as(int version, int count);

#endif
