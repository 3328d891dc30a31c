// The world hash. Things that have an order are streamed in it; things known by name are hashed
// apart and summed, so that the order of registration does not show.
#include "ecs/storage/hash.h"

#include <xxhash.h>

#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/tags.h"

struct hasher {
    XXH3_state_t state;
    const struct type *failed; // Whose `save` hook did.
};

static void hasher_init(struct hasher *hasher) {
    XXH3_INITSTATE(&hasher->state);
    (void)XXH3_64bits_reset(&hasher->state);
    hasher->failed = NULL;
}

static bool put_bytes(void *hasher, const void *bytes, size_t size) {
    (void)XXH3_64bits_update(&((struct hasher *)hasher)->state, bytes, size);
    return true;
}

void weft__hash_numbers(struct hasher *hasher, const uint64_t *numbers, size_t count) {
    put_bytes(hasher, numbers, count * sizeof *numbers);
}

static void put(struct hasher *hasher, uint64_t number) {
    put_bytes(hasher, &number, sizeof number);
}

void weft__hash_values(struct hasher *hasher, const struct type *type, const char *values,
                       size_t count) {
    if (type->coverage == COVER_BYTES) put_bytes(hasher, values, count * type->size);
    for (size_t n = 0; type->coverage == COVER_FIELDS && n < count; n++) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            put_bytes(hasher, values + n * type->size + type->desc.fields[i].offset,
                      type->desc.fields[i].size);
        }
    }
    for (size_t n = 0; type->coverage == COVER_SAVE && n < count; n++) {
        if (!type->desc.save(values + n * type->size, &(weft_sink){put_bytes, hasher},
                             type->desc.user)) {
            hasher->failed = type;
        }
        put(hasher, type->named.hash); // Keeps one value's bytes from running into the next one's.
    }
}

uint64_t weft__hash_value(const struct type *type, const void *value, bool *failed) {
    if (type->coverage == COVER_NOTHING) return 0;
    if (type->coverage == COVER_BYTES) return XXH3_64bits(value, type->size);
    struct hasher hasher;
    hasher_init(&hasher);
    weft__hash_values(&hasher, type, value, 1);
    if (hasher.failed) *failed = true;
    return XXH3_64bits_digest(&hasher.state);
}

static uint64_t sum_mask(const struct chunk *chunk, const uint64_t *mask, uint64_t key) {
    uint64_t sum = 0;
    for (uint32_t word = 0; word < words_for(chunk->count); word++) {
        EACH_BIT(bit, mask[word]) sum += hash_combine(key, entities_of(chunk)[word * 64 + bit]);
    }
    return sum;
}

static uint64_t sum_bits(const weft_world *world, const struct chunk *chunk) {
    const struct archetype *const archetype = chunk->archetype;
    uint64_t sum = 0;
    for (uint32_t column = 0; chunk->masked && column <= archetype->column_count; column++) {
        sum += sum_mask(chunk, mask_of(chunk, column), column);
    }
    for (uint32_t nth = 0; chunk->tags && nth < chunk->tags->count; nth++) {
        sum += sum_mask(chunk, tag_mask_at(chunk, nth),
                        named_at(world, KIND_TAG, chunk->tags->ids[nth])->hash);
    }
    return sum;
}

static void put_archetype(struct hasher *hasher, const weft_world *world,
                          const struct archetype *archetype) {
    put(hasher, archetype->count);
    put(hasher, archetype->column_count);
    uint64_t bits = 0;
    for (uint32_t index = 0; index < archetype->used_chunks; index++) {
        const struct chunk *const chunk = chunk_at(world, archetype, index);
        put_bytes(hasher, entities_of(chunk), chunk->count * sizeof(weft_entity));
        bits += sum_bits(world, chunk);
    }
    put(hasher, bits);
    for (uint32_t column = 0; column < archetype->column_count; column++) {
        const struct type *const type =
            &component_at(world, archetype->columns[column].component)->type;
        put(hasher, type->named.hash);
        for (uint32_t index = 0; index < archetype->used_chunks; index++) {
            const struct chunk *const chunk = chunk_at(world, archetype, index);
            weft__hash_values(hasher, type, value_at(chunk, column, 0), chunk->count);
        }
    }
}

static void put_registry(struct hasher *hasher, const weft_world *world, enum kind kind) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < world->registries[kind].items.count; i++) {
        const struct named *const named = named_at(world, kind, i);
        struct hasher one;
        hasher_init(&one);
        if (weft__kinds[kind]->hash(&one, named))
            sum += hash_combine(named->hash, XXH3_64bits_digest(&one.state));
        if (one.failed) hasher->failed = one.failed;
    }
    put(hasher, sum);
}

uint64_t weft_world_hash(const weft_world *world) {
    if (check_entry(world, __func__)) return 0;
    sort_archetypes(world);
    struct hasher hasher;
    hasher_init(&hasher);
    put(&hasher, world->seed);
    put(&hasher, (uint64_t)world->first_generation << 32 | world->records.count);
    struct id_cursor cursor = first_id(world);
    while (is_reused(cursor)) put(&hasher, next_id(world, &cursor) - ((uint64_t)1 << 32));
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        if (world->archetypes.at[i]->count) put_archetype(&hasher, world, world->archetypes.at[i]);
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (weft__kinds[kind]->hash) put_registry(&hasher, world, kind);
    }
    if (!hasher.failed) return XXH3_64bits_digest(&hasher.state);
    weft__fail(world, WEFT_ERR_FAILED, "the save hook of %s failed, so the world has no hash",
               hasher.failed->named.name);
    return 0;
}
