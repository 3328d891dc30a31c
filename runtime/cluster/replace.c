// Building fresh tiles, and putting them in place.
#include "runtime/cluster/replace.h"

#include <inttypes.h>

struct tile *weft__fresh_tile(weft_cluster *cluster, uint32_t number, uint64_t seed) {
    struct tile *const tile = cluster->fresh[number] = weft__tile_set_up(cluster, number, seed);
    return tile && weft__tile_fit(tile) ? tile : NULL;
}

struct tile *weft__restored_tile(weft_cluster *cluster, uint32_t number, uint64_t seed,
                                 const weft_load_desc *save, uint64_t hash) {
    struct tile *const tile = weft__fresh_tile(cluster, number, seed);
    if (!tile) return NULL;
    const weft_status status = weft_world_load(tile->shown.world, save);
    const uint64_t found = status ? 0 : weft_world_hash(tile->shown.world);
    if (!found) {
        weft__tile_failed(tile, status, 0, "it could not be loaded");
    } else if (weft__tile_is_as_set_up(tile, false) && found != hash) {
        weft__note_failure(
            &tile->failure, (struct cause){.status = WEFT_ERR_DIVERGED, .tile = number},
            "tile %u was saved with the hash %016" PRIx64 ", but loads with %016" PRIx64
            "; its file is of another checkpoint, or a load or on_restore hook changes its state",
            number, hash, found);
    }
    return weft__tile_settle(tile) ? tile : NULL;
}

bool weft__replace_tiles(weft_cluster *cluster) {
    const bool agreed = !weft__exchange(&cluster->peers);
    if (agreed) cluster->tile_count = 0;
    for (uint32_t number = 0; number < cluster->grid.count; number++) {
        struct tile *const fresh = cluster->fresh[number];
        cluster->fresh[number] = NULL;
        if (!agreed) {
            weft__tile_destroy(fresh);
            cluster->next_owners[number] = cluster->owners[number];
            continue;
        }
        cluster->owners[number] = cluster->next_owners[number];
        if (fresh || cluster->owners[number] != own_rank(cluster)) {
            weft__tile_destroy(cluster->by_number[number]);
            cluster->by_number[number] = fresh;
        }
        if (cluster->by_number[number])
            cluster->tiles[cluster->tile_count++] = cluster->by_number[number];
    }
    return agreed;
}
