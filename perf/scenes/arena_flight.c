// How ships choose a target and a course, and how everything moves. Each system writes only its own
// rows, so they can form chains.
#include "perf/scenes/arena_grid.h"

#define CROWDING_RANGE 12.0f
#define TURN_RATE 1.5f // The share of the difference from the helm's velocity made up in a second.

// Aims at where the nearest enemy will be when a shot gets there.
static void target(weft_ctx *ctx, const weft_view *view) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const Grid *const grid = WEFT_CTX_RESOURCE(ctx, Grid, arena->grid);
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    Target *const targets = WEFT_WRITE(view, Target, 1);
    const uint32_t faction = weft_view_has(view, 2, weft_view_row(view, 0)) ? RED : BLUE;
    WEFT_EACH_ROW(view, i) {
        const blip *const enemy = grid_nearest(grid, position[i], SENSOR_RANGE, faction);
        targets[i].aim = (arena_vec){0, 0};
        if (!enemy) continue;
        const arena_vec offset = vec_sub(enemy->position, position[i]);
        const float flight_time = sqrtf(vec_square(offset)) * (1 / SHOT_SPEED);
        targets[i].aim = vec_unit(vec_add(offset, vec_scale(enemy->velocity, flight_time)));
    }
}

// A push away from where each near ship is about to be, the harder the nearer. It keeps the fleets
// spread out, and with them the cost of a tick.
static arena_vec crowding(const Grid *grid, arena_vec at, arena_vec velocity) {
    const grid_area area = grid_around(grid, at, CROWDING_RANGE);
    arena_vec push = {0, 0};
    for (uint32_t row = area.top; row <= area.bottom; row++) {
        const blip_run run = grid_run(grid, area, row);
        for (const blip *other = run.begin; other < run.end; other++) {
            const arena_vec apart = vec_sub(at, other->position);
            if (vec_square(apart) > CROWDING_RANGE * CROWDING_RANGE) continue;
            const arena_vec soon =
                vec_add(apart, vec_scale(vec_sub(velocity, other->velocity), 0.25f));
            push = vec_add(push, vec_scale(soon, 6 / (vec_square(soon) + 1)));
        }
    }
    return push;
}

// Keeps going, keeps clear of others, and edges towards the enemy, or away when retreating.
static void navigate(weft_ctx *ctx, const weft_view *view, float courage) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const Grid *const grid = WEFT_CTX_RESOURCE(ctx, Grid, arena->grid);
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    const arena_vec *const velocity = WEFT_READ(view, arena_vec, 1);
    const Target *const targets = WEFT_READ(view, Target, 2);
    arena_vec *const helm = WEFT_WRITE(view, arena_vec, 3);
    WEFT_EACH_ROW(view, i) {
        const arena_vec wish =
            vec_add(vec_scale(velocity[i], 2 / SHIP_SPEED), vec_scale(targets[i].aim, courage));
        helm[i] = vec_unit(vec_add(wish, crowding(grid, position[i], velocity[i])));
    }
}

static void hunt(weft_ctx *ctx, const weft_view *view) {
    navigate(ctx, view, 0.25f);
}
static void retreat(weft_ctx *ctx, const weft_view *view) {
    navigate(ctx, view, -0.5f);
}

static void steer(weft_ctx *ctx, const weft_view *view) {
    const float turn = TURN_RATE * (float)weft_ctx_dt(ctx), share = turn < 1 ? turn : 1;
    const arena_vec *const helm = WEFT_READ(view, arena_vec, 0);
    arena_vec *const velocity = WEFT_WRITE(view, arena_vec, 1);
    WEFT_EACH_ROW(view, i) {
        const arena_vec change = vec_sub(vec_scale(helm[i], SHIP_SPEED), velocity[i]);
        velocity[i] = vec_add(velocity[i], vec_scale(change, share));
    }
}

static float wrap(float coordinate, float field) {
    return coordinate + (coordinate < 0 ? field : 0) - (coordinate >= field ? field : 0);
}

