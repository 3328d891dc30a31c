// A cluster's beginning and end, and its lesser calls.
#include <stdlib.h>

#include "ecs/core/check.h"
#include "runtime/cluster/balance.h"
#include "runtime/cluster/cancels.h"
#include "runtime/cluster/model.h"
#include "runtime/cluster/replace.h"
#include "runtime/cluster/tile_sync.h"

/// The bytes that a rank keeps for each tile of the whole. Those of 8 come first.
enum { BYTES_A_TILE = 4 * sizeof(void *) + sizeof(uint64_t) + 3 * sizeof(uint32_t) };

static bool check_desc(weft_cluster *cluster, bool from_newer_weft) {
    weft_cluster_desc *const desc = &cluster->desc;
    struct peers *const peers = &cluster->peers;
    double tiles = 1;
    for (int a = 0; a < AXES; a++) tiles *= desc->tiles[a] += !desc->tiles[a];
    if (from_newer_weft) {
        RANK_FAILS(peers, WEFT_ERR_VERSION, false,
                   "the cluster's descriptor sets members that this Weft lacks; link a newer one");
    } else if (!desc->setup) {
        RANK_FAILS(peers, WEFT_ERR_INVALID, false, "a cluster needs a .setup");
    } else if (!desc->allocator.allocate != !desc->allocator.release) {
        RANK_FAILS(peers, WEFT_ERR_INVALID, false,
                   "an allocator needs both allocate and release, or neither");
    } else if (tiles > WEFT_MAX_TILES) {
        RANK_FAILS(peers, WEFT_ERR_LIMIT, false,
                   "the grid has %ux%ux%u tiles; the limit is %d in all", desc->tiles[0],
                   desc->tiles[1], desc->tiles[2], WEFT_MAX_TILES);
    }
    desc->allocator = weft__allocator_or_default(desc->allocator);
    if (desc->linear) desc->executor = (weft_executor){0};
    return !peers->failure.cause.status;
}

/// Makes the lists of tiles, and the first assignment.
static void make_lists(weft_cluster *cluster) {
    const size_t count = cluster->grid.count;
    cluster->numbers = weft__allocate_zeroed(memory_of(cluster), count * BYTES_A_TILE, 8);
    if (!cluster->numbers) {
        weft__rank_has_no_memory(&cluster->peers, false);
        return;
    }
    cluster->tiles = (struct tile **)(void *)(cluster->numbers + count);
    cluster->by_number = cluster->tiles + count;
    cluster->fresh = cluster->by_number + count;
    cluster->parts = (const char **)(void *)(cluster->fresh + count);
    cluster->owners = (uint32_t *)(void *)(cluster->parts + count);
    cluster->next_owners = cluster->owners + count;
    cluster->order = cluster->next_owners + count;
    weft__hilbert_order(&cluster->grid, cluster->order, cluster->numbers);
    for (size_t tile = 0; tile < count; tile++) cluster->numbers[tile] = 1;
    weft__assign_tiles(cluster);
}

static void populate(weft_cluster *cluster, uint32_t number) {
    const weft_cluster_desc *const desc = &cluster->desc;
    struct tile *const tile = weft__fresh_tile(cluster, number, desc->seed);
    if (!tile || !desc->populate) return;
    if (!desc->populate(tile->shown.world, &tile->shown, tile->shown.handles, desc->user) ||
        tile->lacked_memory)
        weft__tile_failed(tile, WEFT_OK, 0, "the cluster's .populate failed");
    (void)weft__tile_is_as_set_up(tile, false);
    (void)weft__tile_settle(tile);
}

static void cluster_free(weft_cluster *cluster) {
    const weft_allocator *const memory = memory_of(cluster);
    for (uint32_t i = 0; i < cluster->tile_count; i++) weft__tile_destroy(cluster->tiles[i]);
    weft__model_destroy(cluster);
    weft__release(memory, cluster->numbers, cluster->grid.count * (size_t)BYTES_A_TILE);
    weft__key_table_free(memory, &cluster->directory);
    weft__bytes_free(&cluster->forwarded);
    weft__bytes_free(&cluster->cancels);
    for (int turn = 0; turn < 2; turn++) {
        VEC_FREE(memory, cluster->sync_stages[turn].spaces);
        VEC_FREE(memory, cluster->sync_stages[turn].mailboxes);
        VEC_FREE(memory, cluster->sync_stages[turn].totals);
    }
    weft__peers_close(&cluster->peers);
    free(cluster);
}

static weft_status start(weft_cluster *cluster, bool from_newer_weft) {
    struct peers *const peers = &cluster->peers;
    (void)weft__call_begin(peers, CALL_CREATE, 0);
    if (check_desc(cluster, from_newer_weft) && weft__model_create(cluster, cluster->desc.space))
        make_lists(cluster);
    cluster->desc.space = NULL;
    // Populating may be long, so a difference between the ranks is settled first.
    if (weft__compare_ranks(cluster) && !weft__exchange(peers)) {
        for (uint32_t number = 0; number < cluster->grid.count && !peers->failure.cause.status;
             number++) {
            if (cluster->next_owners[number] == own_rank(cluster)) populate(cluster, number);
        }
        (void)weft__replace_tiles(cluster);
    }
    return weft__call_end(peers);
}

