// Every rank gets every tile's cost, and so works out the same assignment. A tile moves as a save.
#include "runtime/cluster/balance.h"

#include "runtime/cluster/key_scan.h"
#include "runtime/cluster/replace.h"
#include "runtime/cluster/tile_numbers.h"

#define MOST_COST ((uint64_t)1 << 47) // So that the sum of all fits.

void weft__assign_tiles(weft_cluster *cluster) {
    uint64_t total = 0, before = 0;
    for (uint32_t tile = 0; tile < cluster->grid.count; tile++) total += cluster->numbers[tile];
    for (uint32_t i = 0; i < cluster->grid.count; i++) {
        const uint32_t tile = cluster->order[i];
        const double middle = ((double)before + (double)cluster->numbers[tile] / 2) / (double)total;
        cluster->next_owners[tile] =
            i ? clamped_cell(middle * rank_count(cluster), rank_count(cluster) - 1) : 0;
        before += cluster->numbers[tile];
    }
}

/// Each rank's tiles follow each other along the curve.
static uint64_t heaviest_load(const weft_cluster *cluster, const uint32_t *owners) {
    uint64_t most = 0, load = 0;
    for (uint32_t i = 0; i < cluster->grid.count; i++) {
        const uint32_t tile = cluster->order[i];
        if (i && owners[tile] != owners[cluster->order[i - 1]]) load = 0;
        load += cluster->numbers[tile];
        most = load > most ? load : most;
    }
    return most;
}

/// Returns whether the new assignment is worth moving for.
static bool assign_by_time(weft_cluster *cluster) {
    for (uint32_t i = 0; i < cluster->tile_count; i++) {
        cluster->numbers[cluster->tiles[i]->shown.number] = cluster->tiles[i]->cost_ns;
        cluster->tiles[i]->cost_ns = 0;
    }
    if (!weft__share_numbers(cluster)) return false;
    for (uint32_t tile = 0; tile < cluster->grid.count; tile++) {
        const uint64_t cost = cluster->numbers[tile];
        cluster->numbers[tile] = (cost < MOST_COST ? cost : MOST_COST) + 1;
    }
    weft__assign_tiles(cluster);
    const uint64_t now = heaviest_load(cluster, cluster->owners);
    return heaviest_load(cluster, cluster->next_owners) <= now - now / 10 - 1;
}

static void send_tile(struct tile *tile, struct bytes *to) {
    const uint64_t hash = weft_world_hash(tile->shown.world);
    put_number(to, hash, 8);
    const size_t start = begin_block(to);
    const weft_status status =
        hash ? weft_world_save(tile->shown.world, weft__bytes_sink(to)) : WEFT_ERR_FAILED;
    end_block(to, start);
    weft__key_scan_write(tile, to);
    if (status && !to->failed)
        weft__tile_failed(tile, status, 0, "it could not be saved for another rank");
    (void)weft__tile_settle(tile);
}

static bool receive_tile(weft_cluster *cluster, uint32_t number, struct reader *from) {
    const uint64_t hash = take_number(from, 8);
    const struct reader save = take_block(from);
    if (from->failed) return true;
    struct tile *const tile =
        weft__restored_tile(cluster, number, cluster->desc.seed,
                            &(weft_load_desc){.bytes = save.at, .size = save.left}, hash);
    if (!tile) return false;
    if (weft__key_scan_read(tile, from)) return true;
    weft__rank_has_no_memory(&cluster->peers, false);
    return false;
}

/// A rank's message has its tiles for that rank in order, so they need no numbers.
static uint32_t move_tiles(weft_cluster *cluster, bool all) {
    struct peers *const peers = &cluster->peers;
    uint32_t moved = 0;
    for (uint32_t number = 0; number < cluster->grid.count; number++) {
        const uint32_t to = cluster->next_owners[number];
        if (!all && to == cluster->owners[number]) continue;
        moved++;
        if (cluster->by_number[number])
            send_tile(cluster->by_number[number], weft__body_for(peers, to));
    }
    bool whole = !weft__exchange(peers);
    for (uint32_t number = 0; whole && number < cluster->grid.count; number++) {
        const uint32_t from = cluster->owners[number];
        if (cluster->next_owners[number] == own_rank(cluster) && (all || from != own_rank(cluster)))
            whole = receive_tile(cluster, number, &peers->at[from].body);
    }
    for (uint32_t r = 0; whole && r < rank_count(cluster); r++) weft__check_body(peers, r);
    return weft__replace_tiles(cluster) ? moved : 0;
}

uint32_t weft__balance(weft_cluster *cluster, bool all) {
    for (uint32_t tile = 1; all && tile < cluster->grid.count; tile++)
        cluster->next_owners[tile] = (cluster->owners[tile] + 1) % rank_count(cluster);
    if (all || assign_by_time(cluster)) return move_tiles(cluster, all);
    memcpy(cluster->next_owners, cluster->owners, cluster->grid.count * sizeof *cluster->owners);
    return 0;
}

weft_status weft_cluster_balance(weft_cluster *cluster) {
    const weft_status status = begin_call(cluster, CALL_BALANCE, 0, __func__);
    if (status) return status;
    (void)weft__balance(cluster, false);
    return weft__call_end(&cluster->peers);
}
