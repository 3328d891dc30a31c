// `seven` as Weft systems: six parallel ones, and a serial one that writes a resource.
#include "perf/compare/seven.h"
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

typedef struct game {
    fixture fixture;
    weft_component pos, vel, state, role, health, damage, glyph;
    weft_resource frame;
} game;

static void move(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    seven_pos *restrict pos = WEFT_WRITE(view, seven_pos, 0);
    const seven_vel *restrict vel = WEFT_READ(view, seven_vel, 1);
    WEFT_EACH_ROW(view, i) seven_move(&pos[i], &vel[i]);
}

static void advance_state(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    seven_state *restrict state = WEFT_WRITE(view, seven_state, 0);
    WEFT_EACH_ROW(view, i) seven_advance(&state[i]);
}

static void steer(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const seven_pos *restrict pos = WEFT_READ(view, seven_pos, 0);
    seven_vel *restrict vel = WEFT_WRITE(view, seven_vel, 1);
    const seven_state *restrict state = WEFT_READ(view, seven_state, 2);
    WEFT_EACH_ROW(view, i) seven_steer(&pos[i], &vel[i], &state[i]);
}

static void update_health(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    seven_health *restrict health = WEFT_WRITE(view, seven_health, 0);
    WEFT_EACH_ROW(view, i) seven_update_health(&health[i]);
}

static void take_damage(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    seven_health *restrict health = WEFT_WRITE(view, seven_health, 0);
    const seven_damage *restrict damage = WEFT_READ(view, seven_damage, 1);
    WEFT_EACH_ROW(view, i) seven_take_damage(&health[i], &damage[i]);
}

static void pick_glyph(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    seven_glyph *restrict glyph = WEFT_WRITE(view, seven_glyph, 0);
    const seven_role *restrict role = WEFT_READ(view, seven_role, 1);
    const seven_health *restrict health = WEFT_READ(view, seven_health, 2);
    WEFT_EACH_ROW(view, i) seven_pick_glyph(&glyph[i], &role[i], &health[i]);
}

static void draw(weft_ctx *ctx, const weft_view *view) {
    const game *g = weft_ctx_user(ctx);
    seven_frame *restrict frame = WEFT_CTX_EDIT_RESOURCE(ctx, seven_frame, g->frame);
    const seven_pos *restrict pos = WEFT_READ(view, seven_pos, 0);
    const seven_glyph *restrict glyph = WEFT_READ(view, seven_glyph, 1);
    WEFT_EACH_ROW(view, i) seven_draw(frame, &pos[i], &glyph[i]);
}

static void add_systems(game *g) {
    const struct {
        weft_each_fn *each;
        weft_term query[3];
    } updates[] = {
        {move, {weft_writes(g->pos), weft_reads(g->vel)}},
        {advance_state, {weft_writes(g->state)}},
        {steer, {weft_reads(g->pos), weft_writes(g->vel), weft_reads(g->state)}},
        {update_health, {weft_writes(g->health)}},
        {take_damage, {weft_writes(g->health), weft_reads(g->damage)}},
        {pick_glyph, {weft_writes(g->glyph), weft_reads(g->role), weft_reads(g->health)}},
    };
    for (size_t i = 0; i < sizeof updates / sizeof *updates; i++) {
        weft_system_desc desc = {.each = updates[i].each, .parallel = true};
        memcpy(desc.query, updates[i].query, sizeof updates[i].query);
        fixture_add(&g->fixture, &desc);
    }
    fixture_add(&g->fixture,
                &(weft_system_desc){.query = {weft_reads(g->pos), weft_reads(g->glyph)},
                                    .access = {weft_writes_resource(g->frame)},
                                    .each = draw,
                                    .user = g});
}

static weft_entity spawn(const game *g, const seven_entity *e) {
    weft_value values[7];
    size_t count = 0;
    if (e->lack != LACKS_POS) values[count++] = WEFT_VALUE(g->pos, e->pos);
    if (e->lack != LACKS_VEL) values[count++] = WEFT_VALUE(g->vel, e->vel);
    if (e->lack != LACKS_STATE) values[count++] = WEFT_VALUE(g->state, e->state);
    if (e->fighter) {
        values[count++] = WEFT_VALUE(g->role, e->role);
        values[count++] = WEFT_VALUE(g->health, e->health);
        values[count++] = WEFT_VALUE(g->damage, e->damage);
        values[count++] = WEFT_VALUE(g->glyph, e->glyph);
    }
    return weft_spawn(g->fixture.world, values, count);
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    game *g = fixture_create(sizeof *g, setting, false);
    weft_world *world = g->fixture.world;
    g->pos = WEFT_COMPONENT(world, seven_pos);
    g->vel = WEFT_COMPONENT(world, seven_vel);
    g->state = WEFT_COMPONENT(world, seven_state);
    g->role = WEFT_COMPONENT(world, seven_role);
    g->health = WEFT_COMPONENT(world, seven_health);
    g->damage = WEFT_COMPONENT(world, seven_damage);
    g->glyph = WEFT_COMPONENT(world, seven_glyph);
    g->frame = WEFT_RESOURCE(world, seven_frame);
    for (size_t i = 0; i < setting->count; i++) {
        const seven_entity first = seven_first(i);
        g->fixture.ids[i] = spawn(g, &first);
        compare_require(g->fixture.ids[i] != 0, "spawn an entity");
    }
    add_systems(g);
    return g;
}

static uint64_t checksum(void *state) {
    const game *g = state;
    weft_world *world = g->fixture.world;
    uint64_t sum = seven_digest_frame(WEFT_EDIT_RESOURCE(world, seven_frame, g->frame));
    for (size_t i = 0; i < g->fixture.setting.count; i++) {
        const weft_entity id = g->fixture.ids[i];
        sum += seven_digest((seven_written){WEFT_GET(world, id, seven_pos, g->pos),
                                            WEFT_GET(world, id, seven_vel, g->vel),
                                            WEFT_GET(world, id, seven_state, g->state),
                                            WEFT_GET(world, id, seven_health, g->health),
                                            WEFT_GET(world, id, seven_glyph, g->glyph)});
    }
    return sum;
}

const compare_contender compare_weft_seven[] = {
    {"seven", create, fixture_tick, checksum, .destroy = fixture_destroy},
    {0},
};
