// A cluster's tick. Between two exchanges each tile runs as one task: it unpacks what the last
// brought, runs its stages up to the next syncs, and packs for those.
#include <math.h>

#include "ecs/storage/delivery.h"
#include "ecs/tick.h"
#include "runtime/cluster/balance.h"
#include "runtime/cluster/cancels.h"
#include "runtime/cluster/routing.h"
#include "runtime/cluster/tile_sync.h"

struct interval {
    double dt;
    const struct sync_stage *last; // NULL as the tick begins.
    const struct sync_stage *next; // NULL if it runs to the tick's end.
};

static uint64_t letters_dropped(const weft_world *world) {
    uint64_t dropped = 0;
    for (uint32_t i = 0; i < count_of_kind(world, KIND_MAILBOX); i++)
        dropped += mailbox_at(world, i)->dropped;
    return dropped;
}

static bool begin_tile(struct tile *tile, double dt) {
    if (!weft__tile_is_as_set_up(tile, true)) return false;
    atomic_store(&tile->has_said, false);
    tile->tally = (struct tally){.dropped = 0 - letters_dropped(tile->shown.world)};
    weft__forget_keyed_timers(tile);
    const weft_status status = weft_sched_begin(tile->shown.sched, dt);
    tile->ticking = !status;
    return !status || weft__tile_breaks(tile, status, "could not begin its tick");
}

static void end_tile(struct tile *tile) {
    weft_sched *const sched = tile->shown.sched;
    const weft_status status = weft_sched_end(sched);
    uint32_t place = 0;
    while (status && place < weft_sched_count(sched) && !weft_sched_system_at(sched, place)->status)
        place++;
    if (status) weft__tile_failed(tile, status, place, "its tick failed");
    tile->ticking = false;
    if (!weft__tile_is_as_set_up(tile, true)) return;
    tile->tally.entities = tile->shown.world->alive;
    tile->tally.dropped += letters_dropped(tile->shown.world);
}

static void run_interval(struct tile *tile, const void *arg) {
    const struct interval *const interval = arg;
    weft_sched *const sched = tile->shown.sched;
    const uint64_t start = weft__now_ns();
    if (interval->last) {
        (void)weft__tick_resume(tile->shown.world, "weft_cluster_tick");
        weft__tile_unpack(tile, interval->last);
        if (tile->synced) (void)weft_sched_run_stage(sched, interval->last->stage);
        weft__tile_tidy(tile);
    } else {
        (void)begin_tile(tile, interval->dt);
    }
    if (tile->failure.cause.breaks) return;
    if (interval->next) {
        (void)weft_sched_run_stage(sched, interval->next->stage - 1);
        weft__tile_pack(tile, interval->next);
    } else {
        end_tile(tile);
    }
    tile->tally.work_ns += weft__now_ns() - start;
}

/// Adds an index to a list that lacks it.
#define LIST_ONCE(memory, list, index)                                                             \
    (is_listed((list).at, (list).count, index) || VEC_PUSH(memory, list, index))

static bool add_to_sync_stage(const weft_cluster *cluster, struct sync_stage *sync_stage,
                              const struct system_state *system) {
    const weft_allocator *const memory = memory_of(cluster);
    const struct sync *const sync = system->sync;
    bool added = true;
    for (uint32_t i = 0; i < sync->space_count; i++)
        added &= LIST_ONCE(memory, sync_stage->spaces, handle_index(sync->spaces[i].id));
    for (uint32_t i = 0; i < sync->mailbox_count; i++)
        added &= LIST_ONCE(memory, sync_stage->mailboxes, handle_index(sync->mailboxes[i].id));
    for (uint32_t i = 0; i < sync->total_count; i++) {
        added &= VEC_PUSH(memory, sync_stage->totals,
                          (struct stage_total){sync->totals[i], system->user});
        sync_stage->parts_size +=
            resource_of(model_world(cluster), sync->totals[i].part)->type.size;
    }
    return added;
}

static bool is_enabled_sync(const struct planned_system *system) {
    return system->state->sync && system->enabled;
}

/// The next stage that has enabled syncs, or NULL. It leaves the last one alone.
static const struct sync_stage *sync_stage_after(weft_cluster *cluster,
                                                 const struct sync_stage *last) {
    const struct planned_system *const systems = cluster->model.systems.at;
    const uint32_t count = cluster->model.systems.count;
    uint32_t place = last ? last->place : 0;
    while (place < count &&
           (!is_enabled_sync(&systems[place]) || (last && systems[place].stage == last->stage)))
        place++;
    if (place == count) return NULL;
    const uint32_t turn = last ? !last->turn : 0;
    struct sync_stage *const sync_stage = &cluster->sync_stages[turn];
    sync_stage->stage = systems[place].stage;
    sync_stage->place = place;
    sync_stage->turn = turn;
    sync_stage->parts_size = sync_stage->spaces.count = sync_stage->mailboxes.count =
        sync_stage->totals.count = 0;
    for (; place < count && systems[place].stage == sync_stage->stage; place++) {
        if (is_enabled_sync(&systems[place]) &&
            !add_to_sync_stage(cluster, sync_stage, systems[place].state))
            weft__rank_has_no_memory(&cluster->peers, true);
    }
    return sync_stage;
}

