// The bits of a record mean the same whatever the client has, so checking it needs no ghost. A part
// becomes dirty only if its value changes, since most records repeat the last one's fields.
#include "ecs/net/record_reader.h"

#include "ecs/net/ghosts.h"
#include "ecs/net/samples.h"

struct reading {
    weft_client *client;
    struct bit_reader *reader;
    struct ghost *ghost; // NULL if the values go nowhere.
    uint32_t first, end; // Items.
    bool whole, owned, of_resources;
};

static bool store(const struct reading *reading, uint32_t number, struct item_value value) {
    weft_client *const client = reading->client;
    struct ghost *const ghost = reading->ghost;
    const struct item *const item = client_item(client, number);
    struct part *part = find_part(ghost->parts, number);
    const struct item_value kept = part_value(ghost->parts, part, item);
    const size_t size = size_of_value(item, value);
    if (kept.presence == value.presence && kept.count == value.count &&
        (!size || memcmp(kept.at, value.at, size) == 0)) {
        return true;
    }
    const weft_allocator *const memory = client->protocol.memory;
    if (!part && !(part = weft__part_add(memory, &ghost->parts, client->protocol.items.at, number)))
        return false;
    if (item->interpolated) weft__sample_add(client, ghost->parts, part, value);
    part->dirty = ghost->dirty = true;
    return weft__part_set(memory, ghost->parts, part, item, value);
}

/// A whole record lists all that is present.
static void drop_unlisted(const struct reading *reading, uint32_t first, uint32_t end) {
    const struct parts *const parts =
        reading->ghost && reading->whole ? reading->ghost->parts : NULL;
    for (uint32_t i = 0; parts && i < parts->count; i++) {
        if (parts->at[i].item >= first && parts->at[i].item < end)
            (void)store(reading, parts->at[i].item, (struct item_value){WEFT_ABSENT, 0, NULL});
    }
}

static bool get_list(const struct reading *reading, const struct item *item,
                     struct item_value *value) {
    struct bit_reader *const reader = reading->reader;
    if (!get_bits(reader, 1)) return true;
    // Each struct takes a bit at least.
    value->count = (uint32_t)get_number(
        reader, min_size(bits_left(reader), WEFT_NET_MAX_VALUE / item->stride));
    const size_t stride = reading->ghost ? item->stride : 0,
                 size = max_size(value->count * stride, item->stride);
    char *const structs = client_scratch(reading->client, size);
    if (!structs) return false;
    value->at = memset(structs, 0, size);
    for (size_t i = 0; i < value->count && !reader->failed; i++)
        weft__struct_get(reader, item, structs + i * stride, reading->owned);
    return true;
}

static bool get_struct(const struct reading *reading, const struct item *item,
                       struct item_value *value) {
    char *const bytes = client_scratch(reading->client, item->stride);
    if (!bytes) return false;
    value->at =
        value->count ? memcpy(bytes, value->at, item->stride) : memset(bytes, 0, item->stride);
    value->count = 1;
    for (uint32_t i = 0; i < item->codec_count; i++) {
        const struct codec *const codec = &item->codecs[i];
        if (!get_bits(reading->reader, 1)) continue;
        if (codec->fine_bits && !reading->owned && get_bits(reading->reader, 1)) {
            weft__fine_bits_get(reading->reader, codec, bytes);
        } else {
            weft__field_get(reading->reader, codec, bytes, reading->owned);
        }
    }
    return true;
}

/// Skips a part's fields if none is set.
static bool skip_unset_fields(struct bit_reader *reader, const struct item *item) {
    struct bit_reader ahead = *reader;
    for (uint32_t left = is_list(item) ? 1 : item->codec_count; left; left--) {
        if (get_bits(&ahead, 1)) return false;
    }
    *reader = ahead;
    return true;
}

static bool get_part(const struct reading *reading, uint32_t number) {
    const struct item *const item = client_item(reading->client, number);
    const struct parts *const parts = reading->ghost ? reading->ghost->parts : NULL;
    struct item_value value = part_value(parts, find_part(parts, number), item);
    expect(reading->reader, (item->role == ROLE_RESOURCE) == reading->of_resources);
    if (reading->whole || skip_unset_fields(reading->reader, item)) {
        value.presence = (weft_presence)get_bits(reading->reader, 2);
        expect(reading->reader,
               value.presence <= (item->role == ROLE_COMPONENT ? WEFT_DISABLED : WEFT_ENABLED));
        if (!value.presence)
            return !reading->ghost ||
                   store(reading, number, (struct item_value){WEFT_ABSENT, 0, NULL});
    }
    if (!(is_list(item) ? get_list : get_struct)(reading, item, &value)) return false;
    // A list that has not changed is the part's own, and stays where it is.
    if (!reading->ghost || !value.presence) return true;
    return store(reading, number, value);
}

