// Gathering rows on rank 0. Each is a key, and for each component a byte and, unless that is 0, a
// value.
#include <stdlib.h>

#include "runtime/cluster/tile.h"

struct gathering {
    weft_cluster *cluster;
    const struct type *types[WEFT_MAX_TERMS]; // The model's.
    size_t count;
};

struct gathered_row {
    weft_key key;
    uint64_t order; // Among those with one key: by tile, and then by row.
    struct reader values;
};

static void choose_types(struct gathering *gathering, const char *const *names, size_t count,
                         bool has_visitor) {
    struct peers *const peers = &gathering->cluster->peers;
    if (!names || !count || count > WEFT_MAX_TERMS ||
        (!has_visitor && peers->transport.rank == 0)) {
        RANK_FAILS(peers, WEFT_ERR_INVALID, false,
                   "weft_cluster_gather needs from 1 to %d components, and on rank 0 a function",
                   WEFT_MAX_TERMS);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct type *const type =
            names[i] ? type_named(model_world(gathering->cluster), KIND_COMPONENT, names[i]) : NULL;
        if (!type || type->owns) {
            RANK_FAILS(peers, type ? WEFT_ERR_INVALID : WEFT_ERR_UNKNOWN, false,
                       "weft_cluster_gather cannot take \"%s\": %s", names[i] ? names[i] : "",
                       type ? "it is a buffer, or has hooks" : "no component has that name");
            return;
        }
        gathering->types[i] = type;
    }
    gathering->count = count;
}

static void put_row(const struct gathering *gathering, struct place place, weft_key key,
                    struct bytes *to) {
    const size_t start = to->size;
    bool has_any = false;
    put_number(to, key, sizeof key);
    for (size_t i = 0; i < gathering->count; i++) {
        const struct type *const type = gathering->types[i];
        const bool enabled = presence_at(place, type->named.index) == WEFT_ENABLED;
        put_number(to, enabled, 1);
        if (enabled) put_bytes(to, raw_value(place, type->named.index), type->size);
        has_any |= enabled;
    }
    if (!has_any) to->size = start;
}

static void put_tile(const struct gathering *gathering, const struct tile *tile, struct bytes *to) {
    const size_t start = begin_block(to);
    for (struct chunk_walk walk =
             weft__walk_chunks(tile->shown.world, gathering->cluster->model.key);
         weft__next_chunk(&walk);) {
        const weft_key *const keys = (const weft_key *)(void *)value_at(walk.chunk, walk.column, 0);
        for (uint32_t row = 0; row < walk.chunk->count; row++) {
            if (keys[row]) put_row(gathering, (struct place){walk.chunk, row}, keys[row], to);
        }
    }
    end_block(to, start);
}

static void list_rows(const struct gathering *gathering, struct reader *from, struct bytes *rows) {
    struct reader tile = take_block(from);
    while (tile.left) {
        const weft_key key = take_number(&tile, sizeof key);
        PUT_ITEM(rows, struct gathered_row, key, rows->size, tile);
        for (size_t i = 0; i < gathering->count; i++) {
            if (take_number(&tile, 1)) (void)take_bytes(&tile, gathering->types[i]->size);
        }
    }
    (void)expect(from, !tile.failed);
}

static int by_key(const void *left, const void *right) {
    const struct gathered_row *const a = left, *const b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/// `rooms` has aligned memory for a value of each type.
static void visit_rows(const struct gathering *gathering, const struct bytes *rows,
                       void *const *rooms, weft_gather_fn *visit, void *user) {
    for (size_t n = 0; n < ITEM_COUNT(*rows, struct gathered_row); n++) {
        struct gathered_row row = ITEMS(*rows, struct gathered_row)[n];
        const void *values[WEFT_MAX_TERMS];
        for (size_t i = 0; i < gathering->count; i++) {
            values[i] = take_number(&row.values, 1) ? rooms[i] : NULL;
            if (values[i]) (void)take_item(&row.values, rooms[i], gathering->types[i]->size);
        }
        visit(row.key, values, user);
    }
}

static void receive(const struct gathering *gathering, weft_gather_fn *visit, void *user) {
    weft_cluster *const cluster = gathering->cluster;
    struct peers *const peers = &cluster->peers;
    struct bytes rows = {.memory = memory_of(cluster)};
    for (uint32_t tile = 0; tile < cluster->grid.count; tile++)
        list_rows(gathering, &peers->at[cluster->owners[tile]].body, &rows);
    for (uint32_t r = 0; r < rank_count(cluster); r++) weft__check_body(peers, r);
    void *rooms[WEFT_MAX_TERMS];
    for (size_t i = 0; i < gathering->count; i++) {
        rooms[i] = weft__allocate(memory_of(cluster), gathering->types[i]->size,
                                  max_size(gathering->types[i]->alignment, 1));
        rows.failed |= !rooms[i];
    }
    if (rows.failed) weft__rank_has_no_memory(peers, false);
    if (rows.size && !peers->failure.cause.status) {
        qsort(rows.at, ITEM_COUNT(rows, struct gathered_row), sizeof(struct gathered_row), by_key);
        visit_rows(gathering, &rows, rooms, visit, user);
    }
    for (size_t i = 0; i < gathering->count; i++)
        weft__release(memory_of(cluster), rooms[i], gathering->types[i]->size);
    weft__bytes_free(&rows);
}

weft_status weft_cluster_gather(weft_cluster *cluster, const char *const *components, size_t count,
                                weft_gather_fn *visit, void *user) {
    uint64_t names = count;
    for (size_t i = 0; components && count <= WEFT_MAX_TERMS && i < count; i++)
        names = hash_combine(names, hash_of_name(components[i]));
    const weft_status refused = begin_call(cluster, CALL_GATHER, names, __func__);
    if (refused) return refused;
    struct peers *const peers = &cluster->peers;
    struct gathering gathering = {.cluster = cluster};
    choose_types(&gathering, components, count, visit);
    for (uint32_t i = 0; gathering.count && i < cluster->tile_count; i++)
        put_tile(&gathering, cluster->tiles[i], weft__body_for(peers, 0));
    if (!weft__exchange(peers)) {
        if (own_rank(cluster) == 0) receive(&gathering, visit, user);
        (void)weft__exchange(peers);
    }
    return weft__call_end(peers);
}
