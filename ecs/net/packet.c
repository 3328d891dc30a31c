// Nothing past the checksum is believed until that is right.
#include "ecs/net/packet.h"

#include <xxhash.h>

#include "ecs/core/check.h"

enum { CHECKSUM_BYTES = 8, PACKET_VERSION = 1, MOST_NAME = 63, LISTED_TYPE_BYTES = 12 + MOST_NAME };
enum { MOST_REPORTS = 8 };

/// So that a flood fills no log, and costs little more than its checksums.
static bool may_report(struct endpoint *endpoint) {
    if (endpoint->reports == MOST_REPORTS) return false;
    endpoint->reports++;
    return true;
}

static const char *other_side(const struct endpoint *endpoint) {
    return endpoint->side == SIDE_SERVER ? "client" : "server";
}

static uint64_t checksum(const uint8_t *bytes, size_t size, uint64_t key) {
    return little_endian(XXH3_64bits_withSeed(bytes + CHECKSUM_BYTES, size - CHECKSUM_BYTES, key));
}

void weft__packet_seal(uint8_t *bytes, size_t size, uint64_t key) {
    memcpy(bytes, &(uint64_t){checksum(bytes, size, key)}, CHECKSUM_BYTES);
}

static struct bit_writer begin(const struct endpoint *endpoint, uint8_t *bytes, bool types) {
    struct bit_writer writer = writer_at(bytes);
    writer.next += CHECKSUM_BYTES;
    put_bits(&writer, PACKET_VERSION << 2 | (uint32_t)types << 1 | endpoint->side, 8);
    put_bits(&writer, endpoint->protocol->fingerprint, 32);
    return writer;
}

struct bit_writer weft__packet_begin(const struct endpoint *endpoint, uint8_t *bytes) {
    return begin(endpoint, bytes, false);
}

size_t weft__packet_end(struct endpoint *endpoint, struct bit_writer *writer) {
    endpoint->reports = 0;
    const size_t size = end_byte(writer);
    weft__packet_seal(writer->start, size, endpoint->key);
    return size;
}

/// The item with the least name hash from `from` on, or NULL.
static const struct item *item_from(const struct protocol *protocol, uint64_t from) {
    const struct item *least = NULL;
    for (uint32_t i = 0; i < protocol->items.count; i++) {
        const struct item *const item = &protocol->items.at[i];
        if (item->name_hash >= from && (!least || item->name_hash < least->name_hash)) least = item;
    }
    return least;
}

size_t weft__packet_of_types(struct endpoint *endpoint, uint8_t *bytes) {
    const struct protocol *const protocol = endpoint->protocol;
    struct bit_writer writer = begin(endpoint, bytes, true);
    put_bits(&writer, endpoint->next_hash, 32);
    const struct item *item = item_from(protocol, endpoint->next_hash);
    for (; item && bits_written(&writer) / 8 + LISTED_TYPE_BYTES < protocol->packet_size;
         item = item_from(protocol, (uint64_t)item->name_hash + 1)) {
        const size_t length = (size_t)weft__text_prefix(item->name, MOST_NAME);
        put_bits(&writer, 1, 1);
        put_bits(&writer, item->name_hash, 32);
        put_bits(&writer, item->layout_hash, 32);
        put_bits(&writer, length, 6);
        put_bytes(&writer, item->name, length);
        endpoint->next_hash = item->name_hash + 1;
    }
    put_bits(&writer, item ? 0 : 2, 2);
    if (!item) endpoint->next_hash = 0;
    return weft__packet_end(endpoint, &writer);
}

static COLD weft_status differs(const struct endpoint *endpoint, const char *name,
                                const char *how) {
    return weft__fail(endpoint->protocol->types, WEFT_ERR_CONFLICT,
                      "the %s replicates other types than this side: %s %s", other_side(endpoint),
                      name, how);
}

static COLD weft_status malformed(const struct endpoint *endpoint) {
    return weft__fail(endpoint->protocol->types, WEFT_ERR_FORMAT,
                      "a packet from the %s is malformed; nothing was changed",
                      other_side(endpoint));
}

/// Names the first difference in the other side's list.
static weft_status compare_types(const struct endpoint *endpoint, struct bit_reader *reader) {
    static const char only_here[] = "is listed only here";
    const struct item *ours = item_from(endpoint->protocol, get_word(reader));
    while (get_bits(reader, 1)) {
        const uint32_t name_hash = get_word(reader), layout_hash = get_word(reader);
        const size_t length = get_bits(reader, 6);
        const uint8_t *const text = get_bytes(reader, length);
        if (!text) break;
        if (ours && ours->name_hash < name_hash) return differs(endpoint, ours->name, only_here);
        if (!ours || ours->name_hash > name_hash) {
            char name[MOST_NAME + 1] = {0};
            for (size_t i = 0; i < length; i++) name[i] = (char)(text[i] < ' ' ? '?' : text[i]);
            return differs(endpoint, name, "is listed only there");
        }
        if (ours->layout_hash != layout_hash)
            return differs(endpoint, ours->name, "has other fields, ranges or recipients");
        ours = item_from(endpoint->protocol, (uint64_t)name_hash + 1);
    }
    if (get_bits(reader, 1) && ours) return differs(endpoint, ours->name, only_here);
    return reader->failed ? malformed(endpoint)
                          : differs(endpoint, "a later packet", "will name one");
}

weft_status weft__packet_malformed(struct endpoint *endpoint) {
    return may_report(endpoint) ? malformed(endpoint) : WEFT_ERR_FORMAT;
}

weft_status weft__packet_open(struct endpoint *endpoint, const void *bytes, size_t size,
                              struct bit_reader *reader) {
    const weft_world *const world = endpoint->protocol->types;
    if (!bytes || size <= CHECKSUM_BYTES || size > WEFT_NET_MAX_PACKET ||
        memcmp(bytes, &(uint64_t){checksum(bytes, size, endpoint->key)}, CHECKSUM_BYTES) != 0) {
        if (!may_report(endpoint)) return WEFT_ERR_FORMAT;
        return weft__fail(world, WEFT_ERR_FORMAT,
                          "a packet of %zu bytes is truncated, corrupted, or not from this "
                          "session's %s; if all are, the two sides have different session keys",
                          size, other_side(endpoint));
    }
    *reader = (struct bit_reader){bytes, size, (size_t)CHECKSUM_BYTES * 8, false};
    const uint32_t head = (uint32_t)get_bits(reader, 8), fingerprint = get_word(reader);
    if (head >> 2 > PACKET_VERSION) {
        if (!may_report(endpoint)) return WEFT_ERR_VERSION;
        return weft__fail(world, WEFT_ERR_VERSION,
                          "the %s sends packets of version %u, and this Weft reads %d; update it",
                          other_side(endpoint), head >> 2, PACKET_VERSION);
    }
    const bool agrees = fingerprint == endpoint->protocol->fingerprint, lists = head & 2;
    if (!expect(reader, head >> 2 && (head & 1) != endpoint->side && !(agrees && lists)))
        return weft__packet_malformed(endpoint);
    if (agrees) return WEFT_OK;
    endpoint->disagreed = true;
    if (!may_report(endpoint)) return WEFT_ERR_CONFLICT;
    return lists ? compare_types(endpoint, reader)
                 : differs(endpoint, "a later packet", "will name one");
}
