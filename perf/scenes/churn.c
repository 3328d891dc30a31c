// The churn scene's types and its first population.
#include "perf/scenes/churn.h"

#include <stdio.h>
#include <stdlib.h>

void churn_make_recruit(churn_recruit *made, const churn_scene *churn, uint64_t dice,
                        weft_component role) {
    const uint64_t bits = dice_roll(&dice);
    made->position = (churn_vector){(float)(bits & 0xfff), (float)(bits >> 12 & 0xfff)};
    made->velocity = (churn_vector){(float)(bits >> 24 & 15) - 8, (float)(bits >> 28 & 15) - 8};
    made->health = made->shield = 100;
    made->boost = 1;
    made->shielded = bits >> 32 & 1;
    made->alert = bits >> 33 & 1;
    made->count = 0;
    made->values[made->count++] = WEFT_VALUE(churn->position, made->position);
    made->values[made->count++] = WEFT_VALUE(churn->velocity, made->velocity);
    made->values[made->count++] = WEFT_VALUE(churn->health, made->health);
    made->values[made->count++] = WEFT_VALUE(churn->shield, made->shield);
    if (bits >> 34 & 1) made->values[made->count++] = WEFT_VALUE(churn->boost, made->boost);
    if (role.id) made->values[made->count++] = weft_zeroed(role);
}

static weft_component add_vector(weft_world *world, const char *name) {
    return weft_component_register(
        world, &(weft_component_desc){.name = name,
                                      .size = sizeof(churn_vector),
                                      .fields = {WEFT_FIELD(churn_vector, x, WEFT_F32),
                                                 WEFT_FIELD(churn_vector, y, WEFT_F32)}});
}

static weft_component add_number(weft_world *world, const char *name, weft_type type) {
    return weft_component_register(
        world, &(weft_component_desc){.name = name, .size = 4, .fields = {{"value", type, 0, 4}}});
}

static bool install(void *state, weft_sched *sched, const scene_options *options) {
    (void)options;
    churn_scene *const churn = state;
    weft_world *const world = weft_sched_world(sched);
    churn->position = add_vector(world, "Position");
    churn->velocity = add_vector(world, "Velocity");
    churn->health = add_number(world, "Health", WEFT_U32);
    churn->shield = add_number(world, "Shield", WEFT_U32);
    churn->boost = add_number(world, "Boost", WEFT_F32);
    churn->orders = weft_component_register(
        world,
        &(weft_component_desc){.name = "Orders",
                               .size = sizeof(churn_orders),
                               .fields = {WEFT_FIELD(churn_orders, escort, WEFT_ENTITY),
                                          WEFT_FIELD(churn_orders, rival, WEFT_ENTITY),
                                          WEFT_FIELD(churn_orders, next_rival, WEFT_ENTITY)}});
    churn->escort = weft_component_register_plain(world, "Escort", 0, 0);
    churn->alert = weft_tag_named(world, "alert");
    churn->commands = weft_relation_register(world, &(weft_relation_desc){.name = "commands"});
    churn->opposes = weft_relation_register(world, &(weft_relation_desc){.name = "opposes"});
    churn->rules = weft_resource_register(
        world, &(weft_resource_desc){.name = "Rules",
                                     .size = sizeof(churn_rules),
                                     .fields = {WEFT_FIELD(churn_rules, seed, WEFT_U64),
                                                WEFT_FIELD(churn_rules, share, WEFT_F64)}});
    churn->health_seen = weft_resource_register(
        world, &(weft_resource_desc){
                   .name = "HealthSeen", .size = 8, .fields = {{"sum", WEFT_U64, 0, 8}}});
    // The systems' terms refuse the other handles if they are null.
    return churn->commands.id && churn->opposes.id && churn_add_systems(churn, sched);
}

static weft_entity spawn(const churn_scene *churn, weft_world *world, uint64_t *dice,
                         weft_component role) {
    churn_recruit recruit;
    churn_make_recruit(&recruit, churn, dice_roll(dice), role);
    const weft_entity entity = weft_spawn(world, recruit.values, recruit.count);
    const bool ok = entity &&
                    (recruit.shielded || weft_disable(world, entity, churn->shield) == WEFT_OK) &&
                    (!recruit.alert || weft_tag_add(world, entity, churn->alert) == WEFT_OK);
    return ok ? entity : 0;
}

/// Returns the leader, or 0.
static weft_entity spawn_led(const churn_scene *churn, weft_world *world, uint64_t *dice) {
    const weft_entity leader = spawn(churn, world, dice, churn->orders);
    const weft_entity escort = leader ? spawn(churn, world, dice, churn->escort) : 0;
    if (!escort || weft_relate(world, churn->commands, leader, escort, NULL, 0) != WEFT_OK)
        return 0;
    WEFT_EDIT(world, leader, churn_orders, churn->orders)->escort = escort;
    return leader;
}

static bool fill(const churn_scene *churn, weft_world *world, const scene_options *options,
                 weft_entity *leaders) {
    const uint64_t groups = options->entities / CHURN_GROUP;
    uint64_t dice = options->seed;
    for (uint64_t group = 0; weft_world_count(world) < options->entities;) {
        const bool leads = group < groups && weft_world_count(world) % CHURN_GROUP == 0;
        const weft_entity made = leads ? spawn_led(churn, world, &dice)
                                       : spawn(churn, world, &dice, (weft_component){0});
        if (!made) return false;
        if (leads) leaders[group++] = made;
    }
    for (uint64_t i = 0; i < groups; i++) {
        churn_orders *const orders = WEFT_EDIT(world, leaders[i], churn_orders, churn->orders);
        orders->rival = leaders[dice_roll(&dice) % groups];
        orders->next_rival = leaders[dice_roll(&dice) % groups];
        if (weft_relate(world, churn->opposes, leaders[i], orders->rival, NULL, 0) != WEFT_OK) {
            return false;
        }
    }
    return true;
}

static bool populate(void *state, weft_world *world, const scene_options *options) {
    const churn_scene *const churn = state;
    *WEFT_EDIT_RESOURCE(world, churn_rules, churn->rules) =
        (churn_rules){options->seed, options->share};
    weft_entity *const leaders = calloc(options->entities / CHURN_GROUP + 1, sizeof *leaders);
    if (!leaders) fputs("churn: out of memory for the list of leaders\n", stderr);
    const bool ok = leaders && fill(churn, world, options, leaders);
    free(leaders);
    return ok;
}

const scene scene_churn = {
    .name = "churn",
    .summary = "light systems that give a share of the entities a command in each tick",
    .defaults = {.entities = 1000000, .seed = 1, .share = 0.1},
    .state_size = sizeof(churn_scene),
    .install = install,
    .populate = populate,
};