/// Not from the allocator: with this much, a rank can tell the others that it has no more.
static weft_cluster *cluster_open(const weft_cluster_desc *desc) {
    weft_transport transport = desc->transport;
    transport.ranks += !transport.ranks;
    if (transport.rank >= transport.ranks || (transport.ranks > 1 && !transport.exchange)) {
        weft__tell(desc->diagnostics, WEFT_ERR_INVALID,
                   "a transport needs a .rank below its .ranks and, for several, an .exchange");
        return NULL;
    }
    weft_cluster *const cluster = calloc(1, sizeof *cluster);
    if (cluster && weft__peers_open(&cluster->peers, transport, memory_of(cluster))) return cluster;
    if (cluster) cluster_free(cluster);
    weft__tell(
        desc->diagnostics, WEFT_ERR_NO_MEMORY,
        "there is no memory to make a cluster; end the job, since other ranks cannot be told");
    return NULL;
}

weft_cluster *weft_cluster_create_sized(const weft_cluster_desc *given, size_t desc_size) {
    weft_cluster_desc desc = {0};
    if (given) memcpy(&desc, given, min_size(desc_size, sizeof desc));
    weft_cluster *const cluster = cluster_open(&desc);
    if (!cluster) return NULL;
    cluster->desc = desc;
    cluster->peers.diagnostics = desc.diagnostics;
    cluster->forwarded.memory = cluster->cancels.memory = memory_of(cluster);
    cluster->tiling =
        (struct tiling){.sync = weft__tile_sync, .note_timer = weft__note_keyed_timer};
    if (!start(cluster, given && sets_more_than(given, desc_size, sizeof desc))) return cluster;
    cluster_free(cluster);
    return NULL;
}

void weft_cluster_destroy(weft_cluster *cluster) {
    if (!cluster) return;
    struct peers *const peers = &cluster->peers;
    if (peers->in_call || !is_broken(peers)) {
        if (weft__call_begin(peers, CALL_DESTROY, 0)) return;
        (void)weft__exchange(peers);
        (void)weft__call_end(peers);
    }
    cluster_free(cluster);
}

weft_status weft_cluster_set_enabled(weft_cluster *cluster, const char *system, bool enabled) {
    const weft_status refused =
        begin_call(cluster, CALL_SET_ENABLED, hash_of_name(system) + enabled, __func__);
    if (refused) return refused;
    const struct model *const model = &cluster->model;
    uint32_t place = 0;
    while (place < model->systems.count &&
           (!system || strcmp(model->systems.at[place].state->name, system) != 0))
        place++;
    if (place == model->systems.count)
        RANK_FAILS(&cluster->peers, WEFT_ERR_UNKNOWN, false,
                   "weft_cluster_set_enabled found no system named \"%s\"", system ? system : "");
    if (!weft__exchange(&cluster->peers)) weft__enable_everywhere(cluster, place, enabled);
    return weft__call_end(&cluster->peers);
}

const weft_tile *weft_cluster_tile_at(const weft_cluster *cluster, size_t index) {
    return !check_cluster(cluster, __func__) && index < cluster->tile_count
               ? &cluster->tiles[index]->shown
               : NULL;
}

struct host_letter {
    weft_mailbox box;
    weft_key to;
    const void *value;
    size_t size;
};

static void send_letter(weft_ctx *ctx) {
    const struct host_letter *const letter = weft_ctx_user(ctx);
    (void)weft_ctx_send_key(ctx, letter->box, letter->to, letter->value, letter->size);
}

weft_status weft_cluster_send(weft_cluster *cluster, uint32_t tile, const char *mailbox,
                              weft_key to, const void *value, size_t size) {
    if (check_cluster(cluster, __func__)) return WEFT_ERR_INVALID;
    const weft_diagnostics diagnostics = cluster->peers.diagnostics;
    if (cluster->peers.in_call)
        return weft__tell(
            diagnostics, WEFT_ERR_BUSY,
            "weft_cluster_send was called inside another call; a system sends with its ctx");
    if (tile >= cluster->grid.count || !to)
        return weft__tell(diagnostics, WEFT_ERR_INVALID,
                          "weft_cluster_send needs a tile below %u, and a key that is not 0",
                          cluster->grid.count);
    if (!cluster->by_number[tile]) {
        return weft__tell(diagnostics, WEFT_ERR_FOREIGN,
                          "weft_cluster_send was called on rank %u for tile %u, which is on rank "
                          "%u; tile 0 is always on rank 0",
                          own_rank(cluster), tile, cluster->owners[tile]);
    }
    weft_world *const world = cluster->by_number[tile]->shown.world;
    struct host_letter letter = {mailbox ? weft_mailbox_find(world, mailbox) : (weft_mailbox){0},
                                 to, value, size};
    if (!letter.box.id)
        return weft__tell(diagnostics, WEFT_ERR_UNKNOWN,
                          "weft_cluster_send found no mailbox named \"%s\"",
                          mailbox ? mailbox : "");
    return weft_world_run(world, send_letter, &letter);
}

uint64_t weft_cluster_next_tick(const weft_cluster *cluster) {
    return check_cluster(cluster, __func__) ? 0 : cluster->next_tick;
}

const weft_cluster_report *weft_cluster_last_tick(const weft_cluster *cluster) {
    return check_cluster(cluster, __func__) ? NULL : &cluster->report;
}
