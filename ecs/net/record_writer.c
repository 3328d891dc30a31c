// A record holds present values, never differences. What it leaves out, be that a field or a
// field's coarse bits, has not changed since a record that the client confirmed.
#include "ecs/net/record_writer.h"

enum { PART_HEAD_BITS = 24, COUNT_BITS = 36 };

uint64_t weft__part_most_bits(const struct parts *parts, const struct part *part,
                              const struct item *item) {
    if (!is_list(item)) return PART_HEAD_BITS + 3 * item->codec_count + item->most_bits;
    return PART_HEAD_BITS + COUNT_BITS + part_value(parts, part, item).count * item->most_bits;
}

/// A list changes as one.
static inline uint32_t field_count(const struct item *item) {
    return is_list(item) ? 1 : item->codec_count;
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

/// The writer comes and goes by value, so that the caller's can stay in registers.
static struct bit_writer put_slowly(struct bit_writer writer, const struct item *item,
                                    uint32_t field, struct item_value value, bool exact) {
    if (!is_list(item)) {
        weft__field_put(&writer, &item->codecs[field], value.at, exact);
        return writer;
    }
    put_number(&writer, value.count);
    for (size_t i = 0; i < value.count; i++)
        weft__struct_put(&writer, item, value.at + i * item->stride, exact);
    return writer;
}

static struct bit_writer put_fine_slowly(struct bit_writer writer, const struct codec *codec,
                                         const char *bytes) {
    weft__fine_bits_put(&writer, codec, bytes);
    return writer;
}

ALWAYS_INLINE void put_fields(struct bit_writer *writer, const struct parts *parts,
                              const struct part *part, const struct item *item,
                              struct excerpt *excerpt) {
    const char *const bytes = part_bytes(parts, part);
    const uint32_t *const changed = part_notes(parts, part, item);
    const bool rounded = !is_list(item) && !excerpt->owned;
    for (uint32_t field = 0, count = field_count(item); field < count; field++) {
        if (!is_due(excerpt, changed[field])) {
            put_bits(writer, 0, 1);
            continue;
        }
        const struct codec *const codec = &item->codecs[field];
        const bool split = rounded && codec->fine_bits;
        const bool fine = split && !is_due(excerpt, changed[count + field]);
        const uint32_t head = 1U | (uint32_t)fine << 1, head_bits = 1U + split;
        uint64_t code;
        if (rounded && find_code(codec, bytes, &code)) {
            const uint32_t bits = fine ? codec->fine_bits : codec->bits;
            put_bits(writer, (code & low_bits(bits)) << head_bits | head, bits + head_bits);
            continue;
        }
        put_bits(writer, head, head_bits);
        *writer =
            fine ? put_fine_slowly(*writer, codec, bytes)
                 : put_slowly(*writer, item, field, part_value(parts, part, item), excerpt->owned);
    }
}

bool weft__parts_put(struct bit_writer *to, const struct item *items, const struct parts *parts,
                     struct excerpt *asked) {
    // Copies, which the stores of bytes cannot alias.
    struct bit_writer writer = *to;
    struct excerpt excerpt = *asked;
    uint32_t next = excerpt.first;
    for (uint32_t i = 0, count = parts ? parts->count : 0; i < count; i++) {
        const struct part part = parts->at[i];
        if (part.item >= excerpt.end) break;
        if (!is_due(&excerpt, part.changed) || part.item < excerpt.first) continue;
        const struct item *const item = &items[part.item];
        if ((item->owner_only && !excerpt.owned) || (!excerpt.since && !part.presence)) continue;
        if (next != excerpt.first || !excerpt.since) put_bits(&writer, 1, 1);
        put_gamma(&writer, part.item - next + 1);
        next = part.item + 1U;
        if (UNLIKELY(is_due(&excerpt, part.presence_changed))) {
            // Among changes, a part in which no field is set announces its presence.
            for (uint32_t left = excerpt.since ? field_count(item) : 0; left; left--)
                put_bits(&writer, 0, 1);
            put_bits(&writer, part.presence, 2);
        }
        if (part.presence) put_fields(&writer, parts, &part, item, &excerpt);
    }
    put_bits(&writer, 0, 1);
    *to = writer;
    *asked = excerpt;
    return next != excerpt.first;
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
