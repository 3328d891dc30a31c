// The flock scene: boids steer by their neighbours on a wrapped field, and predators bite them by
// mail. Births make up for the deaths. A tick is one step, whatever its dt.
#include "perf/scenes/dice.h"
#include "perf/scenes/scene.h"
#include <math.h>

#define AREA_EACH 25.0F // About a dozen boids are in sight, until they gather.
#define SIGHT 10.0F
#define ELBOW_ROOM 3.0F
#define BITE_RANGE 2.0F
#define BOID_SPEED 1.0F
#define PREDATOR_SPEED 1.25F
#define QUARTER_SPEED 0.25 // Along each axis.

enum { ONE_PREDATOR_IN = 100, ONE_STRAY_IN = 10, FULL_HEALTH = 10, TICKS_TO_REFILL = 16 };

typedef struct vec {
    float x, y;
} vec;

typedef struct Boid {
    int32_t health;
    uint32_t crowds; // Whether it keeps to the moving quarter.
} Boid;

typedef struct Bite {
    vec push;
    int32_t damage;
} Bite;

typedef struct flock_scene {
    weft_component position, velocity, boid, predator, key;
    weft_resource counted, census; // Of the boids: here in the last tick, and its total.
    weft_space boids, predators;
    weft_mailbox bites;
    float side;
    uint64_t wanted_boids;
} flock_scene;

static vec plus(vec a, vec b, float times) {
    return (vec){a.x + b.x * times, a.y + b.y * times};
}

static float square(vec v) {
    return v.x * v.x + v.y * v.y;
}

static vec at_speed(vec v, float speed) {
    const float length = sqrtf(square(v));
    return length > 1e-6F ? plus((vec){0}, v, speed / length) : (vec){speed, 0};
}

static vec offset_to(const weft_points *points, uint32_t j, vec from) {
    return (vec){((const float *)points->axes[0])[j] - from.x,
                 ((const float *)points->axes[1])[j] - from.y};
}

static float wrapped(float at, float side) {
    return at < 0 ? at + side : at >= side ? at - side : at;
}

/// The way into a stretch of half the axis that begins at `start`: -1, 1, or 0 inside it.
static float way_into(float at, float start, float side) {
    const float along = wrapped(at - start, side) / side;
    return along < 0.5F ? 0.0F : along < 0.75F ? -1.0F : 1.0F;
}

/// Towards the neighbours' middle and heading, and away from those that are too close.
static vec flocking(const weft_points *boids, const vec *headings, weft_found found, vec at) {
    vec middle = {0}, heading = {0}, apart = {0};
    for (size_t n = 0; n < found.count; n++) {
        const vec offset = offset_to(boids, found.points[n], at);
        const float closeness = ELBOW_ROOM * ELBOW_ROOM - square(offset);
        middle = plus(middle, offset, 1);
        heading = plus(heading, headings[found.points[n]], 1);
        apart = plus(apart, offset, closeness > 0 ? -closeness : 0);
    }
    const float share = 1 / (float)(found.count + 1);
    return plus(plus(plus((vec){0}, apart, 0.02F), middle, 0.01F * share), heading, 0.1F * share);
}

static vec fleeing(const weft_points *predators, vec at) {
    vec away = {0};
    WEFT_EACH_CANDIDATE(predators, &at, SIGHT / 2, j) {
        const vec offset = offset_to(predators, j, at);
        if (square(offset) < SIGHT * SIGHT / 4) away = plus(away, offset, -0.02F);
    }
    return away;
}

static void steer(weft_ctx *ctx, const weft_view *view) {
    const flock_scene *const flock = weft_ctx_user(ctx);
    const weft_points *const boids = weft_ctx_points(ctx, flock->boids);
    const weft_points *const predators = weft_ctx_points(ctx, flock->predators);
    const vec *const headings = WEFT_CARRIED(boids, vec, 0);
    const vec *const position = WEFT_READ(view, vec, 0);
    vec *const velocity = WEFT_WRITE(view, vec, 1);
    const Boid *const boid = WEFT_READ(view, Boid, 2);
    const float corner = (float)fmod((double)weft_ctx_tick(ctx) * QUARTER_SPEED, flock->side);
    WEFT_EACH_ROW(view, i) {
        const vec at = position[i];
        const weft_found found =
            weft_ctx_within_except(ctx, flock->boids, &at, SIGHT, weft_view_entity(view, i));
        vec turned = plus(velocity[i], flocking(boids, headings, found, at), 1);
        turned = plus(turned, fleeing(predators, at), 1);
        if (boid[i].crowds) {
            const vec in = {way_into(at.x, corner, flock->side),
                            way_into(at.y, corner, flock->side)};
            turned = plus(turned, in, 0.5F);
        }
        velocity[i] = at_speed(turned, BOID_SPEED);
    }
}

