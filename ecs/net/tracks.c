// Rows are compared with those of the previous snapshot as plain bytes, and only a value that
// differs there is compared by its fields. An owned entity's fields change at any difference, since
// its owner gets them exactly; another's change when they round to another step.
#include "ecs/net/tracks.h"

#include "ecs/core/check.h"
#include "ecs/net/pair_index.h"
#include "ecs/net/record_writer.h"
#include "ecs/storage/tags.h"

/// One track that is being brought up to date.
struct updating {
    weft_sender *sender;
    struct lane *lane;
    struct track *track;
    uint32_t number;
};

uint32_t weft__owner_at(const weft_sender *sender, struct place place) {
    uint32_t owner = 0;
    if (sender->owner != NO_INDEX && presence_at(place, sender->owner) == WEFT_ENABLED)
        memcpy(&owner, raw_value(place, sender->owner), sizeof owner);
    return owner;
}

void weft__track_end(weft_sender *sender, uint32_t track) {
    weft__parts_free(sender->protocol.memory, sender->tracks.at[track].parts,
                     sender->protocol.items.at);
    sender->tracks.at[track] = (struct track){0};
}

static void reset(const struct updating *updating) {
    updating->track->reset = updating->sender->changed.at[updating->number] =
        updating->sender->frame;
}

ALWAYS_INLINE void note_change(const struct updating *updating, struct part *part) {
    const uint32_t frame = part->changed = updating->sender->frame;
    if (part->item >= updating->track->first_large) {
        updating->track->large_changed = frame;
    } else {
        updating->sender->changed.at[updating->number] = frame;
        updating->track->shared_until = 0;
    }
}

/// Sends more of the items through the channel, if the others have outgrown a record.
static void keep_small(const struct updating *updating) {
    struct track *const track = updating->track;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < track->parts->count; i++) {
        const struct part *const part = &track->parts->at[i];
        if (part->item >= track->first_large) return;
        bits += weft__part_most_bits(track->parts, part, item_at(updating->sender, part->item));
        if (bits <= updating->sender->record_bits) continue;
        track->first_large = part->item;
        share_flag(&updating->sender->has_large);
        reset(updating);
    }
}

ALWAYS_INLINE void update_struct(const struct updating *updating, struct part *part,
                                 const struct item *item, const char *value) {
    const struct track *const track = updating->track;
    char *const kept = part_bytes(track->parts, part);
    uint32_t *const changed = part_notes(track->parts, part, item);
    const uint32_t frame = updating->sender->frame;
    const bool exact = track->owner;
    bool any = false;
    for (uint32_t i = 0, count = item->codec_count; i < count; i++) {
        const struct codec *const codec = &item->codecs[i];
        if (same_field(codec, kept, value, exact)) continue;
        if (codec->fine_bits && !same_coarse_bits(codec, kept, value)) changed[count + i] = frame;
        copy_value(kept + codec->offset, value + codec->offset,
                   (size_t)codec->count * codec->width);
        changed[i] = frame;
        any = true;
    }
    if (any) note_change(updating, part);
}

static bool same_list(const struct item *item, struct item_value a, struct item_value b,
                      bool exact) {
    if (a.count != b.count) return false;
    if (!a.count || memcmp(a.at, b.at, size_of_value(item, a)) == 0) return true;
    for (size_t at = 0; at < size_of_value(item, a); at += item->stride) {
        for (uint32_t i = 0; i < item->codec_count; i++) {
            if (!same_field(&item->codecs[i], a.at + at, b.at + at, exact)) return false;
        }
    }
    return true;
}

static void update_part(const struct updating *updating, uint32_t number, struct item_value value) {
    weft_sender *const sender = updating->sender;
    struct track *const track = updating->track;
    const struct item *const item = item_at(sender, number);
    struct part *part = find_part(track->parts, number);
    const struct item_value kept = part_value(track->parts, part, item);
    if (!kept.presence && !value.presence) return;
    if (!part || !kept.presence || !value.presence ||
        (is_list(item) && !same_list(item, kept, value, track->owner))) {
        const weft_allocator *const memory = sender->protocol.memory;
        if (!part) part = weft__part_add(memory, &track->parts, sender->protocol.items.at, number);
        if (!part || !weft__part_set(memory, track->parts, part, item, value)) {
            updating->lane->status = WEFT_ERR_NO_MEMORY;
            return;
        }
        uint32_t *const changed = part_notes(track->parts, part, item);
        for (uint32_t i = 0; i < item->notes_room / sizeof *changed; i++)
            changed[i] = sender->frame;
        keep_small(updating);
        note_change(updating, part);
    } else if (!is_list(item)) {
        update_struct(updating, part, item, value.at);
    }
    if (kept.presence == value.presence) return;
    part->presence = (uint8_t)value.presence;
    part->presence_changed = sender->frame;
    note_change(updating, part);
}

