// Loads a level from JSON, plays it, and prints what became of one ship.
// Usage: json_level [FILE], which is level.json by default.
#include <stdio.h>
#include <weft/weft.h>

typedef struct Position {
    float x, y;
} Position;

typedef struct Health {
    int32_t hp;
} Health;

typedef struct Gun {
    weft_entity target;
    int32_t damage;
} Gun;

typedef struct Item {
    uint8_t kind, count;
} Item;

typedef WEFT_BUFFER(Item, 4) Cargo;

static weft_component health, gun;

static void register_types(weft_world *world) {
    WEFT_COMPONENT_OF(world, Position, WEFT_F32, x, y);
    health = WEFT_COMPONENT_OF(world, Health, WEFT_I32, hp);
    gun = weft_component_register(
        world,
        &(weft_component_desc){WEFT_LAYOUT(Gun), .fields = {WEFT_FIELD(Gun, target, WEFT_ENTITY),
                                                            WEFT_FIELD(Gun, damage, WEFT_I32)}});
    const weft_enumerator *kinds = WEFT_ENUMERATORS({"fuel", 0}, {"gold", 1});
    weft_component_register(
        world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Cargo),
                                      .fields = {WEFT_FIELDS(Item, WEFT_U8, kind, count)},
                                      .details = WEFT_DETAILS({"kind", .enumerators = kinds})});
    weft_relation_register(world, &(weft_relation_desc){.name = "Hunts"});
}

static void fire(weft_ctx *ctx, const weft_view *view) {
    const Gun *guns = WEFT_READ(view, Gun, 0);
    WEFT_EACH_ROW(view, i) {
        Health *hit = WEFT_CTX_EDIT(ctx, guns[i].target, Health, health);
        if (hit) hit->hp -= guns[i].damage;
    }
}

static bool print(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

static void play(weft_world *world) {
    weft_sched *sched = weft_sched_create(world, NULL);
    weft_sched_add(sched, &(weft_system_desc){.name = "fire",
                                              .query = {weft_reads(gun)},
                                              .access = {weft_writes(health)},
                                              .each = fire});
    for (int tick = 0; tick < 3; tick++) weft_sched_tick(sched, 1.0 / 60);
    weft_sched_destroy(sched);

    weft_entity raider = weft_lookup(world, 0, "raider");
    weft_json_write_entity(weft_world_contents(world), raider, (weft_sink){print, stdout});
}

static void list_components(weft_contents contents) {
    weft_item item;
    for (size_t i = 0; (item = weft_item_at(contents, WEFT_KIND_COMPONENT, i)).id; i++)
        printf("%s: %zu entities\n", item.name, weft_item_count(contents, item));
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "level.json";
    weft_world *world = weft_world_create(NULL);
    register_types(world);
    weft_status status = weft_json_load_file(world, path);
    if (status == WEFT_OK) {
        play(world);
        list_components(weft_world_contents(world));
    }
    weft_world_destroy(world);
    return status == WEFT_OK ? 0 : 1;
}
