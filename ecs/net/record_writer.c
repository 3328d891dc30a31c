// A record holds present values, never differences, so it needs no earlier one to be read.
#include "ecs/net/record_writer.h"

enum { PART_HEAD_BITS = 24, COUNT_BITS = 36 };

uint64_t weft__part_most_bits(const struct parts *parts, const struct part *part,
                              const struct item *item) {
    if (!is_list(item)) return PART_HEAD_BITS + item->codec_count + item->most_bits;
    return PART_HEAD_BITS + COUNT_BITS + part_value(parts, part, item).count * item->most_bits;
}

/// Whether what last changed in this frame belongs in the record.
ALWAYS_INLINE bool is_due(struct excerpt *excerpt, uint32_t changed) {
    if (changed <= excerpt->since) {
        if (changed > excerpt->from) excerpt->from = changed;
        return false;
    }
    if (changed < excerpt->until) excerpt->until = changed;
    return true;
}

static void put_list(struct bit_writer *writer, const struct item *item, struct item_value value,
                     bool exact) {
    put_number(writer, value.count);
    for (size_t i = 0; i < value.count; i++)
        weft__struct_put(writer, item, value.at + i * item->stride, exact);
}

bool weft__parts_put(struct bit_writer *writer, const struct item *items, const struct parts *parts,
                     struct excerpt *excerpt) {
    uint32_t next = excerpt->first;
    for (uint32_t i = 0; parts && i < parts->count && parts->at[i].item < excerpt->end; i++) {
        const struct part *const part = &parts->at[i];
        if (!is_due(excerpt, part->changed) || part->item < excerpt->first) continue;
        const struct item *const item = &items[part->item];
        if ((item->owner_only && !excerpt->owned) || (!excerpt->since && !part->presence)) continue;
        put_bits(writer, 1, 1);
        put_gamma(writer, part->item - next + 1);
        next = part->item + 1U;
        const bool tells_presence = is_due(excerpt, part->presence_changed);
        put_bits(writer, tells_presence ? 1U | (uint32_t)part->presence << 1 : 0,
                 tells_presence ? 3 : 1);
        if (!part->presence) continue;
        const uint32_t *const changed = part_notes(parts, part, item);
        for (uint32_t field = 0; field < (is_list(item) ? 1 : item->codec_count); field++) {
            const bool due = is_due(excerpt, changed[field]);
            put_bits(writer, due, 1);
            if (!due) continue;
            if (is_list(item)) {
                put_list(writer, item, part_value(parts, part, item), excerpt->owned);
            } else {
                put_field(writer, &item->codecs[field], part_bytes(parts, part), excerpt->owned);
            }
        }
    }
    put_bits(writer, 0, 1);
    return next != excerpt->first;
}

void weft__track_share(const weft_sender *sender, struct lane *lane, struct track *track,
                       uint32_t since) {
    struct bit_writer writer = writer_at(lane->record);
    struct excerpt excerpt = {.end = track->first_large, .since = since, .until = UINT32_MAX};
    const bool any = weft__parts_put(&writer, sender->protocol.items.at, track->parts, &excerpt);
    const size_t bits = bits_written(&writer);
    if (!any || bits > (size_t)SHARED_WORDS * MOST_BITS) return;
    track->shared_bits = (uint16_t)bits;
    track->shared_from = excerpt.from;
    track->shared_until = excerpt.until;
    for (uint32_t word = 0; word * MOST_BITS < bits; word++) {
        uint64_t stored;
        memcpy(&stored, lane->record + word * MOST_BITS / 8, sizeof stored);
        track->shared[word] = little_endian(stored) &
                              low_bits((uint32_t)min_size(MOST_BITS, bits - word * MOST_BITS));
    }
}