/// A value that could not be read stays as it was.
static void update_if_read(const struct updating *updating, uint32_t item, weft_status status,
                           const struct item_value *value) {
    if (!status) {
        update_part(updating, item, *value);
    } else if (updating->lane->status != WEFT_ERR_NO_MEMORY) {
        updating->lane->status = status;
    }
}

static void read_from_row(const struct updating *updating, uint32_t item, struct place place) {
    struct item_value value;
    const weft_status status =
        weft__value_at(updating->sender->protocol.types, item_at(updating->sender, item),
                       place.chunk, place.row, &updating->lane->scratch, &value);
    update_if_read(updating, item, status, &value);
}

static void read_pairs(const struct updating *updating, uint32_t item) {
    const weft_sender *const sender = updating->sender;
    struct item_value value;
    weft_status status = WEFT_OK;
    if (!weft__pairs_listed(sender, item, updating->number, &updating->lane->scratch, &value)) {
        status = WEFT_ERR_NO_MEMORY;
    } else if (size_of_value(item_at(sender, item), value) > WEFT_NET_MAX_VALUE) {
        status = weft__fail(sender->protocol.types, WEFT_ERR_LIMIT,
                            "one entity's pairs of %s are over the %d bytes that can replicate",
                            item_at(sender, item)->name, WEFT_NET_MAX_VALUE);
    }
    update_if_read(updating, item, status, &value);
}

static struct updating updating_of(weft_sender *sender, struct lane *lane, uint32_t track) {
    return (struct updating){sender, lane, &sender->tracks.at[track], track};
}

static void start_track(const struct updating *updating, weft_entity entity) {
    weft__track_end(updating->sender, updating->number);
    updating->track->entity = entity;
    updating->track->first_large = (uint16_t)updating->sender->protocol.state_count;
    reset(updating);
}

static void read_entity(const struct updating *updating, struct place place) {
    const weft_sender *const sender = updating->sender;
    struct track *const track = updating->track;
    const weft_entity entity = entities_of(place.chunk)[place.row];
    if (track->entity != entity) start_track(updating, entity);
    const uint32_t owner = weft__owner_at(sender, place);
    if (track->owner != owner) reset(updating);
    track->owner = owner;
    track->refreshed = sender->frame;
    for (uint32_t item = 0; item < sender->protocol.state_count; item++) {
        const enum role role = item_at(sender, item)->role;
        if (role == ROLE_RELATION) read_pairs(updating, item);
        if (role < ROLE_RELATION) read_from_row(updating, item, place);
    }
}

static void read_resources(weft_sender *sender) {
    const struct updating updating = updating_of(sender, sender->lanes.at, RESOURCES);
    if (!updating.track->reset) start_track(&updating, 0);
    for (uint32_t i = 0; i < sender->protocol.state_count; i++) {
        const struct item *const item = item_at(sender, i);
        if (item->role != ROLE_RESOURCE) continue;
        const struct snapshot_array *const array =
            array_at(sender->snapshot, KIND_RESOURCE, item->index);
        if (!array || (sender->previous && updating.track->reset != sender->frame &&
                       array == array_at(sender->previous, KIND_RESOURCE, item->index))) {
            continue;
        }
        struct item_value value;
        const weft_status status = weft__value_open(sender->protocol.types, item, array->values,
                                                    &updating.lane->scratch, &value);
        update_if_read(&updating, i, status, &value);
    }
}

static void pairs_changed(weft_sender *sender, uint32_t item, uint32_t track) {
    const struct updating updating = updating_of(sender, sender->lanes.at, track);
    // The others are read whole, later in this frame.
    if (locate_in_snapshot(sender->snapshot, updating.track->entity).chunk)
        read_pairs(&updating, item);
}

static void review(weft_sender *sender, uint32_t number) {
    struct track *const track = &sender->tracks.at[number];
    if (!sender->viewers.at[number]) {
        if (track->reset) weft__track_end(sender, number);
    } else if (number != RESOURCES && (!track->reset || !sender->previous) &&
               track->refreshed != sender->frame) {
        track->refreshed = sender->frame;
        lane_has(sender->lanes.at, VEC_PUSH(sender->protocol.memory, sender->stale, number));
    }
}

