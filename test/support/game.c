// 1 is written as for the first release. 2 gains fields, an enum, a string and a buffer. 3 renames
// and drops. 4 nests and widens. 5 changes what a field means.
#include "test/support/game.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define COMPONENT(g, ...) weft_component_register((g)->world, &(weft_component_desc){__VA_ARGS__})
#define AS(text, Type) .name = (text), .size = sizeof(Type), .alignment = _Alignof(Type)
#define WAS(...)                                                                                   \
    {                                                                                              \
        WEFT_TYPE_ITSELF, .formerly = { __VA_ARGS__ }                                              \
    }

typedef struct Pos1 {
    float x, y;
} Pos1;
typedef struct Pos2 {
    float x, y, z;
} Pos2;

static bool upgrade_place(void *value, const weft_old_value *old, void *user) {
    (void)user;
    size_t size;
    const void *const bytes = weft_old_bytes(old, &size);
    Pos1 first;
    if (!bytes || size != sizeof first) return !bytes;
    memcpy(&first, bytes, sizeof first);
    ((Transform *)value)->at.x = first.x;
    ((Transform *)value)->at.y = first.y;
    return true;
}

static weft_component place_of(const game *g) {
    if (g->version == 1) return COMPONENT(g, AS("Pos", Pos1));
    if (g->version < 4) {
        return COMPONENT(g, AS("Pos", Pos2), .fields = {WEFT_FIELDS(Pos2, WEFT_F32, x, y, z)},
                         .details = WEFT_DETAILS({WEFT_TYPE_ITSELF, .extends_bytes = true},
                                                 {"z", .default_value = 1.5}));
    }
    return COMPONENT(g, WEFT_LAYOUT(Transform), .fields = {WEFT_FIELD(Transform, at, WEFT_STRUCT)},
                     .details = WEFT_DETAILS(
                         {WEFT_TYPE_ITSELF, .formerly = {"Pos"}, .upgrade = upgrade_place},
                         {"at", .members = WEFT_MEMBERS(WEFT_FIELDS(Vec3, WEFT_F64, x, y, z)),
                          .min = -4096, .max = 4096, .precision = 0.25},
                         {"at.x", .formerly = {"x"}}, {"at.y", .formerly = {"y"}},
                         {"at.z", .formerly = {"z"}, .default_value = 1.5}));
}

typedef struct Life1 {
    int16_t hp;
    uint8_t mood, alive, name[8];
    weft_entity foe;
    int32_t legacy;
} Life1;

typedef struct Life2 {
    weft_entity foe;
    int32_t hp, legacy;
    uint8_t mood;
    bool alive;
    char name[8];
} Life2;

typedef struct Life3 {
    int64_t points;
    weft_entity foe;
    int16_t mood;
    bool alive;
    char name[16];
} Life3;

static const weft_enumerator moods[] = {{"asleep", MOOD_ASLEEP},
                                        {"calm", MOOD_CALM},
                                        {"furious", MOOD_FURIOUS},
                                        {"angry", MOOD_FURIOUS},
                                        {0}};

/// The first version's moods had numbers, but no names.
static bool upgrade_mood(int16_t *mood, const weft_old_value *old) {
    static const int16_t by_number[] = {MOOD_CALM, MOOD_FURIOUS, MOOD_ASLEEP};
    uint8_t number;
    if (weft_old_enumerator(old, "mood", 0)) return true;
    if (!weft_old_get(old, "mood", 0, WEFT_U8, &number) || number > 2) return false;
    *mood = by_number[number];
    return true;
}

static bool upgrade_life(void *value, const weft_old_value *old, void *user) {
    (void)user;
    return upgrade_mood(&((Life3 *)value)->mood, old);
}

static bool upgrade_vitals(void *value, const weft_old_value *old, void *user) {
    (void)user;
    Vitals *const vitals = value;
    float points;
    if (weft_old_get(old, "points", 0, WEFT_F32, &points) ||
        weft_old_get(old, "hp", 0, WEFT_F32, &points)) {
        vitals->share = points / (float)vitals->most;
    }
    return upgrade_mood(&vitals->mood, old);
}

#define LIFE_FIELDS(Type, mood_type)                                                               \
    WEFT_FIELD(Type, mood, mood_type), WEFT_FIELD(Type, alive, WEFT_BOOL),                         \
        WEFT_FIELD(Type, name, WEFT_STRING), WEFT_FIELD(Type, foe, WEFT_ENTITY)

