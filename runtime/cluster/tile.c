// Making and ending tiles, and passing on what their worlds report.
#include "runtime/cluster/tile.h"

#include "ecs/base/float_mode.h"
#include "ecs/base/parallel_for.h"
#include "ecs/core/archetype_order.h"
#include "ecs/mail/keys.h"
#include "runtime/cluster/description.h"
#include "runtime/cluster/parcel.h"

static bool is_model(const struct tile *tile) {
    return tile->shown.number == NO_TILE;
}

/// A broken cluster's tiles end their tick without their syncs, which is not worth telling.
static void pass_on(void *user, weft_status status, const char *message) {
    struct tile *const tile = user;
    const struct peers *const peers = &tile->cluster->peers;
    if (peers->in_call && is_broken(peers)) return;
    if (status == WEFT_ERR_NO_MEMORY) tile->lacked_memory = true;
    char prefix[16] = "";
    if (!is_model(tile)) (void)weft__format(prefix, sizeof prefix, "tile %u: ", tile->shown.number);
    if (peers->in_call && !atomic_exchange(&tile->has_said, true)) {
        tile->said_status = status;
        (void)weft__format(tile->said, sizeof tile->said, "%s%s", prefix, message);
    }
    weft__tell(peers->diagnostics, status, "%s%s", prefix, message);
}

void weft__tile_failed(struct tile *tile, weft_status status, uint32_t place, const char *what) {
    const bool said = atomic_load(&tile->has_said) && (!status || status == tile->said_status);
    if (!status) status = said ? tile->said_status : WEFT_ERR_FAILED;
    const struct cause cause = {.status = status,
                                .breaks = tile->ticking && status == WEFT_ERR_NO_MEMORY,
                                .tile = is_model(tile) ? 0 : tile->shown.number,
                                .place = place};
    if (said) {
        tile->failure.told |= weft__note_failure(&tile->failure, cause, "%s", tile->said);
    } else if (is_model(tile)) {
        weft__note_failure(&tile->failure, cause, "rank %u: %s", own_rank(tile->cluster), what);
    } else {
        weft__note_failure(&tile->failure, cause, "tile %u: %s", tile->shown.number, what);
    }
}

bool weft__tile_breaks(struct tile *tile, weft_status status, const char *what) {
    weft__note_failure(&tile->failure, (struct cause){status, true, tile->shown.number, 0, 0},
                       "tile %u %s%s", tile->shown.number, what,
                       status == WEFT_ERR_NO_MEMORY ? ": there is no memory" : "");
    return false;
}

bool weft__tile_is_as_set_up(struct tile *tile, bool breaks) {
    const struct model *const model = &tile->cluster->model;
    const weft_world *const world = tile->shown.world;
    const struct cause cause = {WEFT_ERR_INVALID, breaks, tile->shown.number, 0, 0};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kind == KIND_TAG || count_of_kind(world, kind) == model->counts[kind]) continue;
        weft__note_failure(
            &tile->failure, cause,
            "tile %u registered %s \"%s\" after the cluster's .setup, so other tiles lack it; %s",
            tile->shown.number, kind_name(kind), named_at(world, kind, model->counts[kind])->name,
            kind == KIND_RELATION ? "tiles have no relations" : "register it there");
        return false;
    }
    if (world->scheds.count == 1 && weft_sched_count(tile->shown.sched) == model->systems.count)
        return true;
    weft__note_failure(&tile->failure, cause,
                       "tile %u has other systems or schedulers than the cluster's .setup gave it; "
                       "add them all there",
                       tile->shown.number);
    return false;
}

bool weft__tile_settle(struct tile *tile) {
    struct failure *const first = &tile->cluster->peers.failure;
    const bool well = !tile->failure.cause.status;
    if (weft__precedes(tile->failure.cause, first->cause)) *first = tile->failure;
    tile->failure.cause = (struct cause){0};
    if (!tile->ticking) atomic_store(&tile->has_said, false);
    return well;
}

static bool run_setup(struct tile *tile, uint64_t seed) {
    const weft_cluster_desc *const desc = &tile->cluster->desc;
    weft_tile *const shown = &tile->shown;
    shown->world = weft_world_create(&(weft_world_desc){.allocator = desc->allocator,
                                                        .diagnostics = {pass_on, tile},
                                                        .seed = hash_combine(seed, shown->number),
                                                        .chunk_size = desc->chunk_size});
    if (!shown->world) return false;
    tile->tiling = tile->cluster->tiling;
    shown->world->tiling = &tile->tiling;
    tile->tiling.key_seed = seed;
    tile->tiling.first_key = FIRST_GIVEN_KEY * (shown->number + 1);
    shown->sched = weft_sched_create(
        shown->world, &(weft_sched_desc){.executor = desc->executor, .linear = desc->linear});
    return shown->sched && desc->setup(shown->sched, shown->handles, desc->user) &&
           !weft_sched_compile(shown->sched);
}