void weft__tracks_prepare(weft_sender *sender) {
    sender->stale.count = 0;
    for (uint32_t track = 0; !sender->previous && track < sender->tracks.count; track++)
        review(sender, track);
    for (uint32_t lane = 0; lane < sender->lanes.count; lane++) {
        const number_vec *const touched = &sender->lanes.at[lane].touched;
        for (uint32_t i = 0; i < touched->count; i++) review(sender, touched->at[i]);
    }
    if (sender->viewers.at[RESOURCES]) read_resources(sender);
    for (uint32_t item = 0; item < sender->protocol.state_count; item++) {
        if (item_at(sender, item)->role == ROLE_RELATION)
            lane_has(sender->lanes.at, weft__pairs_index(sender, item, pairs_changed));
    }
}

void weft__tracks_start(weft_sender *sender, uint32_t lane) {
    const weft_snapshot *const snapshot = sender->snapshot;
    const uint64_t count = sender->stale.count;
    for (uint64_t i = count * lane / sender->lanes.count;
         i < count * (lane + 1) / sender->lanes.count; i++) {
        const uint32_t slot = sender->stale.at[i] - 1;
        if (slot >= snapshot->slots) continue;
        const struct place place = locate_in_snapshot(
            snapshot, (weft_entity)record_at(snapshot, slot)->generation << 32 | slot);
        const struct updating updating = updating_of(sender, &sender->lanes.at[lane], slot + 1);
        if (place.chunk) read_entity(&updating, place);
    }
}

/// A bit for each of `count` values, up to 64, that differs between the two arrays.
ALWAYS_INLINE uint64_t unequal_of_size(const char *a, const char *b, uint32_t count, size_t size) {
    uint64_t rows = 0;
    for (uint32_t i = count; i--;) {
        uint64_t difference = 0;
        for (size_t at = i * size; at < (i + 1) * size; at += 8) {
            uint64_t left = 0, right = 0;
            memcpy(&left, a + at, min_size(size, 8));
            memcpy(&right, b + at, min_size(size, 8));
            difference |= left ^ right;
        }
        rows = rows * 2 + (difference != 0);
    }
    return rows;
}

static uint64_t unequal(const void *a, const void *b, uint32_t count, size_t size) {
    if (a == b || memcmp(a, b, count * size) == 0) return 0;
    if (size == 4) return unequal_of_size(a, b, count, 4);
    if (size == 8) return unequal_of_size(a, b, count, 8);
    if (size == 16) return unequal_of_size(a, b, count, 16);
    if (size % 8 == 0 && size <= CACHE_LINE) return unequal_of_size(a, b, count, size);
    uint64_t rows = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bool differs = memcmp((const char *)a + i * size, (const char *)b + i * size, size);
        rows |= (uint64_t)differs << i;
    }
    return rows;
}

/// Up to 64 rows of a chunk, beside the chunk of the same id in the previous snapshot.
struct row_word {
    struct chunk *now;
    const struct chunk *before;
    uint32_t word, common; // So many of the rows are in both, in one archetype.
};

static uint64_t unequal_in_column(struct row_word rows, uint32_t column) {
    const struct held_column *const held = held_column_of(rows.now, column);
    if (held && held == held_column_of(rows.before, column)) return 0;
    return unequal(value_at(rows.now, column, (size_t)rows.word * 64),
                   value_at(rows.before, column, (size_t)rows.word * 64), rows.common,
                   rows.now->archetype->columns[column].size);
}

static uint64_t tag_word(const struct chunk *chunk, uint32_t tag, uint32_t word) {
    const uint64_t *const mask = weft__tag_mask(chunk, tag);
    return mask ? mask[word] : 0;
}

/// The rows that differ in more than their replicated values.
static uint64_t unlike_rows(const weft_sender *sender, struct row_word rows) {
    if (!rows.common) return UINT64_MAX;
    const size_t first = (size_t)rows.word * 64;
    uint64_t unlike =
        ~low_bits(rows.common) |
        unequal(entities_of(rows.now) + first, entities_of(rows.before) + first, rows.common, 8);
    const struct archetype *const archetype = rows.now->archetype;
    for (uint32_t i = 0; (rows.now->masked || rows.before->masked) && i <= archetype->column_count;
         i++)
        unlike |= mask_of(rows.now, i)[rows.word] ^ mask_of(rows.before, i)[rows.word];
    for (uint32_t i = 0;
         (has_tags(rows.now) || has_tags(rows.before)) && i < sender->protocol.state_count; i++) {
        const struct item *const item = item_at(sender, i);
        if (item->role != ROLE_TAG) continue;
        unlike |= tag_word(rows.now, item->index, rows.word) ^
                  tag_word(rows.before, item->index, rows.word);
    }
    const uint32_t owner =
        sender->owner == NO_INDEX ? NO_COLUMN : column_of(archetype, sender->owner);
    return owner == NO_COLUMN ? unlike : unlike | unequal_in_column(rows, owner);
}

