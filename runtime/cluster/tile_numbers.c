// A rank's message has its tiles' numbers in order.
#include "runtime/cluster/tile_numbers.h"

bool weft__share_numbers(weft_cluster *cluster) {
    struct peers *const peers = &cluster->peers;
    for (uint32_t i = 0; i < cluster->tile_count; i++)
        weft__put_to_all(peers, &cluster->numbers[cluster->tiles[i]->shown.number],
                         sizeof(uint64_t));
    if (weft__exchange(peers)) return false;
    for (uint32_t tile = 0; tile < cluster->grid.count; tile++)
        (void)take_item(&peers->at[cluster->owners[tile]].body, &cluster->numbers[tile],
                        sizeof(uint64_t));
    for (uint32_t r = 0; r < rank_count(cluster); r++) weft__check_body(peers, r);
    return !is_broken(peers);
}
