// The synthetic scene: each system writes a column of its own, and by chance reads the columns of
// earlier systems. Which ones depends on the options but not the seed, so a plan can be rebuilt.
#include "perf/scenes/dice.h"
#include "perf/scenes/scene.h"
#include <stdio.h>

typedef struct synthetic_system {
    uint32_t inputs, rounds;
} synthetic_system;

typedef struct synthetic_scene {
    weft_component columns[SCENE_MAX_SYSTEMS];
    synthetic_system systems[SCENE_MAX_SYSTEMS];
} synthetic_scene;

static void mix(weft_ctx *ctx, const weft_view *view) {
    const synthetic_system system = *(const synthetic_system *)weft_ctx_user(ctx);
    uint32_t *const own = WEFT_WRITE(view, uint32_t, 0);
    for (size_t term = 1; term <= system.inputs; term++) {
        const uint32_t *const input = WEFT_READ(view, uint32_t, term);
        WEFT_EACH_ROW(view, i) own[i] += input[i];
    }
    WEFT_EACH_ROW(view, i) {
        uint32_t value = own[i];
        for (uint32_t round = 0; round < system.rounds; round++) {
            value = (value ^ value >> 15) * 0x2C1B3C6Du + 1;
        }
        own[i] = value;
    }
}

static bool add_system(synthetic_scene *synthetic, weft_sched *sched, const scene_options *options,
                       uint32_t index) {
    char column[32], name[32];
    snprintf(column, sizeof column, "Column%u", index);
    snprintf(name, sizeof name, "mix %u", index);
    const weft_component_desc type = {.name = column,
                                      .size = sizeof(uint32_t),
                                      .fields = {{"value", WEFT_U32, 0, sizeof(uint32_t)}}};
    synthetic->columns[index] = weft_component_register(weft_sched_world(sched), &type);
    if (!synthetic->columns[index].id) return false;

    synthetic_system *const system = &synthetic->systems[index];
    system->rounds = (uint32_t)options->cost;
    weft_system_desc desc = {.name = name,
                             .query = {weft_writes(synthetic->columns[index])},
                             .each = mix,
                             .user = system,
                             .parallel = true};
    uint64_t dice = index;
    for (uint32_t earlier = index; earlier-- > 0 && system->inputs + 1 < WEFT_MAX_TERMS;) {
        if (dice_fraction(&dice) >= options->conflicts) continue;
        desc.query[++system->inputs] = weft_reads(synthetic->columns[earlier]);
    }
    return weft_sched_add(sched, &desc).id != 0;
}

static bool install(void *state, weft_sched *sched, const scene_options *options) {
    for (uint32_t i = 0; i < options->systems; i++) {
        if (!add_system(state, sched, options, i)) return false;
    }
    return true;
}

static bool populate(void *state, weft_world *world, const scene_options *options) {
    const synthetic_scene *const synthetic = state;
    uint32_t cells[SCENE_MAX_SYSTEMS];
    weft_value values[SCENE_MAX_SYSTEMS];
    for (size_t i = 0; i < options->systems; i++) {
        values[i] = WEFT_VALUE(synthetic->columns[i], cells[i]);
    }
    uint64_t dice = options->seed;
    for (uint64_t entity = 0; entity < options->entities; entity++) {
        for (size_t i = 0; i < options->systems; i++) cells[i] = (uint32_t)dice_roll(&dice);
        if (!weft_spawn(world, values, options->systems)) return false;
    }
    return true;
}

const scene scene_synthetic = {
    .name = "synthetic",
    .summary = "parallel systems of a chosen number, cost and density of conflicts",
    .defaults = {.entities = 100000, .seed = 1, .cost = 8, .systems = 16, .conflicts = 0.1},
    .state_size = sizeof(synthetic_scene),
    .install = install,
    .populate = populate,
};
