// The data and the arithmetic of `seven`, a small game's tick, which all contenders inline.
//
// Entities have a position, a velocity and a state, and a few lack one of them. Every second one is
// a fighter, which also has a role, health, damage and a glyph. Six systems update them, and a
// seventh draws the glyphs into a frame.
#ifndef PERF_COMPARE_SEVEN_H
#define PERF_COMPARE_SEVEN_H

#include "perf/compare/kernels.h"

enum { FRAME_WIDTH = 320, FRAME_HEIGHT = 240, STEER_TICKS = 10, LACK_ONE_IN = 100 };

typedef struct seven_pos {
    float x, y;
} seven_pos;

typedef struct seven_vel {
    float x, y;
} seven_vel;

typedef struct seven_state {
    uint32_t generator[4];
    double age, charge;
    uint32_t ticks, roll, last_roll, parity;
} seven_state;

typedef enum seven_kind { ROLE_BYSTANDER, ROLE_MONSTER, ROLE_HERO } seven_kind;
typedef enum seven_life { LIFE_NEW, LIFE_ALIVE, LIFE_DEAD } seven_life;

typedef struct seven_role {
    seven_kind kind;
} seven_role;

typedef struct seven_health {
    int32_t points, most;
    seven_life life;
} seven_health;

typedef struct seven_damage {
    int32_t attack, defence;
} seven_damage;

typedef struct seven_glyph {
    char letter;
} seven_glyph;

typedef struct seven_frame {
    char cells[FRAME_HEIGHT][FRAME_WIDTH];
} seven_frame;

typedef enum seven_lack { LACKS_POS, LACKS_VEL, LACKS_STATE, LACKS_NOTHING } seven_lack;

/// An entity's values. Those of the components that it does not have mean nothing.
typedef struct seven_entity {
    seven_lack lack;
    bool fighter;
    seven_pos pos;
    seven_vel vel;
    seven_state state;
    seven_role role;
    seven_health health;
    seven_damage damage;
    seven_glyph glyph;
} seven_entity;

static inline seven_entity seven_first(size_t index) {
    uint64_t dice = index;
    seven_entity e;
    memset(&e, 0, sizeof e);
    const uint64_t lack = dice_roll(&dice) % LACK_ONE_IN, role = dice_roll(&dice) % 10;
    e.lack = lack < LACKS_NOTHING ? (seven_lack)lack : LACKS_NOTHING;
    e.fighter = index % 2;
    e.pos.x = dice_fraction(&dice) * (float)FRAME_WIDTH;
    e.pos.y = dice_fraction(&dice) * (float)FRAME_HEIGHT;
    e.vel.x = dice_fraction(&dice) - 0.5f;
    e.vel.y = dice_fraction(&dice) - 0.5f;
    for (size_t i = 0; i < 4; i++) e.state.generator[i] = (uint32_t)dice_roll(&dice) | 1;
    e.state.ticks = STEER_TICKS - 2; // So that the shortest run steers too.
    e.role.kind = role == 0 ? ROLE_BYSTANDER : role < 4 ? ROLE_HERO : ROLE_MONSTER;
    e.health.points = e.health.most = (int32_t)(4 + dice_roll(&dice) % 12);
    e.damage.attack = (int32_t)(dice_roll(&dice) % 10);
    e.damage.defence = (int32_t)(2 + dice_roll(&dice) % 6);
    return e;
}

static inline void seven_move(seven_pos *pos, const seven_vel *vel) {
    pos->x += vel->x / 64;
    pos->y += vel->y / 64;
}

/// The generator is Marsaglia's xorshift128.
static inline void seven_advance(seven_state *state) {
    uint32_t *words = state->generator;
    const uint32_t mixed = words[0] ^ words[0] << 11;
    words[0] = words[1];
    words[1] = words[2];
    words[2] = words[3];
    words[3] ^= words[3] >> 19 ^ mixed ^ mixed >> 8;
    state->last_roll = state->roll;
    state->roll = words[3];
    state->ticks++;
    state->parity ^= 1;
    state->age += 1.0 / 64;
    state->charge += 1.0 / 1024;
}

/// Picks a new velocity at random, or back towards the frame, so that the entities stay in view.
static inline void seven_steer(const seven_pos *pos, seven_vel *vel, const seven_state *state) {
    if (state->ticks % STEER_TICKS) return;
    const float x = (float)(state->roll & 15) - 7.5f, y = (float)(state->roll >> 4 & 15) - 7.5f;
    vel->x = pos->x < 0 ? 8 : pos->x >= (float)FRAME_WIDTH ? -8 : x;
    vel->y = pos->y < 0 ? 8 : pos->y >= (float)FRAME_HEIGHT ? -8 : y;
}

static inline void seven_update_health(seven_health *health) {
    if (health->life == LIFE_DEAD) {
        health->points = health->most;
        health->life = LIFE_NEW;
    } else if (health->points <= 0) {
        health->points = 0;
        health->life = LIFE_DEAD;
    } else {
        health->life = LIFE_ALIVE;
    }
}

static inline void seven_take_damage(seven_health *health, const seven_damage *damage) {
    const int32_t loss = damage->attack - damage->defence;
    if (health->points > 0 && loss > 0) health->points -= loss;
}

static inline void seven_pick_glyph(seven_glyph *glyph, const seven_role *role,
                                    const seven_health *health) {
    if (health->life == LIFE_ALIVE) {
        glyph->letter = (char)(role->kind == ROLE_HERO      ? 'H'
                               : role->kind == ROLE_MONSTER ? 'M'
                                                            : 'b');
    } else {
        glyph->letter = (char)(health->life == LIFE_DEAD ? 'x' : '+');
    }
}

static inline void seven_draw(seven_frame *frame, const seven_pos *pos, const seven_glyph *glyph) {
    const uint32_t x = (uint32_t)(int32_t)pos->x, y = (uint32_t)(int32_t)pos->y;
    if (x < FRAME_WIDTH && y < FRAME_HEIGHT) frame->cells[y][x] = glyph->letter;
}

/// Pointers to what the systems write in one entity; NULL for what it lacks.
typedef struct seven_written {
    const seven_pos *pos;
    const seven_vel *vel;
    const seven_state *state;
    const seven_health *health;
    const seven_glyph *glyph;
} seven_written;

/// A checksum adds these up, so the order of the entities does not matter.
static inline uint64_t seven_digest(seven_written e) {
    uint64_t sum = 0;
    if (e.pos) sum = digest(digest(sum, bits_of(e.pos->x)), bits_of(e.pos->y));
    if (e.vel) sum = digest(digest(sum, bits_of(e.vel->x)), bits_of(e.vel->y));
    if (e.state) sum = digest(digest(sum, e.state->roll), e.state->ticks);
    if (e.health) sum = digest(digest(sum, (uint32_t)e.health->points), (uint32_t)e.health->life);
    return e.glyph ? digest(sum, (unsigned char)e.glyph->letter) : sum;
}

/// Which glyph lies on top depends on a library's row order, so only the cells drawn in count.
static inline uint64_t seven_digest_frame(const seven_frame *frame) {
    uint64_t sum = 0;
    for (size_t y = 0; y < FRAME_HEIGHT; y++) {
        for (size_t x = 0; x < FRAME_WIDTH; x++) sum = digest(sum, frame->cells[y][x] != 0);
    }
    return sum;
}

#endif