static weft_component life_of(const game *g) {
    switch (g->version) {
    case 1:
        return COMPONENT(g, AS("Life", Life1),
                         .fields = {WEFT_FIELD(Life1, hp, WEFT_I16),
                                    WEFT_FIELDS(Life1, WEFT_U8, mood, alive, name),
                                    WEFT_FIELD(Life1, foe, WEFT_ENTITY),
                                    WEFT_FIELD(Life1, legacy, WEFT_I32)});
    case 2:
        return COMPONENT(
            g, AS("Life", Life2),
            .fields = {LIFE_FIELDS(Life2, WEFT_U8), WEFT_FIELDS(Life2, WEFT_I32, hp, legacy)},
            .details = WEFT_DETAILS({"mood", .enumerators = WEFT_ENUMERATORS(
                                                 {"calm", 0}, {"angry", 1}, {"asleep", 2})}));
    case 3:
    case 4:
        return COMPONENT(
            g, AS("Vitals", Life3),
            .fields = {LIFE_FIELDS(Life3, WEFT_I16), WEFT_FIELD(Life3, points, WEFT_I64)},
            .details =
                WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"Life"}, .upgrade = upgrade_life},
                             {"points", .formerly = {"hp"}}, {"mood", .enumerators = moods},
                             {"name", .default_text = "nobody"}));
    default:
        return COMPONENT(
            g, WEFT_LAYOUT(Vitals),
            .fields = {LIFE_FIELDS(Vitals, WEFT_I16), WEFT_FIELD(Vitals, share, WEFT_F32),
                       WEFT_FIELD(Vitals, most, WEFT_I32)},
            .details =
                WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"Life"}, .upgrade = upgrade_vitals},
                             {"most", .default_value = 1024}, {"mood", .enumerators = moods}));
    }
}

typedef struct Item {
    uint16_t kind, amount;
} Item;
typedef WEFT_BUFFER(Item, 3) Items;

static weft_component bag_of(const game *g) {
    if (g->version == 1) return WEFT_COMPONENT_OF(g->world, Item, WEFT_U16, kind, amount);
    if (g->version < 4) {
        return COMPONENT(g, WEFT_BUFFER_LAYOUT(Items),
                         .fields = {WEFT_FIELDS(Item, WEFT_U16, kind, amount)},
                         .details = WEFT_DETAILS(WAS("Item")));
    }
    return COMPONENT(
        g, WEFT_BUFFER_LAYOUT(Bag),
        .fields = {WEFT_FIELD(Stack, maker, WEFT_ENTITY), WEFT_FIELD(Stack, count, WEFT_U32),
                   WEFT_FIELD(Stack, kind, WEFT_U16)},
        .details = WEFT_DETAILS(WAS("Items", "Item"), {"count", .formerly = {"amount"}}));
}

static void register_the_rest(game *g) {
    const bool renamed = g->version >= 3, widened = g->version == 5;
    g->rules = weft_resource_register(
        g->world,
        widened ? &(weft_resource_desc){WEFT_LAYOUT(Rules),
                                        .fields = {WEFT_FIELD(Rules, gravity, WEFT_F64),
                                                   WEFT_FIELD(Rules, speed, WEFT_I32)},
                                        .details = WEFT_DETAILS({"speed", .default_value = 7})}
                : &(weft_resource_desc){"Rules", 4, .fields = {{"gravity", WEFT_I32, 0, 4}}});
    g->hits = weft_queue_register(
        g->world, renamed ? &(weft_queue_desc){WEFT_LAYOUT(Damage),
                                               .fields = {WEFT_FIELD(Damage, amount, WEFT_I64)},
                                               .details = WEFT_DETAILS(WAS("Blow"))}
                          : &(weft_queue_desc){"Blow", 2, .fields = {{"amount", WEFT_I16, 0, 2}}});
    g->likes = weft_relation_register(
        g->world, widened ? &(weft_relation_desc){"Loves", 4, .fields = {{"how", WEFT_F32, 0, 4}},
                                                  .details = WEFT_DETAILS(WAS("Likes"))}
                          : &(weft_relation_desc){"Likes", 1, .fields = {{"how", WEFT_U8, 0, 1}}});
    g->angry = weft_tag_named(g->world, renamed ? "furious" : "angry");
    if (!renamed) {
        g->debug = weft_component_register_plain(g->world, "Debug", sizeof(int32_t), 0);
        return;
    }
    weft_tag_formerly(g->world, g->angry, "angry");
    weft_declare_dropped(g->world, "Debug");
    weft_declare_dropped(g->world, "selected");
    weft_declare_dropped(g->world, "Vitals.legacy");
}

typedef struct Tally1 {
    int32_t ticks, events, changed;
} Tally1;

static void count_changed(weft_ctx *ctx, const weft_view *view) {
    *(int64_t *)weft_ctx_user(ctx) += (int64_t)view->count;
}

static void keep_tally(weft_ctx *ctx) {
    game *const g = weft_ctx_user(ctx);
    Tally more = {1, (int64_t)weft_ctx_events(ctx, g->hits, g->version < 3 ? 2 : 8).count, 0};
    weft_ctx_pass(ctx, &(weft_pass_desc){.each = count_changed, .user = &more.changed});
    if (g->version < 4) {
        Tally1 *const own = WEFT_EDIT_LOCALS(ctx, Tally1);
        *own = (Tally1){(int32_t)(own->ticks + more.ticks), (int32_t)(own->events + more.events),
                        (int32_t)(own->changed + more.changed)};
        g->tally = (Tally){own->ticks, own->events, own->changed};
        return;
    }
    // Unsigned, since a fuzzer may have loaded any number.
    Tally *const own = WEFT_EDIT_LOCALS(ctx, Tally);
    g->tally = *own = (Tally){(int64_t)((uint64_t)own->ticks + 1),
                              (int64_t)((uint64_t)own->events + (uint64_t)more.events),
                              (int64_t)((uint64_t)own->changed + (uint64_t)more.changed)};
}

