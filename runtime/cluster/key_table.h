// An open-addressed table that counts pairs of a key and a value. No result depends on its layout.
#ifndef WEFT_CLUSTER_KEY_TABLE_H
#define WEFT_CLUSTER_KEY_TABLE_H

#include <weft/key.h>

#include "ecs/base/memory.h"

struct key_entry {
    weft_key key; // 0 in an empty entry.
    uint32_t value, count;
};

struct key_table {
    struct key_entry *entries;
    size_t used, capacity;
    size_t repeats; // Pairs whose key an earlier pair has.
};

/// The key is not 0. Returns false if there is no memory.
bool weft__key_add(const weft_allocator *memory, struct key_table *table, weft_key key,
                   uint32_t value);

/// Returns false if the table lacks the pair.
bool weft__key_remove(struct key_table *table, weft_key key, uint32_t value);

/// The entry of the key's least value that is at least `least`, or NULL.
const struct key_entry *weft__key_find(const struct key_table *table, weft_key key, uint32_t least);

/// Gives back the room of a table that is mostly empty, if there is memory for a smaller one.
void weft__key_table_trim(const weft_allocator *memory, struct key_table *table);
void weft__key_table_free(const weft_allocator *memory, struct key_table *table);

/// Any entry of the key, or else an empty one, in a table that has some.
static inline struct key_entry *key_entry_for(const struct key_table *table, weft_key key) {
    for (size_t probe = mix64(key);; probe++) {
        struct key_entry *const entry = &table->entries[probe & (table->capacity - 1)];
        if (entry->key == key || !entry->key) return entry;
    }
}

#endif
