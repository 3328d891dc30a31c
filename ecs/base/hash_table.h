// An open-addressed table from 64-bit hashes to pointers. At most half of it is ever full.
#ifndef WEFT_ECS_BASE_HASH_TABLE_H
#define WEFT_ECS_BASE_HASH_TABLE_H

#include "ecs/base/memory.h"

struct table_entry {
    uint64_t hash;
    void *item; // NULL in an empty entry.
};

struct hash_table {
    struct table_entry *entries;
    uint32_t count, capacity;
};

/// Makes room for one insertion.
bool weft__table_reserve(const weft_allocator *memory, struct hash_table *table);
void weft__table_insert(struct hash_table *table, uint64_t hash, void *item);
void weft__table_erase(struct hash_table *table, uint64_t hash, const void *item);
/// Gives back spare room, if there is memory for a smaller table.
void weft__table_shrink(const weft_allocator *memory, struct hash_table *table);

void weft__table_free(const weft_allocator *memory, struct hash_table *table);

/// Returns the items with this hash one by one, then NULL. `*probe` starts at 0.
static inline void *table_next(const struct hash_table *table, uint64_t hash, uint32_t *probe) {
    if (!table->capacity) return NULL;
    for (;;) {
        const struct table_entry *entry =
            &table->entries[(hash + (*probe)++) & (table->capacity - 1)];
        if (!entry->item || entry->hash == hash) return entry->item;
    }
}

uint64_t weft__hash_name(const char *name);

/// For tables of items that start with a `const char *` name, keyed by weft__hash_name().
void *weft__table_find_name(const struct hash_table *table, const char *name);

#endif
