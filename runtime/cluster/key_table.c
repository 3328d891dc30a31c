// Linear probing in a table that is at most half full. A removal closes its gap.
#include "runtime/cluster/key_table.h"

enum { LEAST_CAPACITY = 256 };

static struct key_entry *entry_at(const struct key_table *table, size_t probe) {
    return &table->entries[probe & (table->capacity - 1)];
}

/// The pair's entry, or else the empty one where it would go.
static struct key_entry *entry_of(const struct key_table *table, weft_key key, uint32_t value) {
    for (size_t probe = mix64(key);; probe++) {
        struct key_entry *const entry = entry_at(table, probe);
        if (!entry->key || (entry->key == key && entry->value == value)) return entry;
    }
}

static bool resize(const weft_allocator *memory, struct key_table *table, size_t capacity) {
    const struct key_table old = *table;
    struct key_entry *const entries = NEW(memory, struct key_entry, capacity);
    if (!entries) return false;
    table->entries = entries;
    table->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        const struct key_entry entry = old.entries[i];
        if (entry.key) *entry_of(table, entry.key, entry.value) = entry;
    }
    DELETE(memory, old.entries, old.capacity);
    return true;
}

bool weft__key_add(const weft_allocator *memory, struct key_table *table, weft_key key,
                   uint32_t value) {
    if (table->used * 2 >= table->capacity &&
        !resize(memory, table, max_size(table->capacity * 2, LEAST_CAPACITY)))
        return false;
    table->repeats += key_entry_for(table, key)->key != 0;
    struct key_entry *const entry = entry_of(table, key, value);
    table->used += !entry->key;
    *entry = (struct key_entry){key, value, entry->count + 1};
    return true;
}

static void erase(struct key_table *table, size_t gap) {
    const size_t mask = table->capacity - 1;
    for (size_t probe = gap + 1; entry_at(table, probe)->key; probe++) {
        if (((probe - mix64(entry_at(table, probe)->key)) & mask) < probe - gap) continue;
        *entry_at(table, gap) = *entry_at(table, probe);
        gap = probe;
    }
    *entry_at(table, gap) = (struct key_entry){0};
    table->used--;
}

bool weft__key_remove(struct key_table *table, weft_key key, uint32_t value) {
    struct key_entry *const entry = table->used ? entry_of(table, key, value) : NULL;
    if (!entry || !entry->key) return false;
    if (!--entry->count) erase(table, (size_t)(entry - table->entries));
    if (table->repeats) table->repeats -= key_entry_for(table, key)->key != 0;
    return true;
}

const struct key_entry *weft__key_find(const struct key_table *table, weft_key key,
                                       uint32_t least) {
    const struct key_entry *found = NULL;
    for (size_t probe = mix64(key); table->used && entry_at(table, probe)->key; probe++) {
        const struct key_entry *const entry = entry_at(table, probe);
        if (entry->key == key && entry->value >= least && (!found || entry->value < found->value))
            found = entry;
    }
    return found;
}

void weft__key_table_trim(const weft_allocator *memory, struct key_table *table) {
    if (table->capacity > LEAST_CAPACITY && table->used < table->capacity / 16)
        (void)resize(memory, table, table->capacity / 2);
}

void weft__key_table_free(const weft_allocator *memory, struct key_table *table) {
    DELETE(memory, table->entries, table->capacity);
    *table = (struct key_table){0};
}