/// Keeps the rows that someone sees, and starts to load their tracks.
static uint64_t seen_rows(const weft_sender *sender, const weft_entity *entities, uint64_t rows) {
    uint64_t seen = 0;
    EACH_BIT(bit, rows) {
        const uint32_t track = track_of(entities[bit]);
        seen |= (uint64_t)(sender->viewers.at[track] != 0) << bit;
        __builtin_prefetch(&sender->tracks.at[track]);
    }
    return seen;
}

static void update_column(weft_sender *sender, struct lane *lane, struct row_word rows,
                          uint32_t column, uint64_t written) {
    const uint32_t number =
        item_of_component(&sender->protocol, rows.now->archetype->columns[column].component);
    const struct item *const item = item_at(sender, number);
    EACH_BIT(bit, written) {
        const struct place place = {rows.now, rows.word * 64 + (uint32_t)bit};
        const struct updating updating =
            updating_of(sender, lane, track_of(entities_of(rows.now)[place.row]));
        struct part *const part = find_part(updating.track->parts, number);
        if (part && part->presence && !is_list(item)) {
            update_struct(&updating, part, item, value_at(rows.now, column, place.row));
        } else {
            read_from_row(&updating, number, place);
        }
    }
}

static void update_rows(weft_sender *sender, struct lane *lane, struct row_word rows,
                        uint32_t typical) {
    const struct archetype *const archetype = rows.now->archetype;
    const weft_entity *const entities = entities_of(rows.now) + (size_t)rows.word * 64;
    const uint64_t all = low_bits(rows.now->count - rows.word * 64);
    const uint64_t unlike = unlike_rows(sender, rows) & all;
    uint64_t written[2 * WEFT_NET_MAX_COMPONENTS], any = unlike;
    uint16_t columns[2 * WEFT_NET_MAX_COMPONENTS];
    uint32_t count = 0;
    for (uint32_t i = 0; unlike != all && i < archetype->column_count; i++) {
        if (item_of_component(&sender->protocol, archetype->columns[i].component) == NO_ITEM)
            continue;
        any |= written[count] = unequal_in_column(rows, i);
        columns[count++] = (uint16_t)i;
    }
    const uint64_t seen = seen_rows(sender, entities, any);
    EACH_BIT(bit, seen) {
        const char *const parts = (char *)sender->tracks.at[track_of(entities[bit])].parts;
        for (uintptr_t line = 0; line < 3; line++)
            __builtin_prefetch((void *)((uintptr_t)parts + line * CACHE_LINE));
    }
    EACH_BIT(bit, seen & unlike) {
        const struct updating updating = updating_of(sender, lane, track_of(entities[bit]));
        if (updating.track->refreshed != sender->frame)
            read_entity(&updating, (struct place){rows.now, rows.word * 64 + (uint32_t)bit});
    }
    for (uint32_t i = 0; i < count; i++)
        update_column(sender, lane, rows, columns[i], written[i] & seen & ~unlike);
    EACH_BIT(bit, seen) {
        const uint32_t number = track_of(entities[bit]);
        struct track *const track = &sender->tracks.at[number];
        if (!track->shared_until && track->reset <= typical && !lane->status)
            weft__track_share(sender, lane, track, typical);
    }
}

void weft__tracks_update(weft_sender *sender, uint32_t lane, uint32_t typical) {
    const weft_snapshot *const now = sender->snapshot, *const before = sender->previous;
    for (uint32_t nth = lane; before && nth < now->chunk_order.count; nth += sender->lanes.count) {
        const uint32_t id = now->chunk_order.at[nth];
        const struct snapshot_chunk *const old =
            id < before->chunks.count ? before->chunks.at[id] : NULL;
        if (old == now->chunks.at[id]) continue;
        struct row_word rows = {&now->chunks.at[id]->chunk, old ? &old->chunk : NULL, 0, 0};
        const bool alike = old && old->chunk.archetype->signature == rows.now->archetype->signature;
        const size_t common = alike ? min_size(rows.now->count, old->chunk.count) : 0;
        for (; rows.word < words_for(rows.now->count); rows.word++) {
            rows.common = (uint32_t)min_size(common - min_size(common, (size_t)rows.word * 64), 64);
            update_rows(sender, &sender->lanes.at[lane], rows, typical);
        }
    }
}
