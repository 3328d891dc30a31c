// A tile takes what it receives in order of sending tile, so that no rank's order shows.
#include "runtime/cluster/tile_sync.h"

#include <stdlib.h>

#include "ecs/call/violation.h"
#include "ecs/mail/deliver.h"
#include "ecs/space/build.h"
#include "runtime/cluster/emigrate.h"
#include "runtime/cluster/ghosts.h"
#include "runtime/cluster/immigrate.h"
#include "runtime/cluster/key_scan.h"
#include "runtime/cluster/letters.h"
#include "runtime/cluster/parcel.h"

void weft__tile_pack(struct tile *tile, const struct sync_stage *sync_stage) {
    struct outbox *const outbox = &tile->outboxes[sync_stage->turn];
    weft__outbox_clear(memory_of(tile->cluster), outbox);
    bool packed = weft__tile_is_as_set_up(tile, true) && weft__scan_keys(tile);
    if (tile->cluster->grid.count > 1) {
        for (uint32_t i = 0; packed && i < sync_stage->spaces.count; i++)
            packed = weft__send_ghosts(tile, outbox,
                                       space_at(tile->shown.world, sync_stage->spaces.at[i]));
        packed = packed && weft__emigrate(tile, outbox);
    }
    for (uint32_t i = 0; packed && i < sync_stage->mailboxes.count; i++)
        packed = weft__sort_letters(tile, sync_stage->mailboxes.at[i], sync_stage->place);
    if (packed && (!weft__outbox_close(outbox) || tile->key_changes.failed)) out_of_memory(tile);
}

static int by_sender(const void *left, const void *right) {
    const struct received_parcel *const a = left, *const b = right;
    return (a->from > b->from) - (a->from < b->from);
}

static bool open_parcel(struct tile *tile, struct reader parcel) {
    while (parcel.left) {
        const uint32_t section = (uint32_t)take_number(&parcel, 4);
        const struct reader block = take_block(&parcel);
        if (parcel.failed) return damaged(tile);
        if (!(section == SECTION_MIGRANTS ? weft__immigrate(tile, block)
                                          : weft__receive_ghosts(tile, section, block)))
            return false;
    }
    return true;
}

void weft__tile_unpack(struct tile *tile, const struct sync_stage *sync_stage) {
    struct received_parcel *const parcels = ITEMS(tile->inbox, struct received_parcel);
    const size_t count = ITEM_COUNT(tile->inbox, struct received_parcel);
    if (count) qsort(parcels, count, sizeof *parcels, by_sender);
    bool whole = !tile->inbox.failed || out_of_memory(tile);
    for (size_t i = 0; whole && i < count; i++) whole = open_parcel(tile, parcels[i].bytes);
    weft__bytes_clear(&tile->inbox);
    whole &= weft__finish_immigration(tile);
    for (uint32_t i = 0; whole && i < tile->cluster->model.counts[KIND_MAILBOX]; i++)
        whole = weft__merge_letters(tile, i);
    for (uint32_t i = 0; whole && i < tile->cluster->model.counts[KIND_SPACE]; i++) {
        if (!is_listed(sync_stage->spaces.at, sync_stage->spaces.count, i))
            whole = weft__follow_migrants(tile, space_at(tile->shown.world, i));
    }
    weft__bytes_clear(&tile->movers);
    tile->synced = whole;
}

void weft__tile_tidy(struct tile *tile) {
    const uint32_t *const counts = tile->cluster->model.counts;
    tile->synced = false;
    for (uint32_t i = 0; i < counts[KIND_SPACE]; i++) {
        weft__bytes_clear(&tile->spaces[i].runs);
        tile->spaces[i].halo.run_count = 0;
    }
    for (uint32_t i = 0; i < counts[KIND_MAILBOX]; i++) (void)weft__return_letters(tile, i);
}

static void deliver(weft_ctx *ctx, struct tile *tile, struct mailbox *box) {
    struct bytes *const letters = &tile->mailboxes[box->type.named.index].letters;
    if (!weft__deliver_letters(ctx, box, NULL, letters->at,
                               letters->size / box->cursor.stream->stride))
        out_of_memory(tile);
    weft__bytes_clear(letters);
}

void weft__tile_sync(weft_ctx *ctx) {
    const weft_world *const world = ctx->world;
    struct tile *const tile = tile_of_world(world);
    const struct sync *const sync = ctx->system->sync;
    if (!tile->synced) {
        weft__violate(ctx, WEFT_ERR_ORDER,
                      "ran without the other tiles; tick a tile and enable its syncs only through "
                      "its cluster");
        return;
    }
    for (uint32_t i = 0; i < sync->space_count; i++)
        weft__space_build(ctx, space_at(world, handle_index(sync->spaces[i].id)));
    for (uint32_t i = 0; i < sync->mailbox_count; i++)
        deliver(ctx, tile, mailbox_at(world, handle_index(sync->mailboxes[i].id)));
    for (uint32_t i = 0; i < sync->total_count; i++) {
        const struct resource *const sum =
            resource_of(model_world(tile->cluster), sync->totals[i].sum);
        memcpy(resource_of(world, sync->totals[i].sum)->value, sum->value, sum->type.size);
    }
}
