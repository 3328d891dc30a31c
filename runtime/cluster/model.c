// Learning the model, and comparing it between ranks.
#include "runtime/cluster/model.h"

#include <inttypes.h>
#include <weft/plan.h>

#include "runtime/cluster/build.h"
#include "runtime/cluster/description.h"
#include "runtime/cluster/rules.h"
#include "runtime/cluster/tile.h"

static bool list_systems(weft_cluster *cluster) {
    struct model *const model = &cluster->model;
    weft_sched *const sched = model->tile->shown.sched;
    const struct sched_state *const state = model_world(cluster)->scheds.at[0];
    if (!VEC_RESERVE(memory_of(cluster), model->systems, state->systems.count)) return false;
    model->systems.count = state->systems.count;
    for (uint32_t i = 0; i < state->systems.count; i++) {
        const struct system_state *const system = state->systems.at[i];
        weft_system_desc desc;
        (void)weft_sched_get_system_desc(sched, system->rank, &desc);
        model->systems.at[system->rank] =
            (struct planned_system){system, desc.stage, !desc.disabled};
        model->pinned |= desc.pinned;
    }
    return true;
}

static const struct space *find_cut_space(weft_cluster *cluster, const char *name) {
    const weft_world *const world = model_world(cluster);
    if (!name && count_of_kind(world, KIND_SPACE)) return space_at(world, 0);
    const struct type *const type = name ? type_named(world, KIND_SPACE, name) : NULL;
    if (!name)
        RANK_FAILS(&cluster->peers, WEFT_ERR_INVALID, false,
                   "the cluster's .setup registered no space, so there is none to cut into tiles");
    if (name && !type)
        RANK_FAILS(&cluster->peers, WEFT_ERR_UNKNOWN, false,
                   "the cluster's .space is \"%s\", but its .setup registered none of that name",
                   name);
    return (const struct space *)type;
}

bool weft__model_create(weft_cluster *cluster, const char *space) {
    struct model *const model = &cluster->model;
    model->description.memory = memory_of(cluster);
    model->tile = weft__tile_set_up(cluster, NO_TILE, cluster->desc.seed);
    const struct space *const cut = model->tile ? find_cut_space(cluster, space) : NULL;
    if (!cut) return false;
    weft_world *const world = model_world(cluster);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        model->counts[kind] = count_of_kind(world, kind);
    model->space = cut->type.named.index;
    model->position = handle_index(cut->desc.position.id);
    weft__tile_describe(model->tile, &model->description);
    if (model->description.failed || !list_systems(cluster)) {
        weft__rank_has_no_memory(&cluster->peers, false);
        return false;
    }
    if (!weft__keeps_rules(cluster)) return false;
    model->key = handle_index(weft_key_component(world).id); // A keyed space has registered it.
    weft__tile_grid_init(&cluster->grid, &cut->grid, cluster->desc.tiles);
    return true;
}

void weft__model_destroy(weft_cluster *cluster) {
    weft__tile_destroy(cluster->model.tile);
    weft__bytes_free(&cluster->model.description);
    VEC_FREE(memory_of(cluster), cluster->model.systems);
}

/// The build goes last, since any other difference says more.
static void describe_rank(const weft_cluster *cluster, struct bytes *to) {
    const weft_cluster_desc *const desc = &cluster->desc;
    weft__bytes_print(to, "%ux%ux%u tiles", desc->tiles[0], desc->tiles[1], desc->tiles[2]);
    weft__bytes_print(to, "the seed %" PRIu64, desc->seed);
    weft__bytes_print(to, "a .balance_every of %u", desc->balance_every);
    weft__bytes_print(to, "an .always_move of %d", desc->always_move);
    weft__bytes_print(to, "a .mixed_builds of %d", desc->mixed_builds);
    put_bytes(to, cluster->model.description.at, cluster->model.description.size);
    if (desc->mixed_builds) return;
    const struct build build = weft__this_build(desc);
    weft__bytes_print(to, "the build %016" PRIx64 " (.mixed_builds allows another)", build.program);
    weft__bytes_print(
        to, "a maths library whose results hash to %016" PRIx64 " (.mixed_builds allows another)",
        build.maths);
}

bool weft__compare_ranks(weft_cluster *cluster) {
    struct peers *const peers = &cluster->peers;
    struct bytes own = {.memory = memory_of(cluster)};
    if (!peers->failure.cause.status && rank_count(cluster) > 1) describe_rank(cluster, &own);
    if (own.failed) weft__rank_has_no_memory(peers, false);
    if (own_rank(cluster) == 0) weft__put_to_all(peers, own.at, own.size);
    const bool well = !weft__exchange(peers);
    const struct difference first = weft__first_difference(reader_of(&own), peers->at[0].body);
    if (well && first.own)
        RANK_FAILS(peers, WEFT_ERR_CONFLICT, false, "rank %u has %s, where rank 0 has %s",
                   own_rank(cluster), first.own, first.other);
    weft__bytes_free(&own);
    return well;
}