struct tile *weft__tile_set_up(weft_cluster *cluster, uint32_t number, uint64_t seed) {
    const weft_allocator *const memory = memory_of(cluster);
    struct tile *const tile = NEW(memory, struct tile, 1);
    // With no size there is no block, so a `setup` that needs one cannot overrun it unnoticed.
    const size_t size = cluster->desc.handles_size;
    void *const handles = tile && size ? weft__allocate_zeroed(memory, size, CACHE_LINE) : NULL;
    if (!tile || (size && !handles)) {
        DELETE(memory, tile, 1);
        weft__rank_has_no_memory(&cluster->peers, false);
        return NULL;
    }
    tile->cluster = cluster;
    tile->shown = (weft_tile){.number = number, .handles = handles};
    tile->inbox.memory = tile->movers.memory = tile->key_changes.memory = tile->forwarded.memory =
        tile->scratch.memory = memory;
    // A refusal that `setup` ignores would leave this tile unlike the others.
    if (!run_setup(tile, seed) || tile->lacked_memory)
        weft__tile_failed(tile, WEFT_OK, 0, "the cluster's .setup failed");
    if (weft__tile_settle(tile)) return tile;
    weft__tile_destroy(tile);
    return NULL;
}

void weft__tile_describe(const struct tile *tile, struct bytes *description) {
    const uint32_t cut = tile->cluster->model.space;
    weft__describe_model(tile->shown.sched, description);
    if (cut < count_of_kind(tile->shown.world, KIND_SPACE))
        weft__bytes_print(description, "tiles that are cut from space \"%s\"",
                          space_at(tile->shown.world, cut)->desc.name);
}

static void enable(const struct tile *tile, uint32_t place, bool enabled) {
    const weft_system_report *const system = weft_sched_system_at(tile->shown.sched, place);
    if (system) (void)weft_sched_set_enabled(tile->shown.sched, system->system, enabled);
}

void weft__enable_everywhere(weft_cluster *cluster, uint32_t place, bool enabled) {
    cluster->model.systems.at[place].enabled = enabled;
    for (uint32_t i = 0; i < cluster->tile_count; i++) enable(cluster->tiles[i], place, enabled);
}

static void compare_with_model(struct tile *tile) {
    struct bytes description = {.memory = memory_of(tile->cluster)};
    weft__tile_describe(tile, &description);
    if (description.failed) {
        weft__tile_failed(tile, WEFT_ERR_NO_MEMORY, 0, "there is no memory to describe it");
    } else {
        const struct difference first = weft__first_difference(
            reader_of(&description), reader_of(&tile->cluster->model.description));
        if (first.own) {
            weft__note_failure(
                &tile->failure,
                (struct cause){.status = WEFT_ERR_CONFLICT, .tile = tile->shown.number},
                "tile %u has %s, where an earlier call of .setup made %s; it must do the same each "
                "time",
                tile->shown.number, first.own, first.other);
        }
    }
    weft__bytes_free(&description);
}

static bool make_lists(struct tile *tile) {
    const weft_cluster *const cluster = tile->cluster;
    const weft_allocator *const memory = memory_of(cluster);
    const uint32_t *const counts = cluster->model.counts;
    tile->spaces = NEW(memory, struct tile_space, counts[KIND_SPACE]);
    tile->mailboxes = NEW(memory, struct tile_mailbox, counts[KIND_MAILBOX] + 1);
    if (!tile->spaces || !tile->mailboxes) return false;
    for (uint32_t i = 0; i < counts[KIND_SPACE]; i++) {
        struct space *const space = space_at(tile->shown.world, i);
        struct halo *const halo = &tile->spaces[i].halo;
        halo->searchable = weft__tile_extent(&cluster->grid, &tile->shown,
                                             weft__halo_width(&cluster->grid, &space->grid, 1));
        halo->indexed = weft__tile_extent(&cluster->grid, &tile->shown,
                                          weft__halo_width(&cluster->grid, &space->grid, 2));
        tile->spaces[i].runs.memory = memory;
        space->halo = halo;
    }
    const struct bytes empty = {.memory = memory};
    for (uint32_t i = 0; i < counts[KIND_MAILBOX]; i++)
        tile->mailboxes[i] = (struct tile_mailbox){empty, empty, empty, empty, empty};
    return true;
}

