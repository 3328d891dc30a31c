// All letters from one tile to one entity take the same way, so their order holds. Keys are found
// by one pass over the tile's own, against a table of the few that letters have.
#include "runtime/cluster/letters.h"

#include <stdlib.h>

#include "ecs/mail/deliver.h"

static bool want_key(const struct tile *tile, struct key_table *wanted, weft_key key) {
    if (!key || (wanted->used && key_entry_for(wanted, key)->key)) return true;
    return weft__key_add(memory_of(tile->cluster), wanted, key, NO_INDEX);
}

/// Gives each key the slot of the first entity that has it.
static void find_holders(const struct tile *tile, const struct key_table *wanted) {
    if (!wanted->used) return;
    // Most keys are not wanted, and this says so without a branch that mispredicts.
    uint64_t filter[512] = {0};
    for (size_t i = 0; i < wanted->capacity; i++) {
        const uint64_t bit = wanted->entries[i].key * 0x9e3779b97f4a7c15U >> 49;
        filter[bit / 64] |= row_bit(bit);
    }
    for (struct chunk_walk walk = weft__walk_chunks(tile->shown.world, tile->cluster->model.key);
         weft__next_chunk(&walk);) {
        const weft_key *const keys = (const weft_key *)(void *)value_at(walk.chunk, walk.column, 0);
        for (uint32_t row = 0, count = walk.chunk->count; row < count; row++) {
            if (!bit_at(filter, keys[row] * 0x9e3779b97f4a7c15U >> 49)) continue;
            struct key_entry *const entry = key_entry_for(wanted, keys[row]);
            if (entry->key && entry->value == NO_INDEX && !is_masked(walk.chunk, walk.column, row))
                entry->value = (uint32_t)entities_of(walk.chunk)[row];
        }
    }
}

/// 0 if the tile lacks the key.
static weft_entity holder_of(const struct tile *tile, const struct key_table *wanted,
                             weft_key key) {
    const uint32_t slot = key_entry_for(wanted, key)->value;
    return slot == NO_INDEX
               ? 0
               : (weft_entity)tile->shown.world->records.at[slot].generation << 32 | slot;
}

static struct address address_of(const char *letter) {
    struct address address;
    memcpy(&address, letter, sizeof address);
    return address;
}

static void refuse_ghost(struct tile *tile, const struct mailbox *box, uint32_t place) {
    weft__note_failure(
        &tile->failure,
        (struct cause){.status = WEFT_ERR_INVALID, .tile = tile->shown.number, .place = place},
        "tile %u sent a letter of mailbox %s to entity 0, which is what a point of another tile "
        "has; "
        "send to the point's key, with WEFT_SEND_KEY",
        tile->shown.number, box->type.named.name);
}

bool weft__sort_letters(struct tile *tile, uint32_t mailbox, uint32_t place) {
    struct mailbox *const box = mailbox_at(tile->shown.world, mailbox);
    const struct waiting waiting = waiting_letters(box);
    const size_t stride = box->cursor.stream->stride;
    struct bytes *const kept = &tile->mailboxes[mailbox].letters;
    struct key_table wanted = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < waiting.count; i++)
        whole = want_key(tile, &wanted, address_of(waiting.letters + i * stride).key);
    if (whole) find_holders(tile, &wanted);
    for (size_t i = 0; whole && i < waiting.count; i++) {
        const char *const letter = waiting.letters + i * stride;
        const struct address address = address_of(letter);
        const weft_entity entity =
            address.key ? holder_of(tile, &wanted, address.key) : address.entity;
        if (entity || !address.key) {
            if (!entity) refuse_ghost(tile, box, place);
            PUT_ITEM(kept, struct address, entity, 0);
            put_bytes(kept, letter + sizeof address, box->type.size);
        } else {
            PUT_ITEM(&tile->forwarded, struct envelope, address.key, (uint32_t)i, (uint16_t)mailbox,
                     (uint16_t)tile->shown.number);
            put_bytes(&tile->forwarded, letter + sizeof address, box->type.size);
            tile->tally.forwarded++;
        }
    }
    weft__key_table_free(memory_of(tile->cluster), &wanted);
    take_waiting_letters(box);
    return (whole && !kept->failed && !tile->forwarded.failed) || out_of_memory(tile);
}

static int by_sending_order(const void *left, const void *right) {
    const struct envelope *const a = left, *const b = right;
    if (a->from != b->from) return a->from < b->from ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

bool weft__merge_letters(struct tile *tile, uint32_t mailbox) {
    struct tile_mailbox *const own = &tile->mailboxes[mailbox];
    struct received_letter *const received = ITEMS(own->received, struct received_letter);
    const size_t count = ITEM_COUNT(own->received, struct received_letter),
                 kept = own->letters.size;
    const size_t size = mailbox_at(tile->shown.world, mailbox)->type.size,
                 stride = sizeof(struct address) + size;
    struct key_table wanted = {0};
    bool whole = !own->received.failed && (!count || extend(&own->letters, count * stride));
    size_t earlier = 0;
    for (size_t i = 0; whole && i < count; i++) {
        whole = want_key(tile, &wanted, received[i].envelope.key);
        earlier += received[i].envelope.from < tile->shown.number;
    }
    if (whole && count) {
        qsort(received, count, sizeof *received, by_sending_order);
        find_holders(tile, &wanted);
        memmove(own->letters.at + earlier * stride, own->letters.at, kept);
    }
    for (size_t i = 0; whole && i < count; i++) {
        char *const to = own->letters.at + i * stride + (i < earlier ? 0 : kept);
        memcpy(to, &(struct address){holder_of(tile, &wanted, received[i].envelope.key), 0},
               sizeof(struct address));
        memcpy(to + sizeof(struct address), received[i].value, size);
    }
    weft__key_table_free(memory_of(tile->cluster), &wanted);
    weft__bytes_clear(&own->received);
    return whole || out_of_memory(tile);
}

bool weft__return_letters(struct tile *tile, uint32_t mailbox) {
    struct bytes *const letters = &tile->mailboxes[mailbox].letters;
    if (!letters->size) return true;
    struct stream *const stream = mailbox_at(tile->shown.world, mailbox)->cursor.stream;
    const bool returned =
        weft__stream_append(tile->shown.world, stream, letters->at, letters->size / stream->stride);
    weft__bytes_clear(letters);
    return returned || out_of_memory(tile);
}
