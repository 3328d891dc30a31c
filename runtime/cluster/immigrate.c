// A migrant gets the next id. Its row is whole, with its bits, tags and timers, before an entry
// fires.
#include "runtime/cluster/immigrate.h"

#include "ecs/call/hooks.h"
#include "ecs/change/apply.h"
#include "ecs/core/buffer.h"
#include "ecs/mail/deliver.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/rows.h"
#include "ecs/storage/timers.h"
#include "ecs/storage/watch.h"
#include "runtime/cluster/key_scan.h"
#include "runtime/cluster/migrant.h"

/// Finds the migrant's archetype, and makes room for a row and an id.
static struct archetype *take_archetype(struct tile *tile, struct reader *from) {
    weft_world *const world = tile->shown.world;
    const struct component *components[WEFT_MAX_ENTITY_COMPONENTS];
    const uint32_t count = take_index(from, 2, WEFT_MAX_ENTITY_COMPONENTS + 1);
    for (uint32_t i = 0; i < count; i++) {
        components[i] =
            component_at(world, take_index(from, 2, count_of_kind(world, KIND_COMPONENT)));
        expect(from, !i || strcmp(components[i - 1]->type.named.name,
                                  components[i]->type.named.name) < 0);
    }
    if (from->failed) return damaged(tile), NULL;
    struct archetype *archetype = NULL;
    weft_status status = world->alive == world->max_entities ? WEFT_ERR_LIMIT
                         : weft__ids_reserve(world, 1)
                             ? weft__archetype_of(world, components, count, &archetype)
                             : WEFT_ERR_NO_MEMORY;
    if (!status && !has_room(archetype))
        status = weft__chunks_reserve(world, archetype, archetype->count + 1);
    if (status) weft__tile_breaks(tile, status, "has no room for an entity from another tile");
    return status ? NULL : archetype;
}

static bool take_value(struct tile *tile, struct reader *from, const struct type *type,
                       char *value) {
    if (!type->owns) return take_item(from, value, type->size) || damaged(tile);
    const struct reader block = take_block(from);
    memset(value, 0, type->size);
    if (!expect(from, !type->element || block.left % type->element->size == 0))
        return damaged(tile);
    if (!type->element)
        return type->desc.load(value, block.at, block.left, type->desc.user) ||
               hook_failed(tile, "load", type);
    const weft_status status = weft__buffer_splice(type->memory, value, shape_of(type), 0, 0,
                                                   block.at, block.left / type->element->size);
    return !status ||
           weft__tile_breaks(tile, status,
                             "has no room for the buffer of an entity from another tile");
}

/// Fills a row that has not been taken yet; after a failure it holds nothing.
static bool take_values(struct tile *tile, struct reader *from, struct place place) {
    const weft_world *const world = tile->shown.world;
    const struct archetype *const archetype = place.chunk->archetype;
    for (uint32_t column = 0; column < archetype->column_count; column++) {
        const struct type *const type =
            &component_at(world, archetype->columns[column].component)->type;
        if (take_value(tile, from, type, value_at(place.chunk, column, place.row))) continue;
        while (column--)
            detach(&component_at(world, archetype->columns[column].component)->type,
                   value_at(place.chunk, column, place.row), 0);
        return false;
    }
    return true;
}

static bool take_tags(struct tile *tile, struct reader *from, struct place place) {
    weft_world *const world = tile->shown.world;
    while (take_index(from, 1, 2)) {
        const char *const name = take_string(from);
        if (!expect(from, *name && strlen(name) <= WEFT_MAX_NAME)) break;
        const weft_tag tag = weft_tag_named(world, name);
        if (!tag.id || !weft__tags_reserve(world, place.chunk, 1)) return out_of_memory(tile);
        weft__tag_put(place, handle_index(tag.id), true);
    }
    return true;
}

