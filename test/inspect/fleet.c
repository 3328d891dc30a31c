#include "test/inspect/fleet.h"

typedef struct Position {
    float x, y;
} Position;

typedef struct Stats {
    uint64_t serial;
    weft_entity leader;
    int32_t hp, age, mode;
    char label[64];
} Stats;

typedef struct Item {
    uint32_t kind, count;
} Item;

typedef WEFT_BUFFER(Item, 2) Cargo;

static void circle(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Position *const at = WEFT_WRITE(view, Position, 0);
    WEFT_EACH_ROW(view, row) {
        at[row].x -= at[row].y / 128;
        at[row].y += at[row].x / 128;
    }
}

static void age(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Stats *const stats = WEFT_WRITE(view, Stats, 0);
    WEFT_EACH_ROW(view, row) stats[row].age++;
}

static void idle(weft_ctx *ctx) {
    (void)ctx;
}

static void register_types(fleet *made) {
    made->position = WEFT_COMPONENT_OF(made->world, Position, WEFT_F32, x, y);
    made->stats = weft_component_register(
        made->world,
        &(weft_component_desc){
            WEFT_LAYOUT(Stats),
            .fields = {WEFT_FIELD(Stats, serial, WEFT_U64), WEFT_FIELD(Stats, leader, WEFT_ENTITY),
                       WEFT_FIELDS(Stats, WEFT_I32, hp, age, mode),
                       WEFT_FIELD(Stats, label, WEFT_STRING)},
            .details = WEFT_DETAILS(
                {"mode", .enumerators = WEFT_ENUMERATORS({"idle", 0}, {"alert", 1})})});
    made->cargo = weft_component_register(
        made->world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Cargo),
                                            .fields = {WEFT_FIELDS(Item, WEFT_U32, kind, count)}});
    WEFT_RESOURCE_OF(made->world, Item, WEFT_U32, kind, count);
    const weft_queue_desc orders = {"Order", sizeof(Item),
                                    .fields = {WEFT_FIELDS(Item, WEFT_U32, kind, count)}};
    weft_queue_register(made->world, &orders);
    weft_space_register(made->world,
                        &(weft_space_desc){"sea", made->position, 2, WEFT_F32, .low = {-200, -200},
                                           .high = {200, 200}, .reach = 10});
}

static void spawn_named(fleet *made) {
    weft_world *const world = made->world;
    Cargo cargo = {0};
    for (uint32_t i = 0; i < 3; i++) (void)WEFT_PUSH(world, &cargo, (Item){i, 10 * i + 5});
    made->flagship = WEFT_SPAWN(world, WEFT_VALUE(made->position, (Position){100, 0}),
                                WEFT_VALUE(made->cargo, cargo));
    WEFT_CLEAR(&cargo);
    const Stats stats = {UINT64_MAX - 1, made->flagship, 100, .label = MARKUP};
    made->beacon = WEFT_SPAWN(world, WEFT_VALUE(made->position, (Position){0, 0}),
                              WEFT_VALUE(made->stats, stats));
    const weft_component marker =
        weft_component_register(world, &(weft_component_desc){.name = MARKUP});
    made->marked = WEFT_SPAWN(world, weft_value_of(marker, NULL, 0));
    weft_set_name(world, made->flagship, "Flagship");
    weft_set_name(world, made->beacon, "beacon");
    weft_set_name(world, made->marked, MARKUP);
    weft_set_parent(world, made->marked, made->flagship);
    weft_tag_add(world, made->marked, weft_tag_named(world, MARKUP));
    weft_tag_add(world, made->marked, weft_tag_named(world, "not UTF-8 \xff"));
    weft_relate(world, weft_relation_register(world, &(weft_relation_desc){.name = "Guards"}),
                made->flagship, made->beacon, NULL, 0);
}

fleet fleet_create(size_t ships, const weft_world_desc *world, const weft_sched_desc *sched) {
    fleet made = {.world = weft_world_create(world)};
    register_types(&made);
    spawn_named(&made);
    const weft_tag hostile = weft_tag_named(made.world, "hostile");
    for (size_t i = 0; i < ships; i++) {
        const Position at = {50 + (float)(i % 50), (float)(i * 7 % 101) - 50};
        const Stats stats = {.serial = i, .hp = (int32_t)(i % 100)};
        const weft_entity ship =
            WEFT_SPAWN(made.world, WEFT_VALUE(made.position, at), WEFT_VALUE(made.stats, stats));
        if (i % 4 == 0) weft_tag_add(made.world, ship, hostile);
    }
    made.sched = weft_sched_create(made.world, sched);
    weft_sched_add(made.sched, &(weft_system_desc){.name = "circle",
                                                   .query = {weft_writes(made.position)},
                                                   .each = circle,
                                                   .parallel = true});
    weft_sched_add(made.sched, &(weft_system_desc){
                                   .name = "age",
                                   .query = {weft_writes(made.stats), weft_reads(made.position)},
                                   .each = age,
                                   .parallel = true});
    weft_sched_add(
        made.sched,
        &(weft_system_desc){.name = MARKUP, .access = {weft_reads(made.stats)}, .run = idle});
    return made;
}

void fleet_destroy(fleet *made) {
    weft_sched_destroy(made->sched);
    weft_world_destroy(made->world);
}