static void move(weft_ctx *ctx, const weft_view *view) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const float field = field_length(WEFT_CTX_RESOURCE(ctx, Match, arena->match));
    const float dt = (float)weft_ctx_dt(ctx);
    arena_vec *const position = WEFT_WRITE(view, arena_vec, 0);
    const arena_vec *const velocity = WEFT_READ(view, arena_vec, 1);
    WEFT_EACH_ROW(view, i) {
        const arena_vec moved = vec_add(position[i], vec_scale(velocity[i], dt));
        position[i] = (arena_vec){wrap(moved.x, field), wrap(moved.y, field)};
    }
}

static void count_ship(weft_ctx *ctx, uint32_t faction, int change) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    Census *const census = WEFT_EDIT_RESOURCE(weft_ctx_world(ctx), Census, arena->census);
    if (census) census->ships[faction] += (uint32_t)change;
}

static void red_enters(weft_ctx *ctx, weft_entity ship) {
    (void)ship;
    count_ship(ctx, RED, 1);
}
static void red_exits(weft_ctx *ctx, weft_entity ship) {
    (void)ship;
    count_ship(ctx, RED, -1);
}
static void blue_enters(weft_ctx *ctx, weft_entity ship) {
    (void)ship;
    count_ship(ctx, BLUE, 1);
}
static void blue_exits(weft_ctx *ctx, weft_entity ship) {
    (void)ship;
    count_ship(ctx, BLUE, -1);
}

static bool add_navigator(arena_scene *arena, weft_sched *sched, const char *name, weft_term mood,
                          weft_each_fn *each) {
    weft_system_desc navigator = {
        .name = name,
        .after = {GRID_SYSTEM},
        .query = {weft_reads(arena->position), weft_reads(arena->velocity),
                  weft_reads(arena->target), weft_writes(arena->helm),
                  weft_not_tagged(arena->piloted), mood},
        .access = {weft_reads_resource(arena->grid)},
        .each = each,
        .parallel = true,
    };
    return arena_add(arena, sched, &navigator);
}

bool arena_add_flight(arena_scene *arena, weft_sched *sched) {
    weft_system_desc targeting = {
        .name = "target",
        .after = {GRID_SYSTEM},
        .query = {weft_reads(arena->position), weft_writes(arena->target),
                  weft_any_of(arena->faction[RED]), weft_any_of(arena->faction[BLUE])},
        .access = {weft_reads_resource(arena->grid)},
        .each = target,
        .parallel = true,
    };
    weft_system_desc steering = {
        .name = "steer",
        .query = {weft_reads(arena->helm), weft_writes(arena->velocity)},
        .each = steer,
        .parallel = true,
    };
    return arena_add(arena, sched, &targeting) &&
           add_navigator(arena, sched, "hunt", weft_not_tagged(arena->retreating), hunt) &&
           add_navigator(arena, sched, "retreat", weft_tagged(arena->retreating), retreat) &&
           arena_add(arena, sched, &steering);
}

static bool add_mover(arena_scene *arena, weft_sched *sched, const char *name, weft_term first,
                      weft_term second, weft_hook_fn *on_enter, weft_hook_fn *on_exit) {
    weft_system_desc mover = {
        .name = name,
        .query = {weft_writes(arena->position), weft_reads(arena->velocity), first, second},
        .access = {weft_reads_resource(arena->match)},
        .each = move,
        .parallel = true,
        .on_enter = on_enter,
        .on_exit = on_exit,
    };
    return arena_add(arena, sched, &mover);
}

bool arena_add_movement(arena_scene *arena, weft_sched *sched) {
    const weft_component red = arena->faction[RED], blue = arena->faction[BLUE];
    return add_mover(arena, sched, "move red", weft_required(red), weft_excluded(blue), red_enters,
                     red_exits) &&
           add_mover(arena, sched, "move blue", weft_required(blue), weft_excluded(red),
                     blue_enters, blue_exits) &&
           add_mover(arena, sched, "move projectiles", weft_any_of(arena->shot),
                     weft_any_of(arena->comet), NULL, NULL);
}