static void hunt(weft_ctx *ctx, const weft_view *view) {
    const flock_scene *const flock = weft_ctx_user(ctx);
    const weft_points *const boids = weft_ctx_points(ctx, flock->boids);
    const vec *const position = WEFT_READ(view, vec, 0);
    vec *const velocity = WEFT_WRITE(view, vec, 1);
    const weft_key *const key = WEFT_READ(view, weft_key, 2);
    WEFT_EACH_ROW(view, i) {
        const weft_found prey = weft_ctx_nearest(ctx, flock->boids, &position[i], SIGHT, 1);
        if (!prey.count) continue;
        const vec offset = offset_to(boids, prey.points[0], position[i]);
        velocity[i] = at_speed(plus(velocity[i], offset, 0.2F), PREDATOR_SPEED);
        if (square(offset) >= BITE_RANGE * BITE_RANGE) continue;
        const Bite bite = {velocity[i], 1 + (int32_t)(weft_ctx_random_key(ctx, key[i], 0) % 6)};
        WEFT_SEND_KEY(ctx, flock->bites, boids->keys[prey.points[0]], bite);
    }
}

static void bleed(weft_ctx *ctx, const weft_view *view) {
    vec *const velocity = WEFT_WRITE(view, vec, 0);
    Boid *const boid = WEFT_WRITE(view, Boid, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 2, i, sizeof(Bite));
        const Bite *const bites = mail.values;
        for (size_t n = 0; n < mail.count; n++) {
            boid[i].health -= bites[n].damage;
            velocity[i] = at_speed(plus(velocity[i], bites[n].push, 1), BOID_SPEED);
        }
        if (boid[i].health <= 0) weft_cmd_despawn(ctx, weft_view_entity(view, i));
    }
}

// The young get their keys at the next sync.
static void breed(weft_ctx *ctx, const weft_view *view) {
    const flock_scene *const flock = weft_ctx_user(ctx);
    *WEFT_PARTIAL(view, uint64_t) = weft_view_count(view);
    const uint64_t alive = *WEFT_CTX_RESOURCE(ctx, uint64_t, flock->census);
    if (!alive || alive >= flock->wanted_boids) return;
    const uint64_t odds = UINT64_MAX / flock->wanted_boids / TICKS_TO_REFILL;
    const vec *const position = WEFT_READ(view, vec, 0), *const velocity = WEFT_READ(view, vec, 1);
    const Boid *const boid = WEFT_READ(view, Boid, 2);
    const weft_key *const key = WEFT_READ(view, weft_key, 3);
    WEFT_EACH_ROW(view, i) {
        if (weft_ctx_random_key(ctx, key[i], 0) >= odds * (flock->wanted_boids - alive)) continue;
        const vec sideways = {-velocity[i].y, velocity[i].x};
        const Boid young = {FULL_HEALTH, boid[i].crowds};
        WEFT_CMD_SPAWN(ctx, WEFT_VALUE(flock->position, position[i]),
                       WEFT_VALUE(flock->velocity, sideways), WEFT_VALUE(flock->boid, young),
                       weft_zeroed(flock->key));
    }
}

static void add_count(void *total, const void *part, void *user) {
    (void)user;
    *(uint64_t *)total += *(const uint64_t *)part;
}

static void keep_count(weft_ctx *ctx, const void *total) {
    const flock_scene *const flock = weft_ctx_user(ctx);
    *WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, flock->counted) = *(const uint64_t *)total;
}

static void fly(weft_ctx *ctx, const weft_view *view) {
    const float side = ((const flock_scene *)weft_ctx_user(ctx))->side;
    vec *const position = WEFT_WRITE(view, vec, 0);
    const vec *const velocity = WEFT_READ(view, vec, 1);
    WEFT_EACH_ROW(view, i) {
        const vec moved = plus(position[i], velocity[i], 1);
        position[i] = (vec){wrapped(moved.x, side), wrapped(moved.y, side)};
    }
}

static weft_component register_vec(weft_world *world, const char *name) {
    const weft_component_desc desc = {
        .name = name,
        .size = sizeof(vec),
        .fields = {WEFT_FIELD(vec, x, WEFT_F32), WEFT_FIELD(vec, y, WEFT_F32)}};
    return weft_component_register(world, &desc);
}

static void register_types(flock_scene *flock, weft_world *world) {
    flock->position = register_vec(world, "Position");
    flock->velocity = register_vec(world, "Velocity");
    const weft_component_desc boid = {
        WEFT_LAYOUT(Boid),
        .fields = {WEFT_FIELD(Boid, health, WEFT_I32), WEFT_FIELD(Boid, crowds, WEFT_U32)}};
    flock->boid = weft_component_register(world, &boid);
    flock->predator = weft_component_register(world, &(weft_component_desc){.name = "Predator"});
    flock->key = weft_key_component(world);
    flock->counted = weft_resource_register_plain(world, "Counted", sizeof(uint64_t), 0);
    flock->census = weft_resource_register_plain(world, "Census", sizeof(uint64_t), 0);
    const weft_mailbox_desc bite = {
        WEFT_LAYOUT(Bite),
        .fields = {WEFT_FIELD(Bite, push, WEFT_F32), WEFT_FIELD(Bite, damage, WEFT_I32)}};
    flock->bites = weft_mailbox_register(world, &bite);

    weft_space_desc space = {.name = "predators",
                             .position = flock->position,
                             .dimensions = 2,
                             .type = WEFT_F32,
                             .high = {flock->side, flock->side},
                             .wrap = {true, true},
                             .reach = SIGHT,
                             .filter = {weft_required(flock->predator)},
                             .keyed = true};
    flock->predators = weft_space_register(world, &space);
    space.name = "boids";
    space.filter[0] = weft_required(flock->boid);
    space.carry[0] = flock->velocity;
    flock->boids = weft_space_register(world, &space);
}