static bool get_parts(const struct reading *reading) {
    uint32_t next = reading->first;
    for (bool more = !reading->whole || get_bits(reading->reader, 1); more;
         more = get_bits(reading->reader, 1)) {
        const uint32_t number = next + get_gamma(reading->reader) - 1;
        if (!expect(reading->reader, number < reading->end)) break;
        drop_unlisted(reading, next, number);
        if (!get_part(reading, number)) return false;
        next = number + 1;
    }
    drop_unlisted(reading, next, reading->end);
    if (reading->ghost && reading->whole && reading->ghost->known < reading->end) {
        reading->ghost->known = (uint16_t)reading->end;
        reading->ghost->rewrite = true;
    }
    return true;
}

static bool get_whole(struct reading *reading, uint32_t slot, bool for_good) {
    const uint64_t generation = get_number(reading->reader, INT32_MAX) * 2 + 1;
    reading->end -= (uint32_t)get_number(reading->reader, reading->end);
    if (!for_good) return get_parts(reading);
    struct ghost *const ghost = reading->ghost =
        weft__ghost_enter(reading->client, reading->of_resources ? 0 : generation << 32 | slot);
    if (!ghost) return false;
    ghost->whole_frame = reading->client->frame;
    ghost->dirty |= ghost->owned != reading->owned;
    ghost->owned = reading->owned;
    return get_parts(reading);
}

/// `next` is one more than the last track.
static uint32_t get_ascending_track(struct bit_reader *reader, uint32_t plain_bits, uint64_t next) {
    const uint64_t high = (uint64_t)(get_gamma(reader) - 1) << plain_bits;
    const uint64_t track = next + high + get_bits(reader, plain_bits);
    expect(reader, track <= UINT32_MAX);
    return (uint32_t)track;
}

bool weft__records_get(weft_client *client, struct bit_reader *reader, bool for_good) {
    const bool ascending = get_bits(reader, 1);
    const uint32_t track_bits = (uint32_t)get_bits(reader, 5);
    uint64_t next = 0;
    for (enum record_kind kind;
         (kind = get_bits(reader, 1) ? RECORD_CHANGES : (enum record_kind)get_bits(reader, 2));) {
        const uint32_t track = ascending ? get_ascending_track(reader, track_bits, next)
                                         : (uint32_t)get_bits(reader, track_bits);
        const uint32_t slot = track - 1;
        next = (uint64_t)track + 1;
        struct reading reading = {.client = client,
                                  .reader = reader,
                                  .ghost = for_good ? weft__ghost_in(client, slot) : NULL,
                                  .end = client->protocol.state_count,
                                  .whole = kind == RECORD_WHOLE,
                                  .of_resources = slot == NO_INDEX};
        if (kind == RECORD_LEAVES) {
            weft__ghost_leave(client, reading.ghost);
            continue;
        }
        reading.owned = reading.whole ? get_bits(reader, 1) : kind == RECORD_OWNED_CHANGES;
        if (!(reading.whole ? get_whole(&reading, slot, for_good) : get_parts(&reading)))
            return false;
    }
    return true;
}

bool weft__large_values_get(weft_client *client, struct bit_reader *reader, bool for_good) {
    const uint32_t frame = get_word(reader), slot = (uint32_t)get_number(reader, UINT32_MAX) - 1;
    struct ghost *const ghost = for_good ? weft__ghost_in(client, slot) : NULL;
    struct reading reading = {.client = client,
                              .reader = reader,
                              .end = client->protocol.state_count,
                              .of_resources = slot == NO_INDEX};
    if (ghost && ghost->whole_frame && ghost->whole_frame < frame) reading.ghost = ghost;
    reading.first = reading.end - (uint32_t)get_number(reader, reading.end);
    reading.whole = get_bits(reader, 1);
    reading.owned = get_bits(reader, 1);
    return get_parts(&reading);
}
