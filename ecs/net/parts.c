// A block has its parts first, and then their values in the order that they were added.
#include "ecs/net/parts.h"

enum { LEAST_CAPACITY = 256 };

static bool reserve(const weft_allocator *memory, struct parts **parts, size_t more) {
    struct parts *const old = *parts;
    const size_t size = old ? old->size : sizeof *old;
    if (old && size + more <= old->capacity) return true;
    const size_t capacity = max_size(LEAST_CAPACITY, size + max_size(more, min_size(size, 1024)));
    struct parts *const grown = capacity <= UINT32_MAX ? weft__allocate(memory, capacity, 8) : NULL;
    if (!grown) return false;
    *grown = (struct parts){.size = sizeof *grown};
    if (old) {
        memcpy(grown, old, size);
        weft__release(memory, old, old->capacity);
    }
    grown->capacity = (uint32_t)capacity;
    *parts = grown;
    return true;
}

struct part *weft__part_add(const weft_allocator *memory, struct parts **parts,
                            const struct item *items, uint32_t item) {
    const size_t room = (size_t)items[item].value_room + items[item].notes_room;
    if (!reserve(memory, parts, sizeof(struct part) + room)) return NULL;
    struct parts *const block = *parts;
    struct part *part = block->at + block->count;
    while (part > block->at && part[-1].item > item) part--;
    memmove(part + 1, part, (size_t)((char *)block + block->size - (char *)part));
    block->count++;
    block->size += sizeof *part;
    for (uint32_t i = 0; i < block->count; i++) block->at[i].offset += sizeof *part;
    *part = (struct part){.item = (uint16_t)item, .offset = block->size};
    memset(part_bytes(block, part), 0, room);
    block->size += (uint32_t)room;
    return part;
}

bool weft__part_set(const weft_allocator *memory, struct parts *parts, struct part *part,
                    const struct item *item, struct item_value value) {
    const size_t size = size_of_value(item, value);
    char *to = part_bytes(parts, part);
    if (is_list(item)) {
        struct struct_list *const list = (void *)to;
        if (size > list->capacity || size < list->capacity / 4) {
            char *const at = size ? weft__allocate(memory, size, 8) : NULL;
            if (size && !at) return false;
            weft__release(memory, list->at, list->capacity);
            *list = (struct struct_list){at, 0, (uint32_t)size};
        }
        list->count = value.count;
        to = list->at;
    }
    if (size) copy_value(to, value.at, size);
    part->presence = (uint8_t)value.presence;
    return true;
}

void weft__parts_free(const weft_allocator *memory, struct parts *parts, const struct item *items) {
    if (!parts) return;
    for (uint32_t i = 0; i < parts->count; i++) {
        if (!is_list(&items[parts->at[i].item])) continue;
        const struct struct_list *const list = (const void *)part_bytes(parts, &parts->at[i]);
        weft__release(memory, list->at, list->capacity);
    }
    weft__release(memory, parts, parts->capacity);
}
