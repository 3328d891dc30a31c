// Leavers go in row order. Each is despawned as usual, but for the removal logs.
#include "runtime/cluster/emigrate.h"

#include "ecs/change/apply.h"
#include "ecs/change/spawn.h"
#include "ecs/core/buffer.h"
#include "ecs/mail/deliver.h"
#include "ecs/storage/tags.h"
#include "ecs/storage/timers.h"
#include "runtime/cluster/key_scan.h"
#include "runtime/cluster/migrant.h"
#include "runtime/cluster/parcel.h"

#define LEAVING UINT64_MAX // As a known key's scan.

struct leaver {
    weft_entity entity;
    uint32_t to;
};

static const struct grid *cut_grid(const struct tile *tile) {
    return &space_at(tile->shown.world, tile->cluster->model.space)->grid;
}

uint32_t weft__home_of(const struct tile *tile, weft_entity entity) {
    const char *const position =
        present_value(place_of(tile->shown.world, entity), tile->cluster->model.position);
    if (!position) return tile->shown.number;
    double at[AXES];
    read_position(cut_grid(tile), position, at);
    return is_in_grid(cut_grid(tile), at) ? tile_of(&tile->cluster->grid, at) : tile->shown.number;
}

static void list_leavers(struct tile *tile) {
    const struct grid grid = *cut_grid(tile);
    const struct extent own = weft__tile_interior(&tile->cluster->grid, &tile->shown, 0);
    weft__bytes_clear(&tile->scratch);
    for (struct chunk_walk walk =
             weft__walk_chunks(tile->shown.world, tile->cluster->model.position);
         weft__next_chunk(&walk);) {
        const size_t size = walk.chunk->archetype->columns[walk.column].size;
        const char *position = value_at(walk.chunk, walk.column, 0);
        for (uint32_t row = 0, count = walk.chunk->count; row < count; row++, position += size) {
            double at[AXES];
            read_position(&grid, position, at);
            if (LIKELY(is_inside(&own, at))) continue;
            const weft_entity entity = entities_of(walk.chunk)[row];
            const uint32_t to = weft__home_of(tile, entity);
            if (to == tile->shown.number) continue;
            PUT_ITEM(&tile->scratch, struct leaver, entity, to);
            tile->known.at[(uint32_t)entity].scan = LEAVING;
        }
    }
}

/// The letters that wait for a leaver stay in their place, and will find it by its key.
static void readdress_letters(const struct tile *tile, const struct mailbox *box) {
    const struct waiting waiting = waiting_letters(box);
    for (size_t i = 0; i < waiting.count; i++) {
        char *const letter = waiting.letters + i * box->cursor.stream->stride;
        struct address address;
        memcpy(&address, letter, sizeof address);
        if (!locate(tile->shown.world, address.entity).chunk) continue;
        const struct known_key known = tile->known.at[(uint32_t)address.entity];
        if (known.scan == LEAVING && known.key)
            memcpy(letter, &(struct address){0, known.key}, sizeof address);
    }
}

static bool put_value(struct bytes *to, const struct type *type, const char *value) {
    if (type->element) {
        const struct elements elements = elements_of(type, value);
        put_block(to, elements.at, (size_t)elements.count * type->element->size);
    } else if (type->owns) {
        const size_t start = begin_block(to);
        const weft_sink sink = weft__bytes_sink(to);
        if (!type->desc.save(value, &sink, type->desc.user)) return to->failed;
        end_block(to, start);
    } else {
        put_bytes(to, value, type->size);
    }
    return true;
}

