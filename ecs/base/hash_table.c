// Linear probing with no tombstones: erasing shifts the rest of a run back.
#include "ecs/base/hash_table.h"

#include <xxhash.h>

#include "ecs/base/assert.h"

void weft__table_insert(struct hash_table *table, uint64_t hash, void *item) {
    WEFT_ASSERT(item && table->count < table->capacity / 2);
    const uint32_t mask = table->capacity - 1;
    uint64_t index = hash & mask;
    while (table->entries[index].item) index = (index + 1) & mask;
    table->entries[index] = (struct table_entry){hash, item};
    table->count++;
}

static bool resize(const weft_allocator *memory, struct hash_table *table, uint32_t capacity) {
    struct hash_table resized = {.capacity = capacity};
    resized.entries = NEW(memory, struct table_entry, resized.capacity);
    if (!resized.entries) return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        const struct table_entry entry = table->entries[i];
        if (entry.item) weft__table_insert(&resized, entry.hash, entry.item);
    }
    weft__table_free(memory, table);
    *table = resized;
    return true;
}

bool weft__table_reserve(const weft_allocator *memory, struct hash_table *table) {
    return (table->count + 1) * 2 <= table->capacity ||
           resize(memory, table, table->capacity ? table->capacity * 2 : 8);
}

void weft__table_shrink(const weft_allocator *memory, struct hash_table *table) {
    uint32_t capacity = 8;
    while (capacity < table->count * 4) capacity *= 2;
    if (!table->count) weft__table_free(memory, table);
    if (capacity < table->capacity) (void)resize(memory, table, capacity);
}

void weft__table_erase(struct hash_table *table, uint64_t hash, const void *item) {
    const uint32_t mask = table->capacity - 1;
    uint64_t hole = hash & mask;
    while (table->entries[hole].item != item) hole = (hole + 1) & mask;
    for (uint64_t next = (hole + 1) & mask; table->entries[next].item; next = (next + 1) & mask) {
        if (((next - table->entries[next].hash) & mask) < ((next - hole) & mask)) continue;
        table->entries[hole] = table->entries[next];
        hole = next;
    }
    table->entries[hole].item = NULL;
    table->count--;
}

void weft__table_free(const weft_allocator *memory, struct hash_table *table) {
    DELETE(memory, table->entries, table->capacity);
    *table = (struct hash_table){0};
}

uint64_t weft__hash_name(const char *name) {
    return XXH64(name, strlen(name), 0);
}

void *weft__table_find_name(const struct hash_table *table, const char *name) {
    const uint64_t hash = weft__hash_name(name);
    uint32_t probe = 0;
    for (;;) {
        void *const item = table_next(table, hash, &probe);
        if (!item || strcmp(*(const char *const *)item, name) == 0) return item;
    }
}
