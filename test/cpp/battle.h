// A battle that uses every kind of access. battle.c has its systems in C, and systems_test.cpp has
// them again, line by line, in C++.
#ifndef WEFT_TEST_CPP_BATTLE_H
#define WEFT_TEST_CPP_BATTLE_H

#include <weft/weft.h>

WEFT_BEGIN_C

typedef struct Place {
    float x, y;
} Place;
typedef struct Pace {
    float x, y;
} Pace;
typedef struct Health {
    int32_t points;
} Health;
typedef struct Armour {
    int32_t points;
} Armour;
typedef struct Blow {
    int32_t force;
} Blow;
typedef struct Death {
    weft_entity who;
} Death;
typedef struct Score {
    uint64_t deaths, last, armour;
} Score;

typedef struct battle {
    weft_component place, pace, health, armour, stunned;
    weft_resource score;
    weft_queue deaths;
    weft_mailbox blows;
    weft_space field;
} battle;

enum { SOLDIERS = 3000, FIELD_SIDE = 100, BATTLE_SYSTEMS = 5 };

/// Registers the types, and spawns the soldiers.
battle battle_begin(weft_world *world);

/// Adds the nth system. The battle must outlast it.
weft_system battle_add(weft_sched *sched, battle *handles, int nth);

WEFT_END_C

#endif