static void run_intervals(weft_cluster *cluster, double dt) {
    const struct peers *const peers = &cluster->peers;
    for (struct interval interval = {.dt = dt}; !is_broken(peers); interval.last = interval.next) {
        interval.next = sync_stage_after(cluster, interval.last);
        if (!is_broken(peers))
            weft__each_tile(cluster, cluster->model.pinned, run_interval, &interval);
        if (!interval.next) break;
        if (!is_broken(peers)) weft__route_sync(cluster, interval.next);
    }
}

static void add_tally(struct tally *sum, const struct tally *more) {
    sum->entities += more->entities;
    sum->ghosts += more->ghosts;
    sum->migrants += more->migrants;
    sum->forwarded += more->forwarded;
    sum->dropped += more->dropped;
    sum->parcels += more->parcels;
    sum->parcel_bytes += more->parcel_bytes;
    sum->key_changes += more->key_changes;
    sum->bytes_sent += more->bytes_sent;
    sum->work_ns += more->work_ns;
}

/// The exchange that ends a tick has each rank's tally, and then its cancels.
static void agree_on_tick(weft_cluster *cluster) {
    struct peers *const peers = &cluster->peers;
    weft_cluster_report *const report = &cluster->report;
    for (uint32_t i = 0; i < cluster->tile_count; i++) {
        add_tally(&cluster->tally, &cluster->tiles[i]->tally);
        cluster->tiles[i]->cost_ns += cluster->tiles[i]->tally.work_ns;
    }
    cluster->tally.bytes_sent = peers->bytes_sent;
    weft__put_to_all(peers, &cluster->tally, sizeof cluster->tally);
    weft__send_cancels(cluster);
    (void)weft__exchange(peers);
    struct tally all = {0};
    for (uint32_t r = 0; !is_broken(peers) && r < rank_count(cluster); r++) {
        struct tally one;
        (void)take_item(&peers->at[r].body, &one, sizeof one);
        add_tally(&all, &one);
        if (one.work_ns > report->most_work_ns) report->most_work_ns = one.work_ns;
        weft__apply_cancels(cluster, &peers->at[r].body);
        weft__check_body(peers, r);
    }
    report->entities = all.entities;
    report->ghosts = all.ghosts;
    report->migrants = all.migrants;
    report->letters_forwarded = all.forwarded;
    report->letters_dropped = all.dropped;
    report->parcels = all.parcels;
    report->parcel_bytes = all.parcel_bytes;
    report->key_changes = all.key_changes;
    report->bytes_sent = all.bytes_sent;
    report->work_ns = all.work_ns;
}

/// A failure of the tick stays the call's first, unless the balancing breaks the cluster.
static void balance_if_due(weft_cluster *cluster) {
    const weft_cluster_desc *const desc = &cluster->desc;
    struct peers *const peers = &cluster->peers;
    const bool due = desc->balance_every && cluster->next_tick % desc->balance_every == 0 &&
                     rank_count(cluster) > 1;
    if (is_broken(peers) || !(due || desc->always_move)) return;
    const struct failure of_tick = peers->failure;
    peers->failure.cause = (struct cause){0};
    cluster->report.tiles_moved = weft__balance(cluster, desc->always_move);
    if (of_tick.cause.status && !is_broken(peers)) peers->failure = of_tick;
}

static void tick(weft_cluster *cluster, double dt) {
    struct peers *const peers = &cluster->peers;
    run_intervals(cluster, dt);
    if (!is_broken(peers)) agree_on_tick(cluster);
    // Only a broken cluster leaves any, and their worlds cannot be destroyed in mid-tick.
    for (uint32_t i = 0; i < cluster->tile_count; i++) {
        struct tile *const tile = cluster->tiles[i];
        if (tile->ticking) (void)weft_sched_end(tile->shown.sched);
        tile->ticking = false;
    }
    cluster->next_tick += !is_broken(peers);
    balance_if_due(cluster);
}

weft_status weft_cluster_tick(weft_cluster *cluster, double dt) {
    uint64_t bits;
    memcpy(&bits, &dt, sizeof bits);
    const weft_status refused = begin_call(cluster, CALL_TICK, bits, __func__);
    if (refused) return refused;
    struct peers *const peers = &cluster->peers;
    weft_cluster_report *const report = &cluster->report;
    const uint64_t start = weft__now_ns(), exchanges = peers->exchanges;
    *report = (weft_cluster_report){.tick = cluster->next_tick};
    cluster->tally = (struct tally){0};
    peers->bytes_sent = peers->exchange_ns = 0;
    if (isfinite(dt)) {
        tick(cluster, dt);
    } else {
        RANK_FAILS(peers, WEFT_ERR_INVALID, false, "weft_cluster_tick got a dt that is not finite");
        (void)weft__exchange(peers);
    }
    report->status = weft__call_end(peers);
    report->exchanges = (uint32_t)(peers->exchanges - exchanges);
    report->exchange_ns = peers->exchange_ns;
    report->wall_ns = weft__now_ns() - start;
    return report->status;
}
