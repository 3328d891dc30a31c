// A rank's share of the directory. Tiles tell it of every change, so it is exact at each sync.
#include "runtime/cluster/directory.h"

#include <inttypes.h>

static bool is_tile_or_none(const weft_cluster *cluster, uint32_t number) {
    return number < cluster->grid.count || number == NO_TILE;
}

void weft__directory_change(weft_cluster *cluster, struct reader *from) {
    struct key_change change;
    if (!take_item(from, &change, sizeof change) ||
        !expect(from, change.key && is_tile_or_none(cluster, change.to)) ||
        !expect(from, change.from == NO_TILE ||
                          weft__key_remove(&cluster->directory, change.key, change.from))) {
        return;
    }
    if (change.to != NO_TILE &&
        !weft__key_add(memory_of(cluster), &cluster->directory, change.key, change.to))
        weft__rank_has_no_memory(&cluster->peers, true);
}

void weft__directory_check(weft_cluster *cluster, uint32_t place) {
    struct key_table *const table = &cluster->directory;
    weft__key_table_trim(memory_of(cluster), table);
    for (size_t i = 0; table->repeats && i < table->capacity; i++) {
        const struct key_entry *const entry = &table->entries[i];
        const struct cause cause = {WEFT_ERR_DUPLICATE, false, entry->value, place, entry->key};
        if (!entry->key || !weft__precedes(cause, cluster->peers.failure.cause)) continue;
        const struct key_entry *const second =
            entry->count > 1 ? entry : weft__key_find(table, entry->key, entry->value + 1);
        if (!second) continue;
        weft__note_failure(&cluster->peers.failure, cause,
                           "the key %" PRIu64 " is on an entity of tile %u and on another of tile "
                           "%u; give each its own, or 0 to have one chosen",
                           entry->key, entry->value, second->value);
    }
}

uint32_t weft__directory_tile(const weft_cluster *cluster, weft_key key) {
    const struct key_entry *const entry = weft__key_find(&cluster->directory, key, 0);
    return entry ? entry->value : NO_TILE;
}