static bool upgrade_tally(void *value, const weft_old_value *old, void *user) {
    (void)user;
    size_t size;
    const void *const bytes = weft_old_bytes(old, &size);
    Tally1 first;
    if (!bytes || size != sizeof first) return !bytes;
    memcpy(&first, bytes, sizeof first);
    *(Tally *)value = (Tally){first.ticks, first.events, first.changed};
    return true;
}

static void add_system(game *g) {
    const weft_field *const narrow =
        WEFT_MEMBERS(WEFT_FIELDS(Tally1, WEFT_I32, ticks, events, changed));
    const weft_field *const wide =
        WEFT_MEMBERS(WEFT_FIELDS(Tally, WEFT_I64, ticks, events, changed));
    const weft_detail *const details[GAME_VERSIONS] = {
        NULL, WEFT_DETAILS({WEFT_TYPE_ITSELF, .extends_bytes = true}),
        WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"count"}, .extends_bytes = true}),
        WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"count"}, .upgrade = upgrade_tally}),
        WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"count"}, .upgrade = upgrade_tally})};
    g->sched = weft_sched_create(g->world, &(weft_sched_desc){.name = "game"});
    weft_sched_add(g->sched, &(weft_system_desc){.name = g->version < 3 ? "count" : "tally",
                                                 .query = {weft_reads(g->life)},
                                                 .changed = {g->life},
                                                 .access = {weft_receives(g->hits)},
                                                 .run = keep_tally,
                                                 .user = g,
                                                 .locals_size = g->version < 4 ? sizeof(Tally1)
                                                                               : sizeof(Tally),
                                                 .locals_fields = g->version == 1  ? NULL
                                                                  : g->version < 4 ? narrow
                                                                                   : wide,
                                                 .details = details[g->version - 1]});
}

void game_open(game *g, weft_world *world, int version) {
    *g = (game){.version = version, .world = world};
    g->place = place_of(g);
    g->life = life_of(g);
    g->bag = bag_of(g);
    register_the_rest(g);
    add_system(g);
}

void game_close(game *g) {
    weft_sched_destroy(g->sched);
}

static weft_entity spawn(const game *g, int i, weft_entity foe) {
    Life1 life = {(int16_t)(i - 50), (uint8_t)(i % 3), (uint8_t)(i % 2), {0}, foe, i};
    (void)snprintf((char *)life.name, sizeof life.name, "no. %u", (unsigned)i % 1000);
    const weft_entity entity = WEFT_SPAWN(g->world, WEFT_VALUE(g->life, life));
    if (i % 7) weft_set(g->world, entity, WEFT_VALUE(g->place, (Pos1){(float)i, (float)i / -4}));
    if (i % 5) weft_set(g->world, entity, WEFT_VALUE(g->bag, (Item){(uint16_t)i, 65535}));
    if (i % 3) weft_set(g->world, entity, WEFT_VALUE(g->debug, (int32_t){i}));
    if (i % 6 == 1) weft_disable(g->world, entity, g->debug);
    if (i % 10 == 1) weft_disable(g->world, entity, g->bag);
    if (i % 4 == 0) weft_tag_add(g->world, entity, g->angry);
    if (i % 9 == 0) weft_tag_add(g->world, entity, weft_tag_named(g->world, "selected"));
    if (foe) weft_relate(g->world, g->likes, entity, foe, &(uint8_t){(uint8_t)i}, 1);
    return entity;
}

void game_begin(game *g, weft_entity *entities, int count) {
    for (int i = 0; i < count; i++) entities[i] = spawn(g, i, i ? entities[i - 1] : 0);
    weft_set_active(g->world, entities[2], false);
    *WEFT_EDIT_RESOURCE(g->world, int32_t, g->rules) = -10;
    for (int tick = 0; tick <= GAME_TICKS; tick++) {
        weft_emit(g->world, g->hits, &(int16_t){-300}, sizeof(int16_t));
        (void)WEFT_EDIT(g->world, entities[tick + 3], Life1, g->life);
        if (tick < GAME_TICKS) weft_sched_tick(g->sched, 1);
    }
}

weft_buffer game_save_as(int version, int count) {
    weft_buffer bytes = {0};
    weft_entity *const entities = calloc((size_t)count, sizeof *entities);
    for (int step = 1; step <= version; step++) {
        game g;
        game_open(&g, weft_world_create(&(weft_world_desc){.chunk_size = 1024}), step);
        weft_status status = WEFT_OK;
        if (step == 1) {
            game_begin(&g, entities, count);
        } else {
            status = weft_world_load(
                g.world,
                &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size, .strict = true});
        }
        bytes.size = 0;
        if (!status) status = weft_world_save(g.world, weft_buffer_sink(&bytes));
        assert(status == WEFT_OK);
        game_close(&g);
        weft_world_destroy(g.world);
    }
    free(entities);
    return bytes;
}
