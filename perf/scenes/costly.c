// The costly scene: a few agents that each search for a better plan. They all fit in one chunk, so
// only `.grain` spreads them over the workers.
#include "perf/scenes/dice.h"
#include "perf/scenes/scene.h"

typedef struct Agent {
    uint64_t plan, goal;
} Agent;

typedef struct costly_scene {
    weft_component agent;
    uint64_t candidates;
} costly_scene;

// Tries plans that follow from the last one, and keeps the one that ends nearest to the goal.
static void think(weft_ctx *ctx, const weft_view *view) {
    const uint64_t candidates = ((const costly_scene *)weft_ctx_user(ctx))->candidates;
    Agent *const agent = WEFT_WRITE(view, Agent, 0);
    WEFT_EACH_ROW(view, i) {
        uint64_t dice = agent[i].plan ^ weft_ctx_random(ctx, weft_view_entity(view, i), 0);
        uint64_t least = UINT64_MAX;
        for (uint64_t tried = 0; tried < candidates; tried++) {
            const uint64_t miss = dice_roll(&dice) ^ agent[i].goal;
            if (miss < least) least = miss;
        }
        agent[i].plan = least ^ agent[i].goal;
    }
}

static bool install(void *state, weft_sched *sched, const scene_options *options) {
    costly_scene *const costly = state;
    costly->candidates = options->cost;
    const weft_component_desc agent = {
        WEFT_LAYOUT(Agent),
        .fields = {WEFT_FIELD(Agent, plan, WEFT_U64), WEFT_FIELD(Agent, goal, WEFT_U64)}};
    costly->agent = weft_component_register(weft_sched_world(sched), &agent);
    const weft_system_desc thinking = {.name = "think",
                                       .query = {weft_writes(costly->agent)},
                                       .each = think,
                                       .user = costly,
                                       .parallel = true,
                                       .grain = 1};
    return costly->agent.id && weft_sched_add(sched, &thinking).id;
}

static bool populate(void *state, weft_world *world, const scene_options *options) {
    const costly_scene *const costly = state;
    uint64_t dice = options->seed;
    for (uint64_t i = 0; i < options->entities; i++) {
        const Agent agent = {.goal = dice_roll(&dice)};
        if (!WEFT_SPAWN(world, WEFT_VALUE(costly->agent, agent))) return false;
    }
    return true;
}

const scene scene_costly = {
    .name = "costly",
    .summary = "200 entities that each think hard, one to a view",
    .defaults = {.entities = 200, .seed = 1, .cost = 20000},
    .state_size = sizeof(costly_scene),
    .install = install,
    .populate = populate,
};
