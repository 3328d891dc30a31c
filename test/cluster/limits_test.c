// A cluster with a tile for every cell, and the longest gather.
#include <stdio.h>

#include "test/support/fixture.h"
#include <weft/cluster.h>

enum { CELLS = 6, TYPES = WEFT_MAX_TERMS + 1 };

static char names[TYPES][16];

static void step_right(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    float *const at = weft_view_write(view, 0, 2 * sizeof(float));
    WEFT_EACH_ROW(view, i) at[2 * i] = at[2 * i] + 1 < CELLS ? at[2 * i] + 1 : 0;
}

static bool set_up(weft_sched *sched, void *handles, void *user) {
    (void)user;
    weft_component *const types = handles;
    weft_world *const world = weft_sched_world(sched);
    for (int i = 0; i < TYPES; i++) {
        (void)snprintf(names[i], sizeof *names, "T%d", i);
        types[i] = weft_component_register_plain(world, names[i], 2 * sizeof(float), 0);
    }
    types[TYPES] = weft_key_component(world);
    const weft_space space = weft_space_register(
        world, &(weft_space_desc){"ring", types[0], 2, WEFT_F32, .high = {CELLS, 2}, .wrap = {true},
                                  .reach = 1, .keyed = true});
    return weft_sched_add_sync(sched, &(weft_sync_desc){"sync", .spaces = {space}}).id &&
           weft_sched_add(sched, &(weft_system_desc){"step", .query = {weft_writes(types[0])},
                                                     .each = step_right})
               .id;
}

static bool spawn_one(weft_world *world, const weft_tile *tile, void *handles, void *user) {
    (void)user;
    const weft_component *const types = handles;
    const float at[2] = {(float)tile->low[0], 0};
    return WEFT_SPAWN(world, WEFT_VALUE(types[0], at), WEFT_VALUE(types[WEFT_MAX_TERMS - 1], at),
                      WEFT_VALUE(types[TYPES], (weft_key){tile->number + 1}));
}

static void trace_journey(weft_key key, const void *const *values, void *user) {
    (void)key, (void)user;
    trace("%g>%g", *(const float *)values[WEFT_MAX_TERMS - 1], *(const float *)values[0]);
}

WORLD_TEST(limits, each_cell_may_be_a_tile_and_a_gather_takes_32_components) {
    weft_cluster_desc desc = {.tiles = {CELLS + 1},
                              .handles_size = (TYPES + 1) * sizeof(weft_component),
                              .setup = set_up,
                              .populate = spawn_one,
                              .diagnostics = recorder_hooks(&fx.log)};
    CHECK_FAILS(!weft_cluster_create(&desc), WEFT_ERR_INVALID, "7 tiles|6 cells");
    desc.tiles[0] = CELLS;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    for (int tick = 0; tick < CELLS + 2; tick++) CHECK_OK(weft_cluster_tick(cluster, 1));
    const char *all[TYPES];
    for (int i = 0; i < TYPES; i++) all[i] = names[i];
    CHECK_REFUSED(weft_cluster_gather(cluster, all, TYPES, trace_journey, NULL), WEFT_ERR_INVALID,
                  "32 components");
    CHECK_OK(weft_cluster_gather(cluster, all, WEFT_MAX_TERMS, trace_journey, NULL));
    CHECK_TRACE("0>2 1>3 2>4 3>5 4>0 5>1");
    weft_cluster_destroy(cluster);
}
