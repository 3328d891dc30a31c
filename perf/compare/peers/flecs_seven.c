// `seven` in flecs: systems in its pipeline, six of them on its worker threads, and the frame as a
// singleton.
#include "perf/compare/libraries.h"
#include "perf/compare/seven.h"

// The guard lets tools read this file where flecs is not installed.
#ifdef COMPARE_HAVE_FLECS
#include <flecs.h>
#include <stdlib.h>

typedef struct game {
    compare_setting setting;
    ecs_world_t *world;
    ecs_entity_t pos, vel, state, role, health, damage, glyph, frame;
    ecs_entity_t ids[];
} game;

#define EACH(it, i) for (int32_t i = 0, count = (it)->count; i < count; i++)

static void move(ecs_iter_t *it) {
    seven_pos *restrict pos = ecs_field(it, seven_pos, 0);
    const seven_vel *restrict vel = ecs_field(it, seven_vel, 1);
    EACH(it, i) seven_move(&pos[i], &vel[i]);
}

static void advance_state(ecs_iter_t *it) {
    seven_state *state = ecs_field(it, seven_state, 0);
    EACH(it, i) seven_advance(&state[i]);
}

static void steer(ecs_iter_t *it) {
    const seven_pos *restrict pos = ecs_field(it, seven_pos, 0);
    seven_vel *restrict vel = ecs_field(it, seven_vel, 1);
    const seven_state *restrict state = ecs_field(it, seven_state, 2);
    EACH(it, i) seven_steer(&pos[i], &vel[i], &state[i]);
}

static void update_health(ecs_iter_t *it) {
    seven_health *health = ecs_field(it, seven_health, 0);
    EACH(it, i) seven_update_health(&health[i]);
}

static void take_damage(ecs_iter_t *it) {
    seven_health *restrict health = ecs_field(it, seven_health, 0);
    const seven_damage *restrict damage = ecs_field(it, seven_damage, 1);
    EACH(it, i) seven_take_damage(&health[i], &damage[i]);
}

static void pick_glyph(ecs_iter_t *it) {
    seven_glyph *restrict glyph = ecs_field(it, seven_glyph, 0);
    const seven_role *restrict role = ecs_field(it, seven_role, 1);
    const seven_health *restrict health = ecs_field(it, seven_health, 2);
    EACH(it, i) seven_pick_glyph(&glyph[i], &role[i], &health[i]);
}

static void draw(ecs_iter_t *it) {
    const seven_pos *restrict pos = ecs_field(it, seven_pos, 0);
    const seven_glyph *restrict glyph = ecs_field(it, seven_glyph, 1);
    seven_frame *restrict frame = ecs_field(it, seven_frame, 2);
    EACH(it, i) seven_draw(frame, &pos[i], &glyph[i]);
}

static ecs_term_t reads(ecs_entity_t id) {
    return (ecs_term_t){.id = id, .src.id = EcsSelf, .inout = EcsIn};
}

static ecs_term_t writes(ecs_entity_t id) {
    return (ecs_term_t){.id = id, .src.id = EcsSelf, .inout = EcsInOut};
}

static void add_systems(const game *g) {
    const ecs_term_t frame = {.id = g->frame, .src.id = g->frame, .inout = EcsInOut};
    const struct {
        ecs_iter_action_t callback;
        ecs_term_t terms[3];
    } systems[] = {
        {move, {writes(g->pos), reads(g->vel)}},
        {advance_state, {writes(g->state)}},
        {steer, {reads(g->pos), writes(g->vel), reads(g->state)}},
        {update_health, {writes(g->health)}},
        {take_damage, {writes(g->health), reads(g->damage)}},
        {pick_glyph, {writes(g->glyph), reads(g->role), reads(g->health)}},
        {draw, {reads(g->pos), reads(g->glyph), frame}},
    };
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        ecs_system_desc_t desc = {.phase = EcsOnUpdate,
                                  .callback = systems[i].callback,
                                  .multi_threaded =
                                      g->setting.workers > 1 && systems[i].callback != draw};
        memcpy(desc.query.terms, systems[i].terms, sizeof systems[i].terms);
        compare_require(ecs_system_init(g->world, &desc) != 0, "add a system to flecs");
    }
}

#define SET(part) ecs_set_id(g->world, id, g->part, sizeof e->part, &e->part)

static ecs_entity_t spawn(const game *g, const seven_entity *e) {
    const ecs_entity_t id = ecs_new(g->world);
    if (e->lack != LACKS_POS) SET(pos);
    if (e->lack != LACKS_VEL) SET(vel);
    if (e->lack != LACKS_STATE) SET(state);
    if (!e->fighter) return id;
    SET(role);
    SET(health);
    SET(damage);
    SET(glyph);
    return id;
}

#define COMPONENT(Type)                                                                            \
    ecs_component_init(g->world, &(ecs_component_desc_t){                                          \
                                     .entity = ecs_new_low_id(g->world),                           \
                                     .type = {.size = sizeof(Type), .alignment = _Alignof(Type)}})

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    game *g = compare_allocate(1, sizeof *g + setting->count * sizeof *g->ids);
    g->setting = *setting;
    g->world = ecs_mini();
    ECS_IMPORT(g->world, FlecsPipeline);
    if (setting->workers > 1) ecs_set_threads(g->world, (int32_t)setting->workers);
    g->pos = COMPONENT(seven_pos);
    g->vel = COMPONENT(seven_vel);
    g->state = COMPONENT(seven_state);
    g->role = COMPONENT(seven_role);
    g->health = COMPONENT(seven_health);
    g->damage = COMPONENT(seven_damage);
    g->glyph = COMPONENT(seven_glyph);
    g->frame = COMPONENT(seven_frame);
    static const seven_frame blank;
    ecs_set_id(g->world, g->frame, g->frame, sizeof blank, &blank);
    for (size_t i = 0; i < setting->count; i++) {
        const seven_entity first = seven_first(i);
        g->ids[i] = spawn(g, &first);
    }
    add_systems(g);
    return g;
}

static void destroy(void *state) {
    ecs_fini(((game *)state)->world);
    free(state);
}

static void progress(void *state) {
    ecs_progress(((game *)state)->world, 1.0f / 64);
}

static uint64_t checksum(void *state) {
    const game *g = state;
    uint64_t sum = seven_digest_frame(ecs_get_id(g->world, g->frame, g->frame));
    for (const ecs_entity_t *id = g->ids; id < g->ids + g->setting.count; id++) {
        sum += seven_digest((seven_written){
            ecs_get_id(g->world, *id, g->pos), ecs_get_id(g->world, *id, g->vel),
            ecs_get_id(g->world, *id, g->state), ecs_get_id(g->world, *id, g->health),
            ecs_get_id(g->world, *id, g->glyph)});
    }
    return sum;
}

const compare_contender compare_flecs_seven[] = {
    {"seven", create, progress, checksum, .destroy = destroy},
    {0},
};
#endif
