// Writes the snapshot, delta and transfer fuzzers' seeds into the folders under its argument.
#include <stdio.h>
#include <stdlib.h>

#include "test/snapshot/sample_world.h"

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
    return 0;
}
