// One entity's replicated values, in one block. A part stays, as absent, when its value goes.
#ifndef WEFT_ECS_NET_PARTS_H
#define WEFT_ECS_NET_PARTS_H

#include "ecs/net/item.h"

struct part {
    uint16_t item;
    uint8_t presence;
    bool dirty;      // On a client: the world does not have it yet.
    uint32_t offset; // Of its value in the block; its keeper's notes follow that.
    uint32_t changed, presence_changed; // On a sender: frames.
};

struct parts {
    uint32_t size, capacity; // In bytes.
    uint32_t count, unused;
    struct part at[]; // By item.
};

/// The value of a list's part.
struct struct_list {
    char *at;
    uint32_t count, capacity; // Structs, and bytes.
};

static inline uint32_t value_room_of(const struct item *item) {
    return (uint32_t)align_up(is_list(item) ? sizeof(struct struct_list) : item->stride, 8);
}

static inline char *part_bytes(const struct parts *parts, const struct part *part) {
    return (char *)parts + part->offset;
}

static inline void *part_notes(const struct parts *parts, const struct part *part,
                               const struct item *item) {
    return part_bytes(parts, part) + item->value_room;
}

/// NULL if there is none. `parts` may be NULL.
static inline struct part *find_part(const struct parts *parts, uint32_t item) {
    for (uint32_t i = 0; parts && i < parts->count; i++) {
        if (parts->at[i].item == item) return (struct part *)&parts->at[i];
    }
    return NULL;
}

/// `part` may be NULL.
static inline struct item_value part_value(const struct parts *parts, const struct part *part,
                                           const struct item *item) {
    if (!part || !part->presence) return (struct item_value){WEFT_ABSENT, 0, NULL};
    const char *const bytes = part_bytes(parts, part);
    if (!is_list(item)) return (struct item_value){part->presence, 1, bytes};
    const struct struct_list *const list = (const void *)bytes;
    return (struct item_value){part->presence, list->count, list->at};
}

// These two return NULL or false, and change nothing, if there is no memory.

/// Adds a zeroed part, and may move the block.
struct part *weft__part_add(const weft_allocator *memory, struct parts **parts,
                            const struct item *items, uint32_t item);

/// Copies the value and its presence.
bool weft__part_set(const weft_allocator *memory, struct parts *parts, struct part *part,
                    const struct item *item, struct item_value value);

/// NULL is ignored.
void weft__parts_free(const weft_allocator *memory, struct parts *parts, const struct item *items);

#endif