static bool take_timer(struct tile *tile, struct reader *from, const struct mailbox *box,
                       weft_entity entity) {
    const uint64_t ticks = take_number(from, 8), id = take_number(from, 8);
    const char *const value = take_bytes(from, box->type.size);
    if (!expect(from, ticks && ticks <= WEFT_MAX_DELAY)) return true;
    struct stream *const stream = box->cursor.stream;
    weft__bytes_clear(&tile->scratch);
    PUT_ITEM(&tile->scratch, struct address, entity, 0);
    put_bytes(&tile->scratch, value, box->type.size);
    if (tile->scratch.failed ||
        !weft__timers_reserve(tile->shown.world, stream, timer_count(stream) + 1))
        return out_of_memory(tile);
    (void)weft__timer_add(stream->timers, ticks, id, tile->scratch.at);
    return true;
}

static bool take_mail(struct tile *tile, struct reader *from, weft_entity entity) {
    const weft_world *const world = tile->shown.world;
    for (uint32_t kind; (kind = take_index(from, 1, MAIL_KINDS)) != MAIL_END;) {
        const uint32_t index = take_index(from, 2, count_of_kind(world, KIND_MAILBOX));
        if (from->failed) break;
        const struct mailbox *const box = mailbox_at(world, index);
        if (kind == MAIL_TIMED) {
            if (!take_timer(tile, from, box, entity)) return false;
            continue;
        }
        const char *const value = take_bytes(from, box->type.size);
        if (!value) break;
        PUT_ITEM(&tile->mailboxes[index].carried, struct address, entity,
                 kind == MAIL_OPENED ? OPENED : 0);
        put_bytes(&tile->mailboxes[index].carried, value, box->type.size);
    }
    return true;
}

static bool take_in(struct tile *tile, struct reader *from) {
    weft_world *const world = tile->shown.world;
    const weft_key key = take_number(from, sizeof key);
    const struct archetype *const archetype = take_archetype(tile, from);
    if (!archetype) return false;
    const char *const masked = take_bytes(from, archetype->column_count + (size_t)1);
    if (!masked) return damaged(tile);
    if (!take_values(tile, from, next_row(world, archetype))) return false;

    weft_entity entity;
    const struct place place = add_entity(world, archetype, &entity);
    advance_clock(world, 1);
    PUT_ITEM(&tile->movers, struct mover, key, entity);
    for (uint32_t column = 0; column <= archetype->column_count; column++) {
        if (masked[column]) put_mask_bit(place, column, true);
    }
    const bool whole = take_tags(tile, from, place) && take_mail(tile, from, entity) &&
                       weft__know_key(tile, (uint32_t)entity, key);
    for (uint32_t column = 0; column < archetype->column_count; column++)
        mark_row(world, place, column);
    weft__update_membership(world, place, EVERY_WATCHER);
    fire_due(world, entity);
    return whole && (!from->failed || damaged(tile));
}

bool weft__immigrate(struct tile *tile, struct reader migrants) {
    while (migrants.left) {
        if (!take_in(tile, &migrants)) return false;
    }
    return true;
}

static void deliver_carried(weft_ctx *ctx) {
    struct tile *const tile = tile_of_world(ctx->world);
    struct mailbox *const box = weft_ctx_user(ctx);
    const struct bytes *const carried = &tile->mailboxes[box->type.named.index].carried;
    if (!weft__add_delivered(ctx, box, carried->at, carried->size / box->cursor.stream->stride))
        out_of_memory(tile);
}

bool weft__finish_immigration(struct tile *tile) {
    weft_world *const world = tile->shown.world;
    (void)finish_change(world, WEFT_OK); // The tick keeps a failure of the entries.
    for (uint32_t i = 0; i < count_of_kind(world, KIND_MAILBOX); i++) {
        struct bytes *const carried = &tile->mailboxes[i].carried;
        if (carried->failed) return out_of_memory(tile);
        if (carried->size)
            (void)weft__run_as_owner(world, NULL, deliver_carried, mailbox_at(world, i));
        weft__bytes_clear(carried);
    }
    return !tile->failure.cause.breaks;
}
