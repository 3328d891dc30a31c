// Open addressing, at most half full. The table's address seeds the hash, so a text cannot choose
// keys that crowd together.
#include "json/node_table.h"

#include <stdlib.h>
#include <string.h>

#include "ecs/private_api.h"

struct node_entry {
    struct node_key key; // Its name is NULL in an empty entry.
    uint32_t hash, index;
};

static uint64_t mix_in(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint32_t hash_of(const struct node_table *table, struct node_key key) {
    uint64_t hash = mix_in(mix_in(0, (uintptr_t)table), key.number);
    for (const char *at = key.name; *at; at++) hash = mix_in(hash, (unsigned char)*at);
    return (uint32_t)mix_in(hash, 0);
}

weft_entity weft__json_table_find(const struct node_table *table, struct node_key key) {
    if (!table->count) return 0;
    const uint32_t hash = hash_of(table, key);
    for (size_t probe = hash;; probe++) {
        const struct node_entry *const entry = &table->entries[probe & (table->capacity - 1)];
        if (!entry->key.name) return 0;
        if (entry->hash == hash && entry->key.number == key.number &&
            strcmp(entry->key.name, key.name) == 0) {
            return WEFT_NEW_ENTITY(entry->index);
        }
    }
}

static void insert(struct node_entry *entries, size_t capacity, struct node_entry entry) {
    size_t probe = entry.hash;
    while (entries[probe & (capacity - 1)].key.name) probe++;
    entries[probe & (capacity - 1)] = entry;
}

bool weft__json_table_add(struct node_table *table, struct node_key key, weft_entity node) {
    if (2 * table->count == table->capacity) {
        const size_t capacity = table->capacity ? 2 * table->capacity : 16;
        struct node_entry *const entries = calloc(capacity, sizeof *entries);
        if (!entries) return false;
        for (size_t i = 0; i < table->capacity; i++) {
            if (table->entries[i].key.name) insert(entries, capacity, table->entries[i]);
        }
        free(table->entries);
        *table = (struct node_table){entries, table->count, capacity};
    }
    insert(table->entries, table->capacity,
           (struct node_entry){key, hash_of(table, key), (uint32_t)node});
    table->count++;
    return true;
}
