// Every rank gets every tile's hash.
#include "runtime/cluster/hash.h"

#include "runtime/cluster/tile.h"
#include "runtime/cluster/tile_numbers.h"

static void hash_tile(struct tile *tile, const void *arg) {
    (void)arg;
    uint64_t *const hash = &tile->cluster->numbers[tile->shown.number];
    *hash = weft_world_hash(tile->shown.world);
    if (!*hash) weft__tile_failed(tile, WEFT_OK, 0, "it has no hash");
}

bool weft__share_hashes(weft_cluster *cluster) {
    weft__each_tile(cluster, false, hash_tile, NULL);
    return weft__share_numbers(cluster);
}

uint64_t weft_cluster_hash(weft_cluster *cluster) {
    if (begin_call(cluster, CALL_HASH, 0, __func__)) return 0;
    uint64_t hash = 0;
    if (weft__share_hashes(cluster)) {
        for (uint32_t tile = 0; tile < cluster->grid.count; tile++)
            hash = hash_combine(hash, cluster->numbers[tile]);
    }
    return weft__call_end(&cluster->peers) ? 0 : hash;
}