static bool add(flock_scene *flock, weft_sched *sched, weft_system_desc *desc) {
    desc->user = flock;
    desc->parallel = true;
    return weft_sched_add(sched, desc).id;
}

static bool add_systems(flock_scene *flock, weft_sched *sched) {
    const weft_term position = weft_reads(flock->position), key = weft_reads(flock->key);
    const weft_term velocity = weft_reads(flock->velocity), turns = weft_writes(flock->velocity);
    const weft_term boid = weft_reads(flock->boid), searches = weft_searches(flock->boids);
    const weft_sync_desc sync = {.name = "sync",
                                 .spaces = {flock->boids, flock->predators},
                                 .mailboxes = {flock->bites},
                                 .totals = {{flock->counted, flock->census, add_count}}};
    return weft_sched_add_sync(sched, &sync).id &&
           add(flock, sched,
               &(weft_system_desc){
                   .name = "bleed",
                   .query = {turns, weft_writes(flock->boid), weft_opens(flock->bites)},
                   .each = bleed}) &&
           add(flock, sched,
               &(weft_system_desc){.name = "steer",
                                   .query = {position, turns, boid},
                                   .access = {searches, weft_searches(flock->predators)},
                                   .each = steer}) &&
           add(flock, sched,
               &(weft_system_desc){.name = "hunt",
                                   .query = {position, turns, key, weft_required(flock->predator)},
                                   .access = {searches, weft_sends(flock->bites)},
                                   .each = hunt}) &&
           add(flock, sched,
               &(weft_system_desc){.name = "fly",
                                   .query = {weft_writes(flock->position), velocity},
                                   .each = fly}) &&
           add(flock, sched,
               &(weft_system_desc){.name = "breed",
                                   .query = {position, velocity, boid, key},
                                   .access = {weft_reads_resource(flock->census),
                                              weft_writes_resource(flock->counted)},
                                   .each = breed,
                                   .reduce = {sizeof(uint64_t), add_count, keep_count}});
}

static bool install(void *state, weft_sched *sched, const scene_options *options) {
    flock_scene *const flock = state;
    flock->side = fmaxf(ceilf(sqrtf((float)options->entities * AREA_EACH)), 4 * SIGHT);
    flock->wanted_boids = options->entities - options->entities / ONE_PREDATOR_IN;
    register_types(flock, weft_sched_world(sched));
    return scene_keep_size(weft_sched_world(sched), options) && add_systems(flock, sched);
}

static bool populate_tile(void *state, weft_world *world, const scene_options *options,
                          const weft_tile *tile) {
    const flock_scene *const flock = state;
    for (weft_key key = 1; key <= options->entities; key++) {
        uint64_t dice = dice_after(options->seed, 4 * (key - 1));
        const bool hunts = key % ONE_PREDATOR_IN == 0;
        const Boid boid = {FULL_HEALTH, options->crowd && key % ONE_STRAY_IN != 0};
        const float side = boid.crowds ? flock->side / 2 : flock->side;
        vec position, velocity;
        position.x = dice_fraction(&dice) * side;
        position.y = dice_fraction(&dice) * side;
        if (!weft_tile_has(tile, position.x, position.y, 0)) continue;
        velocity.x = dice_fraction(&dice) - 0.5F;
        velocity.y = dice_fraction(&dice) - 0.5F;
        const weft_value role =
            hunts ? weft_zeroed(flock->predator) : WEFT_VALUE(flock->boid, boid);
        if (!WEFT_SPAWN(world, WEFT_VALUE(flock->position, position),
                        WEFT_VALUE(flock->velocity, velocity), WEFT_VALUE(flock->key, key), role)) {
            return false;
        }
    }
    return true;
}

static bool populate(void *state, weft_world *world, const scene_options *options) {
    return populate_tile(state, world, options, &(weft_tile){.counts = {1, 1, 1}});
}

const scene scene_flock = {
    .name = "flock",
    .summary = "boids steer by their neighbours, and predators bite them by mail",
    .defaults = {.entities = 50000, .seed = 1},
    .state_size = sizeof(flock_scene),
    .install = install,
    .populate = populate,
    .tiling = &(const scene_tiling){.tiles = {4, 4, 1}, .populate = populate_tile},
};
