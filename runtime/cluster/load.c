// Loading a checkpoint. Each rank reads the manifest, and the files of the tiles that it has now.
#include <xxhash.h>

#include "runtime/cluster/description.h"
#include "runtime/cluster/manifest.h"
#include "runtime/cluster/os.h"
#include "runtime/cluster/replace.h"

static void check_model(weft_cluster *cluster, const char *folder,
                        const struct manifest *manifest) {
    const uint32_t *const saved = manifest->tiles, *const own = cluster->desc.tiles;
    const struct difference first =
        weft__first_difference(reader_of(&cluster->model.description), manifest->description);
    if (memcmp(saved, own, sizeof manifest->tiles) != 0) {
        RANK_FAILS(&cluster->peers, WEFT_ERR_CONFLICT, false,
                   "the checkpoint \"%s\" has %ux%ux%u tiles, but the cluster has %ux%ux%u; the "
                   "grid cannot change",
                   folder, saved[0], saved[1], saved[2], own[0], own[1], own[2]);
    } else if (first.own) {
        RANK_FAILS(&cluster->peers, WEFT_ERR_CONFLICT, false,
                   "the checkpoint \"%s\" has %s, where the cluster has %s", folder, first.other,
                   first.own);
    } else if (manifest->enabled.left != cluster->model.systems.count) {
        RANK_FAILS(&cluster->peers, WEFT_ERR_FORMAT, false,
                   "the manifest of the checkpoint \"%s\" is damaged", folder);
    }
}

/// Takes an exchange. A shared file system may show a rank an older manifest.
static bool agree_on_manifest(weft_cluster *cluster, const char *folder,
                              const struct bytes *bytes) {
    struct peers *const peers = &cluster->peers;
    const uint64_t own = bytes->at ? XXH64(bytes->at, bytes->size, 0) : 0;
    weft__put_to_all(peers, &own, sizeof own);
    if (weft__exchange(peers)) return false;
    uint64_t first;
    (void)take_item(&peers->at[0].body, &first, sizeof first);
    if (first != own)
        RANK_FAILS(
            peers, WEFT_ERR_CONFLICT, false,
            "rank %u sees another checkpoint in \"%s\" than rank 0; use a folder that all share",
            own_rank(cluster), folder);
    return true;
}

static void load_tiles(weft_cluster *cluster, const char *folder, const struct manifest *manifest) {
    struct reader hashes = manifest->hashes;
    for (uint32_t number = 0; number < cluster->grid.count && !cluster->peers.failure.cause.status;
         number++) {
        const uint64_t hash = take_number(&hashes, 8);
        if (cluster->owners[number] != own_rank(cluster)) continue;
        char path[PATH_SIZE];
        (void)weft__format(path, sizeof path, "%s/" SUBFOLDER_PREFIX "%u/%u.weft", folder,
                           manifest->subfolder, number);
        const struct tile *const tile = weft__restored_tile(cluster, number, manifest->seed,
                                                            &(weft_load_desc){.path = path}, hash);
        if (!tile || weft_sched_next_tick(tile->shown.sched) == manifest->next_tick) continue;
        weft__note_failure(&cluster->peers.failure,
                           (struct cause){.status = WEFT_ERR_DIVERGED, .tile = number},
                           "the file \"%s\" is of another tick than its checkpoint", path);
    }
}

static void adopt(weft_cluster *cluster, const char *folder, const struct manifest *manifest) {
    cluster->desc.seed = manifest->seed;
    cluster->next_tick = manifest->next_tick;
    weft__key_table_free(memory_of(cluster),
                         &cluster->directory); // The next scan of keys fills it.
    for (uint32_t place = 0; place < cluster->model.systems.count; place++)
        weft__enable_everywhere(cluster, place, manifest->enabled.at[place]);
    if (own_rank(cluster) != 0) return;
    const struct build build = weft__this_build(&cluster->desc);
    if (build.program == manifest->build.program && build.maths == manifest->build.maths) return;
    weft__tell(cluster->peers.diagnostics, WEFT_ERR_CONFLICT,
               "the checkpoint \"%s\" has been loaded, but another %s wrote it, so later ticks may "
               "differ from that one's",
               folder, build.program == manifest->build.program ? "maths library" : "build");
}

weft_status weft_cluster_load(weft_cluster *cluster, const char *folder) {
    const weft_status refused = begin_call(cluster, CALL_LOAD, hash_of_name(folder), __func__);
    if (refused) return refused;
    struct bytes bytes = {.memory = memory_of(cluster)};
    struct manifest manifest = {0};
    const bool read = weft__manifest_read(folder, &bytes, &manifest, &cluster->peers.failure);
    if (read) check_model(cluster, folder, &manifest);
    if (agree_on_manifest(cluster, folder, &bytes) && read) {
        load_tiles(cluster, folder, &manifest);
        if (weft__replace_tiles(cluster)) adopt(cluster, folder, &manifest);
    }
    weft__bytes_free(&bytes);
    return weft__call_end(&cluster->peers);
}
