// The input, with a right checksum, is the manifest of the stored checkpoint's tiles. A load that
// fails leaves the cluster as it was, and after any load it ticks.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "test/cluster/herd.h"

static char folder[] = "/tmp/weft-manifest-XXXXXX";
static char manifest[64], tiles[64];

static void remove_folder(void) {
    (void)remove(manifest), (void)remove(tiles), (void)remove(folder);
}

static void make_folder(void) {
    if (!mkdtemp(folder) || atexit(remove_folder)) abort();
    (void)snprintf(manifest, sizeof manifest, "%s/weft-manifest", folder);
    (void)snprintf(tiles, sizeof tiles, "%s/tiles-1", folder);
    if (symlink(WEFT_SOURCE_DIR "/test/cluster/format1/tiles-1", tiles)) abort();
}

static void ignore_message(void *user, weft_status status, const char *message) {
    (void)user, (void)status, (void)message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!*manifest) make_folder();
    FILE *const file = fopen(manifest, "wb");
    const uint64_t checksum = XXH64(data, size, 0);
    if (!file || fwrite(data, 1, size, file) != size ||
        fwrite(&checksum, sizeof checksum, 1, file) != 1 || fclose(file))
        abort();
    const weft_diagnostics quiet = {ignore_message, NULL};
    if (weft_cluster_get_manifest(folder, quiet, &(weft_cluster_manifest){0})) return 0;

    static const herd_options options = {.seed = 3, .animals = 4, .tiles = {2, 1}};
    weft_cluster_desc desc = herd_desc(&options);
    desc.diagnostics = quiet;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    const uint64_t before = weft_cluster_hash(cluster);
    if (weft_cluster_load(cluster, folder) && weft_cluster_hash(cluster) != before) abort();
    (void)weft_cluster_tick(cluster, 1);
    if (!weft_cluster_hash(cluster)) abort();
    weft_cluster_destroy(cluster);
    return 0;
}
