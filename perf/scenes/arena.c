// The arena's plan, and its bookkeeping. The exclusive systems cost nothing per entity.
#include "perf/scenes/arena_grid.h"
#include "perf/scenes/scene.h"

static void launch_comet(weft_ctx *ctx, const arena_scene *arena, const Match *match) {
    spawner maker = {.field = field_length(match), .dice = weft_ctx_random(ctx, 0, 0)};
    const arena_vec position = arena_random_place(&maker);
    const arena_vec velocity = vec_scale(random_direction(&maker.dice), SHOT_SPEED);
    WEFT_SPAWN(weft_ctx_world(ctx), WEFT_VALUE(arena->position, position),
               WEFT_VALUE(arena->velocity, velocity), WEFT_VALUE(arena->comet, (Comet){2}));
}

static void referee(weft_ctx *ctx) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    const Score *const score = WEFT_CTX_RESOURCE(ctx, Score, arena->score);
    const Census *const census = WEFT_CTX_RESOURCE(ctx, Census, arena->census);
    Match *const match = WEFT_CTX_EDIT_RESOURCE(ctx, Match, arena->match);
    match->leader = score->points[BLUE] > score->points[RED] ? BLUE : RED;
    match->underdog = census->ships[BLUE] < census->ships[RED] ? BLUE : RED;
    // The comet's archetype is new to the plan, so the rest of this tick takes the serial fallback.
    if (weft_ctx_tick(ctx) == ARENA_COMET_TICK) launch_comet(ctx, arena, match);
}

bool arena_add_systems(arena_scene *arena, weft_sched *sched) {
    weft_system_desc input = {
        .name = "take input",
        .stage = WEFT_STAGE_FIRST,
        .access = {weft_consumes(arena->input)},
        .run = arena_take_input,
        .exclusive = true,
    };
    weft_system_desc bookkeeping = {
        .name = "referee", .stage = WEFT_STAGE_FIRST, .run = referee, .exclusive = true};
    return arena_add(arena, sched, &input) && arena_add(arena, sched, &bookkeeping) &&
           arena_add_grid(arena, sched) && arena_add_flight(arena, sched) &&
           arena_add_combat(arena, sched) && arena_add_movement(arena, sched) &&
           arena_add_damage(arena, sched);
}

static bool install(void *state, weft_sched *sched, const scene_options *options) {
    (void)options;
    return arena_register(state, weft_sched_world(sched)) && arena_add_systems(state, sched);
}

static bool populate(void *state, weft_world *world, const scene_options *options) {
    (void)world;
    return arena_populate(state, options->entities, options->seed);
}

const scene scene_arena = {
    .name = "arena",
    .summary = "a game server's tick: ships, turrets, shots and pickups",
    .defaults = {.entities = 200000, .seed = 1},
    .state_size = sizeof(arena_scene),
    .install = install,
    .populate = populate,
};
