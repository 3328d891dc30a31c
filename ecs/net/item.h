// An item is one replicated type. Its value is a struct, or a list of them, with a codec for each
// field: a buffer's elements, the bytes of a `save` hook, or an entity's pairs as a source.
#ifndef WEFT_ECS_NET_ITEM_H
#define WEFT_ECS_NET_ITEM_H

#include "ecs/core/state.h"
#include "ecs/net/codec.h"

/// These numbers are in packets.
enum role {
    ROLE_COMPONENT,
    ROLE_TAG,
    ROLE_INACTIVE,
    ROLE_RELATION,
    ROLE_RESOURCE,
    ROLE_EVENT,
    ROLE_INPUT
};
enum holding { HOLDS_STRUCT, HOLDS_ELEMENTS, HOLDS_SAVED, HOLDS_PAIRS };

struct item {
    struct codec *codecs;
    uint32_t codec_count;
    uint32_t stride;     // Of a struct. A pair's is its target, and then its payload.
    uint32_t value_room; // Bytes that a part keeps for the value (parts.h).
    uint32_t notes_room; // And for its keeper's notes.
    uint8_t role, holding;
    bool owner_only, has_entities;
    bool predicted, interpolated; // On a client.
    uint32_t index;               // Among its kind in the world.
    uint64_t handle;
    uint64_t most_bits;          // Of one struct.
    const struct type *type;     // NULL for a tag.
    const struct codec *address; // A route's field, or NULL.
    const char *name;
    uint32_t name_hash, layout_hash;
};

/// What an entity has of an item. The bytes are someone else's, and need not be aligned.
struct item_value {
    weft_presence presence;
    uint32_t count; // Of structs.
    const char *at;
};

static inline bool is_list(const struct item *item) {
    return item->holding != HOLDS_STRUCT;
}

static inline size_t size_of_value(const struct item *item, struct item_value value) {
    return (size_t)value.count * item->stride;
}

/// The type whose fields the codecs follow, or NULL if they are for plain bytes or there are none.
static inline const struct type *declaring_type(const struct item *item) {
    if (!item->type || item->type->desc.transient || item->holding == HOLDS_SAVED) return NULL;
    return item->holding == HOLDS_ELEMENTS ? item->type->element : item->type;
}

/// Fills in the codecs and the sizes of an item whose role and type are set. Returns false if there
/// is no memory.
bool weft__item_lay_out(const weft_allocator *memory, struct item *item);

void weft__struct_put(struct bit_writer *writer, const struct item *item, const char *value,
                      bool exact);
void weft__struct_get(struct bit_reader *reader, const struct item *item, char *value, bool exact);

typedef weft_entity entity_map_fn(weft_entity entity, const void *arg);

/// Replaces each id in the entity fields of `count` structs.
void weft__structs_map(const struct item *item, char *structs, uint32_t count, entity_map_fn *map,
                       const void *arg);

/// Finds the structs in a component's or a resource's bytes. Those of a `save` hook go in
/// `scratch`. A failure is reported to `world`.
weft_status weft__value_open(const weft_world *world, const struct item *item, const char *bytes,
                             byte_vec *scratch, struct item_value *value);

/// The reverse, into zeroed memory. The value of a list is then attached.
weft_status weft__value_make(const weft_world *world, const struct item *item,
                             struct item_value value, char *bytes);

/// Reads a component, a tag or the inactive bit from a row of a world or a snapshot.
weft_status weft__value_at(const weft_world *world, const struct item *item, struct chunk *chunk,
                           uint32_t row, byte_vec *scratch, struct item_value *value);

#endif
