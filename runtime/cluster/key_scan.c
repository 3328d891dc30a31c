// A tile remembers the key of each slot, so a scan is one pass over its keys, whoever changed
// them.
#include "runtime/cluster/key_scan.h"

#include <inttypes.h>

#include "ecs/change/apply.h"
#include "ecs/change/change.h"
#include "ecs/mail/keys.h"

static bool add_missing_keys(struct tile *tile, uint32_t position) {
    weft_world *const world = tile->shown.world;
    const uint32_t key = tile->cluster->model.key;
    weft__bytes_clear(&tile->scratch);
    for (struct chunk_walk walk = weft__walk_chunks(world, position); weft__next_chunk(&walk);) {
        if (column_of(walk.chunk->archetype, key) != NO_COLUMN) continue;
        for (uint32_t row = 0; row < walk.chunk->count; row++) {
            if (!is_vacant((struct place){walk.chunk, row}, walk.column))
                PUT_ITEM(&tile->scratch, weft_entity, entities_of(walk.chunk)[row]);
        }
    }
    if (tile->scratch.failed) return out_of_memory(tile);
    for (size_t i = 0; i < ITEM_COUNT(tile->scratch, weft_entity); i++) {
        const weft_entity entity = ITEMS(tile->scratch, weft_entity)[i];
        const weft_status status =
            weft__set_component(world, entity, place_of(world, entity), key, NULL, false);
        if (status) return weft__tile_breaks(tile, status, "could not give an entity a key");
    }
    (void)finish_change(world, WEFT_OK);
    return true;
}

static void change_key(struct tile *tile, struct known_key *known, weft_key key) {
    tell_directory(tile, known->key, tile->shown.number, NO_TILE);
    tell_directory(tile, key, NO_TILE, tile->shown.number);
    tile->known_count += (size_t)!known->key - !key;
    known->key = key;
}

/// Letters follow a migrant by its key, and a disabled one names nothing.
static void refuse_disabled_keys(struct tile *tile, const struct chunk_walk *walk,
                                 const weft_key *keys) {
    for (uint32_t row = 0; row < walk->chunk->count; row++) {
        if (!is_masked(walk->chunk, walk->column, row)) continue;
        weft__note_failure(&tile->failure,
                           (struct cause){.status = WEFT_ERR_INVALID,
                                          .tile = tile->shown.number,
                                          .key = keys[row]},
                           "tile %u has an entity whose key, %" PRIu64
                           ", is disabled, so mail cannot find it; keep keys enabled",
                           tile->shown.number, keys[row]);
    }
}

/// Sets `*zeros` to how many keys are 0.
static bool compare_keys(struct tile *tile, size_t *zeros) {
    weft_world *const world = tile->shown.world;
    if (!VEC_RESERVE(memory_of(tile->cluster), tile->known, world->records.count))
        return out_of_memory(tile);
    const uint64_t scan = ++tile->scan;
    size_t rows = 0, without = 0;
    for (struct chunk_walk walk = weft__walk_chunks(world, tile->cluster->model.key);
         weft__next_chunk(&walk);) {
        const weft_entity *const entities = entities_of(walk.chunk);
        const weft_key *const keys = (const weft_key *)(void *)value_at(walk.chunk, walk.column, 0);
        for (uint32_t row = 0, count = walk.chunk->count; row < count; row++) {
            struct known_key *const known = &tile->known.at[(uint32_t)entities[row]];
            if (UNLIKELY(known->key != keys[row])) change_key(tile, known, keys[row]);
            known->scan = scan;
            without += !keys[row];
        }
        if (walk.chunk->masked) refuse_disabled_keys(tile, &walk, keys);
        rows += walk.chunk->count;
    }
    for (struct known_key *known = tile->known.at; tile->known_count > rows - without; known++) {
        if (known->key && known->scan != scan) change_key(tile, known, 0);
    }
    *zeros = without;
    return true;
}

static void give_out(weft_ctx *ctx) {
    (void)weft__keys_give_out(ctx);
}

bool weft__scan_keys(struct tile *tile) {
    weft_world *const world = tile->shown.world;
    for (uint32_t i = 0; i < count_of_kind(world, KIND_SPACE); i++) {
        if (!add_missing_keys(tile, handle_index(space_at(world, i)->desc.position.id)))
            return false;
    }
    size_t zeros = 0;
    if (!compare_keys(tile, &zeros)) return false;
    if (!zeros) return true;
    const weft_status status = weft__run_as_owner(world, NULL, give_out, NULL);
    return status ? weft__tile_breaks(tile, status, "could not give out keys")
                  : compare_keys(tile, &zeros);
}

bool weft__know_key(struct tile *tile, uint32_t slot, weft_key key) {
    if (!VEC_RESERVE(memory_of(tile->cluster), tile->known, (size_t)slot + 1))
        return out_of_memory(tile);
    change_key(tile, &tile->known.at[slot], 0);
    tile->known.at[slot] = (struct known_key){key, 0};
    tile->known_count += key != 0;
    return true;
}

void weft__key_scan_write(const struct tile *tile, struct bytes *to) {
    put_block(to, tile->key_changes.at, tile->key_changes.size);
    uint32_t slots = tile->known.capacity;
    while (slots && !tile->known.at[slots - 1].key) slots--;
    put_number(to, slots * sizeof(weft_key), 8);
    for (uint32_t slot = 0; slot < slots; slot++)
        put_number(to, tile->known.at[slot].key, sizeof(weft_key));
}

bool weft__key_scan_read(struct tile *tile, struct reader *from) {
    const struct reader changes = take_block(from);
    struct reader keys = take_block(from);
    if (!expect(from,
                changes.left % sizeof(struct key_change) == 0 && keys.left % sizeof(weft_key) == 0))
        return true;
    put_bytes(&tile->key_changes, changes.at, changes.left);
    if (!VEC_RESERVE(memory_of(tile->cluster), tile->known, keys.left / sizeof(weft_key)))
        return false;
    for (uint32_t slot = 0; keys.left; slot++) {
        tile->known.at[slot].key = take_number(&keys, sizeof(weft_key));
        tile->known_count += tile->known.at[slot].key != 0;
    }
    return !tile->key_changes.failed;
}
