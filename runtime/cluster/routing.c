// A sync's message to a rank is a list of records. A parcel between tiles of one rank is not
// copied.
#include "runtime/cluster/routing.h"

#include "ecs/storage/delivery.h"
#include "runtime/cluster/directory.h"

/// Each is one byte, and what it says follows.
enum record_kind {
    RECORD_PARCEL,     // from:2 to:2 block
    RECORD_KEY_CHANGE, // A `struct key_change`.
    RECORD_LETTER,     // An envelope and a value.
    RECORD_PARTS,      // tile:2, and its part of each total.
    RECORD_KINDS
};

static struct bytes *begin_record(weft_cluster *cluster, uint32_t rank, enum record_kind kind) {
    struct bytes *const body = weft__body_for(&cluster->peers, rank);
    put_number(body, kind, 1);
    return body;
}

static size_t letter_value_size(const weft_cluster *cluster, struct envelope envelope) {
    return mailbox_at(model_world(cluster), envelope.mailbox)->type.size;
}

static void put_letter(const weft_cluster *cluster, struct bytes *to,
                       struct received_letter letter) {
    put_bytes(to, &letter.envelope, sizeof letter.envelope);
    put_bytes(to, letter.value, letter_value_size(cluster, letter.envelope));
}

static bool take_letter(const weft_cluster *cluster, struct reader *from,
                        struct received_letter *letter) {
    const struct envelope *const envelope = &letter->envelope;
    if (!take_item(from, &letter->envelope, sizeof *envelope) ||
        !expect(from, envelope->key && envelope->mailbox < cluster->model.counts[KIND_MAILBOX])) {
        return false;
    }
    letter->value = take_bytes(from, letter_value_size(cluster, *envelope));
    return letter->value;
}

static void send_parcels(weft_cluster *cluster, struct tile *tile, const struct outbox *outbox) {
    for (uint32_t i = 0; i < outbox->parcels.count; i++) {
        const struct parcel *const parcel = outbox->parcels.at[i];
        if (!parcel->bytes.size) continue;
        tile->tally.parcels += parcel->to != tile->shown.number;
        tile->tally.parcel_bytes += parcel->to != tile->shown.number ? parcel->bytes.size : 0;
        if (cluster->by_number[parcel->to]) {
            PUT_ITEM(&cluster->by_number[parcel->to]->inbox, struct received_parcel,
                     tile->shown.number, reader_of(&parcel->bytes));
            continue;
        }
        struct bytes *const body =
            begin_record(cluster, cluster->owners[parcel->to], RECORD_PARCEL);
        put_number(body, tile->shown.number, 2);
        put_number(body, parcel->to, 2);
        put_block(body, parcel->bytes.at, parcel->bytes.size);
    }
}

static void send_to_directory(weft_cluster *cluster, struct tile *tile) {
    const size_t changes = ITEM_COUNT(tile->key_changes, struct key_change);
    for (size_t i = 0; i < changes; i++) {
        const struct key_change *const change = &ITEMS(tile->key_changes, struct key_change)[i];
        put_bytes(begin_record(cluster, keeper_of(cluster, change->key), RECORD_KEY_CHANGE), change,
                  sizeof *change);
    }
    tile->tally.key_changes += changes;
    struct reader letters = reader_of(&tile->forwarded);
    for (struct received_letter letter; letters.left && take_letter(cluster, &letters, &letter);) {
        put_letter(cluster,
                   begin_record(cluster, keeper_of(cluster, letter.envelope.key), RECORD_LETTER),
                   letter);
        cluster->peers.wish = true;
    }
    weft__bytes_clear(&tile->key_changes);
    weft__bytes_clear(&tile->forwarded);
}

static void send_parts(weft_cluster *cluster, const struct tile *tile,
                       const struct sync_stage *sync_stage) {
    for (uint32_t r = 0; sync_stage->totals.count && r < rank_count(cluster); r++) {
        struct bytes *const body = begin_record(cluster, r, RECORD_PARTS);
        put_number(body, tile->shown.number, 2);
        for (uint32_t i = 0; i < sync_stage->totals.count; i++) {
            const struct resource *const part =
                resource_of(tile->shown.world, sync_stage->totals.at[i].total.part);
            put_bytes(body, part->value, part->type.size);
        }
    }
}

/// NULL, and a fault of the reader, unless the next number is a tile of this rank.
static struct tile *take_own_tile(const weft_cluster *cluster, struct reader *from) {
    struct tile *const tile = cluster->by_number[take_index(from, 2, cluster->grid.count)];
    return expect(from, tile) ? tile : NULL;
}

