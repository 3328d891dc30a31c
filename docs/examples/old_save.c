// Opens last year's save in this year's build, whose types have changed.
#include <stdio.h>
#include <weft/weft.h>

typedef struct Unit {
    int16_t hp, x, y, degrees;
} Unit;

static weft_entity save_last_year(weft_buffer *file) {
    weft_world *world = weft_world_create(NULL);
    weft_component unit = WEFT_COMPONENT_OF(world, Unit, WEFT_I16, hp, x, y, degrees);
    weft_component cheat = weft_component_register_plain(world, "Cheat", 0, 0);
    weft_entity hero =
        WEFT_SPAWN(world, WEFT_VALUE(unit, (Unit){250, 3, -4, 90}), weft_zeroed(cheat));
    weft_world_save(world, weft_buffer_sink(file));
    weft_world_destroy(world);
    return hero;
}

typedef struct Vec2 {
    float x, y;
} Vec2;

enum { IDLE, MARCHING };

typedef struct Soldier {
    int64_t health;
    Vec2 at;
    float turns;
    uint8_t state;
    char name[16];
} Soldier;

static bool upgrade_soldier(void *value, const weft_old_value *old, void *user) {
    float degrees;
    if (weft_old_get(old, "degrees", 0, WEFT_F32, &degrees))
        ((Soldier *)value)->turns = degrees / 360;
    (void)user;
    return true;
}

static weft_component register_soldier(weft_world *world) {
    const weft_component_desc soldier = {
        WEFT_LAYOUT(Soldier),
        .fields = {WEFT_FIELD(Soldier, health, WEFT_I64), WEFT_FIELD(Soldier, at, WEFT_STRUCT),
                   WEFT_FIELD(Soldier, turns, WEFT_F32), WEFT_FIELD(Soldier, state, WEFT_U8),
                   WEFT_FIELD(Soldier, name, WEFT_STRING)},
        .details = WEFT_DETAILS(
            {WEFT_TYPE_ITSELF, .formerly = {"Unit"}, .upgrade = upgrade_soldier},
            {"health", .formerly = {"hp"}},
            {"at", .members = WEFT_MEMBERS(WEFT_FIELDS(Vec2, WEFT_F32, x, y))},
            {"at.x", .formerly = {"x"}}, {"at.y", .formerly = {"y"}},
            {"state", .enumerators = WEFT_ENUMERATORS({"idle", IDLE}, {"marching", MARCHING})},
            {"name", .default_text = "recruit"})};
    return weft_component_register(world, &soldier);
}

static void print_change(const weft_load_change *change, void *user) {
    if (change->kind != WEFT_LOAD_CONVERTED) puts(change->text);
    (void)user;
}

int main(void) {
    weft_buffer file = {0};
    weft_entity hero = save_last_year(&file);

    weft_world *world = weft_world_create(NULL);
    weft_component soldier = register_soldier(world);
    weft_declare_dropped(world, "Cheat");

    weft_load_desc load = {.bytes = file.bytes, .size = file.size, .strict = true};
    weft_load_desc trial = load;
    trial.dry_run = true;
    trial.on_change = print_change;
    if (weft_world_load(world, &trial) || weft_world_load(world, &load)) return 1;

    const Soldier *loaded = WEFT_GET(world, hero, Soldier, soldier);
    printf("%s has %d health at %g, %g, and is turned by %g\n", loaded->name, (int)loaded->health,
           loaded->at.x, loaded->at.y, loaded->turns);
    weft_world_destroy(world);
    weft_buffer_free(&file);
    return 0;
}