static bool put_row(struct tile *tile, struct bytes *to, struct place place) {
    const weft_world *const world = tile->shown.world;
    const struct archetype *const archetype = place.chunk->archetype;
    put_number(to, archetype->column_count, 2);
    for (uint32_t column = 0; column < archetype->column_count; column++)
        put_number(to, archetype->columns[column].component, 2);
    for (uint32_t column = 0; column <= archetype->column_count; column++)
        put_number(to, is_masked(place.chunk, column, place.row), 1);
    for (uint32_t column = 0; column < archetype->column_count; column++) {
        const struct type *const type =
            &component_at(world, archetype->columns[column].component)->type;
        if (!put_value(to, type, value_at(place.chunk, column, place.row)))
            return hook_failed(tile, "save", type);
    }
    for (const struct named *tag = NULL;
         has_tags(place.chunk) && (tag = weft__tag_after(world, place, tag));) {
        put_number(to, 1, 1);
        put_bytes(to, tag->name, strlen(tag->name) + 1);
    }
    put_number(to, 0, 1);
    return true;
}

static void put_timers(struct bytes *to, const struct mailbox *box, weft_entity entity) {
    struct timers *const timers = box->cursor.stream->timers;
    const size_t count = weft__timers_list(timers, &(struct address){entity, 0});
    for (size_t i = 0; i < count; i++) {
        struct timer *const timer = timers->listed[i].timer;
        put_number(to, MAIL_TIMED, 1);
        put_number(to, box->type.named.index, 2);
        put_number(to, timer->due - timers->now, 8);
        put_number(to, timer->id, 8);
        put_bytes(to, timer_value(timer) + sizeof(struct address), box->type.size);
        weft__timer_remove(timers, timer);
    }
}

static void put_delivered(struct bytes *to, const struct mailbox *box, weft_entity entity) {
    const struct delivery *const delivery = box->delivery;
    const struct recipient *const recipient = delivery ? recipient_of(delivery, entity) : NULL;
    if (!recipient) return;
    bool *const unopened = &delivery->unopened[recipient - delivery->recipients];
    for (size_t n = 0; n < recipient->count; n++) {
        put_number(to, *unopened ? MAIL_UNOPENED : MAIL_OPENED, 1);
        put_number(to, box->type.named.index, 2);
        put_bytes(to, delivery->values + (recipient->first + n) * box->type.size, box->type.size);
    }
    *unopened = false; // They are not dropped here.
}

static bool send_away(struct tile *tile, struct outbox *outbox, struct leaver leaver) {
    weft_world *const world = tile->shown.world;
    struct bytes *const to =
        section_for(memory_of(tile->cluster), outbox, leaver.to, SECTION_MIGRANTS);
    if (!to) return out_of_memory(tile);
    struct known_key *const known = &tile->known.at[(uint32_t)leaver.entity];
    put_number(to, known->key, sizeof(weft_key));
    tell_directory(tile, known->key, tile->shown.number, leaver.to);
    PUT_ITEM(&tile->movers, struct mover, known->key, 0);
    tile->known_count -= known->key != 0;
    *known = (struct known_key){0};

    const struct place place = place_of(world, leaver.entity);
    if (!put_row(tile, to, place)) return false;
    for (uint32_t i = 0; i < count_of_kind(world, KIND_MAILBOX); i++) {
        put_timers(to, mailbox_at(world, i), leaver.entity);
        put_delivered(to, mailbox_at(world, i), leaver.entity);
    }
    put_number(to, MAIL_END, 1);
    world->change.removals_logged = true;
    const weft_status status = weft__despawn(world, leaver.entity, place);
    world->change.removals_logged = false;
    return !status || weft__tile_breaks(tile, status, "could not send an entity away");
}

bool weft__emigrate(struct tile *tile, struct outbox *outbox) {
    weft_world *const world = tile->shown.world;
    list_leavers(tile);
    if (tile->scratch.failed) return out_of_memory(tile);
    const size_t count = ITEM_COUNT(tile->scratch, struct leaver);
    for (uint32_t i = 0; count && i < count_of_kind(world, KIND_MAILBOX); i++)
        readdress_letters(tile, mailbox_at(world, i));
    bool sent = true;
    for (size_t i = 0; sent && i < count; i++)
        sent = send_away(tile, outbox, ITEMS(tile->scratch, struct leaver)[i]);
    tile->tally.migrants += count;
    (void)finish_change(world, WEFT_OK); // The tick keeps a failure of the exits.
    return sent;
}
