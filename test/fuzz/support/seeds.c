// Writes the snapshot, delta and transfer fuzzers' seeds into the folders under its argument.
#include <stdio.h>
#include <stdlib.h>

#include "test/snapshot/sample_world.h"
#include "test/support/game.h"

static void keep(const char *corpus, const char *name, weft_status status, weft_buffer *bytes) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", corpus, name);
    FILE *const file = status ? NULL : fopen(path, "wb");
    if (!file || fwrite(bytes->bytes, 1, bytes->size, file) != bytes->size || fclose(file)) {
        fprintf(stderr, "could not write %s\n", path);
        exit(1);
    }
    weft_buffer_free(bytes);
}

/// A version's save, delta and transfer, which the fuzzers convert to the last version's types.
static void keep_game(const char *corpus, int version) {
    weft_buffer bytes = game_save_as(version, 12);
    game g;
    game_open(&g, weft_world_create(&(weft_world_desc){.chunk_size = 1024}), version);
    const weft_status status =
        weft_world_load(g.world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size});
    weft_snapshot *const snapshot = weft_snapshot_take(g.world);
    char name[32];
    snprintf(name, sizeof name, "snapshot/game%d", version);
    keep(corpus, name, status, &bytes);
    snprintf(name, sizeof name, "delta/game%d", version);
    keep(corpus, name,
         weft_delta_write(&(weft_delta_desc){.to = snapshot}, weft_buffer_sink(&bytes)), &bytes);
    snprintf(name, sizeof name, "transfer/game%d", version);
    keep(corpus, name, weft_snapshot_export(snapshot, NULL, weft_buffer_sink(&bytes)), &bytes);
    weft_snapshot_release(snapshot);
    if (version == GAME_VERSIONS) {
        weft_emit_after(g.world, g.hits, 2, 7, &(Damage){5}, sizeof(Damage));
        weft_add(g.world, (weft_entity)1 << 32, g.bag);
        (void)WEFT_SPLICE(g.world, WEFT_EDIT(g.world, (weft_entity)1 << 32, Bag, g.bag), 0, 0, NULL,
                          3);
        keep(corpus, "snapshot/timers", weft_world_save(g.world, weft_buffer_sink(&bytes)), &bytes);
    }
    game_close(&g);
    weft_world_destroy(g.world);
}

int main(int argc, char **argv) {
    if (argc != 2) return fprintf(stderr, "usage: %s test/fuzz/corpus\n", argv[0]), 2;
    sample_world sw;
    weft_entity entities[6];
    sample_world_open(&sw, (sample_world_desc){0});
    sample_world_make_saved_state(&sw, entities);
    weft_snapshot *const from = weft_snapshot_take(sw.world);
    sample_world_populate(&sw, 20);
    for (int i = 0; i < 10; i++) weft_sched_tick(sw.sched, 1);
    weft_snapshot *const to = weft_snapshot_take(sw.world);

    weft_buffer bytes = {0};
    const weft_sink sink = weft_buffer_sink(&bytes);
    const weft_delta_desc full = {.to = from}, step = {.from = from, .to = to};
    keep(argv[1], "snapshot/sample", weft_snapshot_save(from, sink), &bytes);
    keep(argv[1], "snapshot/ticked", weft_snapshot_save(to, sink), &bytes);
    keep(argv[1], "delta/full", weft_delta_write(&full, sink), &bytes);
    keep(argv[1], "delta/step", weft_delta_write(&step, sink), &bytes);
    keep(argv[1], "transfer/sample", weft_snapshot_export(from, NULL, sink), &bytes);
    weft_snapshot_release(from);
    weft_snapshot_release(to);
    sample_world_close(&sw);
    for (int version = 1; version <= GAME_VERSIONS; version++) keep_game(argv[1], version);
    return 0;
}
