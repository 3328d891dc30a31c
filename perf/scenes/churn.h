// The churn scene: in each tick a share of the entities gets a command, and nothing else happens.
//
// Of every eight entities one is a leader, one its escort, and six are loners. A leader has one
// pair with its escort and one with a rival leader. Only escorts and loners die, and each is
// replaced at once, so the numbers of entities and pairs never change.
#ifndef PERF_SCENES_CHURN_H
#define PERF_SCENES_CHURN_H

#include "perf/scenes/dice.h"
#include "perf/scenes/scene.h"

enum { CHURN_GROUP = 8 }; ///< Entities for each leader.

typedef struct churn_vector {
    float x, y;
} churn_vector;

/// A leader's. It opposes `rival`, and turns to `next_rival` and back.
typedef struct churn_orders {
    weft_entity escort, rival, next_rival;
} churn_orders;

/// A resource, so that saves and logs hold it.
typedef struct churn_rules {
    uint64_t seed;
    double share;
} churn_rules;

typedef struct churn_scene {
    weft_component position, velocity; ///< No system uses them; they give the rows a real width.
    weft_component health, shield, boost, orders, escort;
    weft_tag alert;
    weft_relation commands, opposes;
    weft_resource rules, health_seen;
} churn_scene;

/// A new entity's values. `values` points into it.
typedef struct churn_recruit {
    churn_vector position, velocity;
    uint32_t health, shield;
    float boost;
    bool shielded, alert;
    size_t count;
    weft_value values[6];
} churn_recruit;

/// Half of the recruits have a boost, half a shield that is up, and half the tag, as in a world
/// that has long been running. `role` is the marker or component to add, or a null handle.
void churn_make_recruit(churn_recruit *made, const churn_scene *churn, uint64_t dice,
                        weft_component role);

bool churn_add_systems(churn_scene *churn, weft_sched *sched);

#endif