bool weft__tile_fit(struct tile *tile) {
    const struct model *const model = &tile->cluster->model;
    weft__tile_locate(&tile->cluster->grid, tile->shown.number, &tile->shown);
    compare_with_model(tile);
    if (!tile->failure.cause.status && !make_lists(tile))
        weft__tile_failed(tile, WEFT_ERR_NO_MEMORY, 0, "there is no memory for its halos");
    for (uint32_t place = 0; !tile->failure.cause.status && place < model->systems.count; place++)
        enable(tile, place, model->systems.at[place].enabled);
    return weft__tile_settle(tile);
}

static void free_lists(struct tile *tile) {
    const weft_allocator *const memory = memory_of(tile->cluster);
    const uint32_t *const counts = tile->cluster->model.counts;
    for (uint32_t i = 0; tile->spaces && i < counts[KIND_SPACE]; i++)
        weft__bytes_free(&tile->spaces[i].runs);
    for (uint32_t i = 0; tile->mailboxes && i < counts[KIND_MAILBOX]; i++) {
        struct tile_mailbox *const box = &tile->mailboxes[i];
        struct bytes *const lists[] = {&box->letters, &box->received, &box->carried, &box->timers,
                                       &box->cancels};
        for (size_t n = 0; n < sizeof lists / sizeof *lists; n++) weft__bytes_free(lists[n]);
    }
    DELETE(memory, tile->spaces, counts[KIND_SPACE]);
    DELETE(memory, tile->mailboxes, counts[KIND_MAILBOX] + 1);
    for (int turn = 0; turn < 2; turn++) weft__outbox_free(memory, &tile->outboxes[turn]);
    weft__bytes_free(&tile->inbox);
    weft__bytes_free(&tile->key_changes);
    weft__bytes_free(&tile->forwarded);
    weft__bytes_free(&tile->movers);
    weft__bytes_free(&tile->scratch);
    VEC_FREE(memory, tile->known);
}

void weft__tile_destroy(struct tile *tile) {
    if (!tile) return;
    const weft_cluster *const cluster = tile->cluster;
    weft_world *const world = tile->shown.world;
    // With any that the model made against the rules. A scheduler starts with its state.
    while (world && world->scheds.count)
        weft_sched_destroy((weft_sched *)world->scheds.at[world->scheds.count - 1]);
    weft_world_destroy(world);
    free_lists(tile);
    weft__release(memory_of(cluster), tile->shown.handles, cluster->desc.handles_size);
    DELETE(memory_of(cluster), tile, 1);
}

struct tile_loop {
    const weft_cluster *cluster;
    void (*run)(struct tile *tile, const void *arg);
    const void *arg;
    uint64_t float_mode;
};

static void run_tiles(void *arg, size_t begin, size_t end) {
    const struct tile_loop *const loop = arg;
    const uint64_t own_mode = swap_float_mode(loop->float_mode);
    for (size_t i = begin; i < end; i++) loop->run(loop->cluster->tiles[i], loop->arg);
    swap_float_mode(own_mode);
}

void weft__each_tile(weft_cluster *cluster, bool serial,
                     void (*run)(struct tile *tile, const void *arg), const void *arg) {
    struct tile_loop loop = {cluster, run, arg, get_float_mode()};
    weft__parallel_for(serial ? NULL : &cluster->desc.executor, cluster->tile_count, 1, run_tiles,
                       &loop);
    for (uint32_t i = 0; i < cluster->tile_count; i++) (void)weft__tile_settle(cluster->tiles[i]);
}

struct chunk_walk weft__walk_chunks(weft_world *world, uint32_t component) {
    sort_archetypes(world);
    return (struct chunk_walk){.world = world, .component = component};
}

bool weft__next_chunk(struct chunk_walk *walk) {
    const weft_world *const world = walk->world;
    const struct component *const prefab = world->hierarchy.prefab;
    for (; walk->archetype < world->active.count; walk->archetype++, walk->index = 0) {
        const struct archetype *const archetype = world->active.at[walk->archetype];
        walk->column = column_of(archetype, walk->component);
        if (walk->column == NO_COLUMN || walk->index == archetype->used_chunks) continue;
        if (prefab && column_of(archetype, prefab->type.named.index) != NO_COLUMN) continue;
        walk->chunk = chunk_at(world, archetype, walk->index++);
        return true;
    }
    return false;
}
