// Passes over buffers with room for four items in the row, so that nearly half lie outside it.
#include "perf/compare/buffers.h"

#include "perf/compare/weft/fixture.h"

typedef WEFT_BUFFER(inventory_item, 4) Inventory;

typedef struct inventories {
    fixture fixture;
    weft_component inventory, load;
} inventories;

static void weigh(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const Inventory *inventory = WEFT_READ(view, Inventory, 0);
    uint32_t *load = WEFT_WRITE(view, uint32_t, 1);
    WEFT_EACH_ROW(view, i)
        load[i] = inventory_weigh(WEFT_ELEMENTS(&inventory[i]), inventory[i].count);
}

static void wear(weft_ctx *ctx, const weft_view *view) {
    Inventory *inventory = WEFT_WRITE(view, Inventory, 0);
    WEFT_EACH_ROW(view, i) {
        inventory_item *items = WEFT_EDIT_ELEMENTS(ctx, &inventory[i]);
        if (items) inventory_wear(items, inventory[i].count);
    }
}

static inventories *create(const compare_setting *setting) {
    inventories *all = fixture_create(sizeof *all, setting, false);
    const fixture *f = &all->fixture;
    all->inventory =
        weft_component_register(f->world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Inventory)});
    all->load = fixture_component(f, "Load", 0, sizeof(uint32_t));
    for (size_t i = 0; i < setting->count; i++) {
        f->ids[i] = WEFT_SPAWN(f->world, weft_zeroed(all->inventory), weft_zeroed(all->load));
        Inventory *inventory = WEFT_EDIT(f->world, f->ids[i], Inventory, all->inventory);
        compare_require(inventory && WEFT_RESERVE(f->world, inventory, inventory_size(i)), "spawn");
        for (uint32_t nth = 0; inventory && nth < inventory_size(i); nth++)
            compare_require(WEFT_PUSH(f->world, inventory, inventory_first(i, nth)), "push");
    }
    return all;
}

static void *create_weighing(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    inventories *all = create(setting);
    fixture_add(&all->fixture,
                &(weft_system_desc){.query = {weft_reads(all->inventory), weft_writes(all->load)},
                                    .each = weigh,
                                    .parallel = true});
    return all;
}

static void *create_wearing(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    inventories *all = create(setting);
    fixture_add(&all->fixture, &(weft_system_desc){.query = {weft_writes(all->inventory)},
                                                   .each = wear,
                                                   .parallel = true});
    return all;
}

static uint64_t checksum(void *state) {
    const inventories *all = state;
    const fixture *f = &all->fixture;
    uint64_t sum = 0;
    for (size_t i = 0; i < f->setting.count; i++) {
        const Inventory *inventory = WEFT_GET(f->world, f->ids[i], Inventory, all->inventory);
        sum = inventory_digest(sum, *WEFT_GET(f->world, f->ids[i], uint32_t, all->load),
                               WEFT_ELEMENTS(inventory), inventory->count);
    }
    return sum;
}

const compare_contender compare_weft_buffers[] = {
    {"buffers", create_weighing, fixture_tick, checksum, .destroy = fixture_destroy},
    {"buffers-edit", create_wearing, fixture_tick, checksum, .destroy = fixture_destroy},
    {0},
};
