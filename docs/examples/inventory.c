// Gives entities inventories, which a parallel system fills and a snapshot keeps as they were.
#include <stdio.h>
#include <weft/weft.h>

typedef struct Item {
    uint32_t kind, count;
} Item;

typedef WEFT_BUFFER(Item, 4) Inventory;

static void loot(weft_ctx *ctx, const weft_view *view) {
    Inventory *inventory = WEFT_WRITE(view, Inventory, 0);
    WEFT_EACH_ROW(view, i) {
        Item *items = WEFT_EDIT_ELEMENTS(ctx, &inventory[i]);
        for (uint32_t n = 0; items && n < inventory[i].count; n++) items[n].count++;
        WEFT_PUSH(ctx, &inventory[i], (Item){.kind = inventory[i].count, .count = 1});
    }
}

static void print(const char *title, const Inventory *inventory) {
    printf("%s:", title);
    const Item *items = WEFT_ELEMENTS(inventory);
    for (uint32_t n = 0; n < inventory->count; n++) printf(" %ux%u", items[n].count, items[n].kind);
    puts("");
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    weft_component inventory = weft_component_register(
        world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Inventory),
                                      .fields = {WEFT_FIELDS(Item, WEFT_U32, kind, count)}});

    Inventory kit = {0};
    WEFT_SPLICE(world, &kit, 0, 0, ((const Item[]){{0, 3}, {1, 10}}), 2);
    weft_entity hero = WEFT_SPAWN(world, WEFT_VALUE(inventory, kit));
    WEFT_CLEAR(&kit);

    weft_sched *sched = weft_sched_create(world, NULL);
    weft_sched_add(sched, &(weft_system_desc){.name = "loot",
                                              .query = {weft_writes(inventory)},
                                              .each = loot,
                                              .parallel = true});
    weft_snapshot *before = weft_snapshot_take(world);
    for (int tick = 0; tick < 4; tick++) weft_sched_tick(sched, 1.0);
    print("before", WEFT_SNAPSHOT_GET(before, hero, Inventory, inventory));
    print("after", WEFT_GET(world, hero, Inventory, inventory));

    weft_snapshot_release(before);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return 0;
}