static void read_record(weft_cluster *cluster, const struct sync_stage *sync_stage,
                        struct reader *from) {
    const uint32_t kind = take_index(from, 1, RECORD_KINDS);
    struct received_letter letter;
    if (kind == RECORD_KEY_CHANGE) {
        weft__directory_change(cluster, from);
    } else if (kind == RECORD_LETTER) {
        if (take_letter(cluster, from, &letter))
            put_bytes(&cluster->forwarded, &letter, sizeof letter);
    } else if (kind == RECORD_PARTS) {
        const uint32_t tile = take_index(from, 2, cluster->grid.count);
        cluster->parts[tile] = take_bytes(from, sync_stage->parts_size);
    } else {
        const uint32_t sender = take_index(from, 2, cluster->grid.count);
        struct tile *const tile = take_own_tile(cluster, from);
        const struct reader parcel = take_block(from);
        if (!from->failed) PUT_ITEM(&tile->inbox, struct received_parcel, sender, parcel);
    }
}

/// The model's own resources give the parts their alignment.
static void fold_totals(weft_cluster *cluster, const struct sync_stage *sync_stage) {
    for (uint32_t tile = 0; tile < cluster->grid.count; tile++) {
        if (!cluster->parts[tile])
            RANK_FAILS(&cluster->peers, WEFT_ERR_FORMAT, true, "rank %u got no totals from tile %u",
                       own_rank(cluster), tile);
    }
    size_t offset = 0;
    for (uint32_t i = 0; !is_broken(&cluster->peers) && i < sync_stage->totals.count; i++) {
        const struct stage_total *const next = &sync_stage->totals.at[i];
        const struct resource *const part = resource_of(model_world(cluster), next->total.part);
        void *const sum = resource_of(model_world(cluster), next->total.sum)->value;
        memcpy(sum, cluster->parts[0] + offset, part->type.size);
        for (uint32_t tile = 1; tile < cluster->grid.count; tile++) {
            memcpy(part->value, cluster->parts[tile] + offset, part->type.size);
            next->total.fold(sum, part->value, next->user);
        }
        offset += part->type.size;
    }
    memset((void *)cluster->parts, 0, cluster->grid.count * sizeof *cluster->parts);
}

/// The second exchange's records are all a tile:2 and a letter.
static void pass_letters_on(weft_cluster *cluster) {
    struct peers *const peers = &cluster->peers;
    for (size_t i = 0; i < ITEM_COUNT(cluster->forwarded, struct received_letter); i++) {
        const struct received_letter letter = ITEMS(cluster->forwarded, struct received_letter)[i];
        const uint32_t tile = weft__directory_tile(cluster, letter.envelope.key);
        cluster->tally.dropped += tile == NO_TILE;
        if (tile == NO_TILE) continue;
        struct bytes *const body = weft__body_for(peers, cluster->owners[tile]);
        put_number(body, tile, 2);
        put_letter(cluster, body, letter);
    }
    (void)weft__exchange(peers);
    for (uint32_t r = 0; r < rank_count(cluster); r++) {
        for (struct reader *const from = &peers->at[r].body; from->left;) {
            struct tile *const tile = take_own_tile(cluster, from);
            struct received_letter letter;
            if (take_letter(cluster, from, &letter))
                put_bytes(&tile->mailboxes[letter.envelope.mailbox].received, &letter,
                          sizeof letter);
        }
        weft__check_body(peers, r);
    }
}

void weft__route_sync(weft_cluster *cluster, const struct sync_stage *sync_stage) {
    struct peers *const peers = &cluster->peers;
    peers->wish = false;
    for (uint32_t i = 0; i < cluster->tile_count; i++) {
        struct tile *const tile = cluster->tiles[i];
        send_parcels(cluster, tile, &tile->outboxes[sync_stage->turn]);
        send_to_directory(cluster, tile);
        send_parts(cluster, tile, sync_stage);
    }
    (void)weft__exchange(peers);
    if (is_broken(peers)) return;
    weft__bytes_clear(&cluster->forwarded);
    for (uint32_t r = 0; r < rank_count(cluster); r++) {
        while (peers->at[r].body.left) read_record(cluster, sync_stage, &peers->at[r].body);
        weft__check_body(peers, r);
    }
    if (cluster->forwarded.failed) weft__rank_has_no_memory(peers, true);
    weft__directory_check(cluster, sync_stage->place);
    if (sync_stage->totals.count) fold_totals(cluster, sync_stage);
    if (peers->wish && !is_broken(peers)) pass_letters_on(cluster);
}
