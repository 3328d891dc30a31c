// The world's two hashes. Things that have an order are streamed in it; things known by name are
// hashed apart and summed, so that the order of registration does not show.
#include "ecs/storage/hash.h"

#include <xxhash.h>

#include "ecs/base/parallel_for.h"
#include "ecs/core/archetype_order.h"
#include "ecs/core/buffer.h"
#include "ecs/core/executor_check.h"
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

static void put_plain(struct hasher *hasher, const struct type *type, const char *values,
                      size_t count) {
    if (type->coverage == COVER_BYTES) put_bytes(hasher, values, count * type->size);
    for (size_t n = 0; type->coverage == COVER_FIELDS && n < count; n++) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            put_bytes(hasher, values + n * type->size + type->desc.fields[i].offset,
                      type->desc.fields[i].size);
        }
    }
}

void weft__hash_values(struct hasher *hasher, const struct type *type, const char *values,
                       size_t count) {
    put_plain(hasher, type, values, count);
    for (size_t n = 0; type->coverage == COVER_ELEMENTS && n < count; n++) {
        const struct elements elements = elements_of(type, values + n * type->size);
        put(hasher, elements.count);
        put_plain(hasher, type->element, elements.at, elements.count);
    }
    for (size_t n = 0; type->coverage == COVER_SAVE && n < count; n++) {
        if (!type->desc.save(values + n * type->size, &(weft_sink){put_bytes, hasher},
                             type->desc.user)) {
            hasher->failed = type;
        }
        put(hasher, type->named.hash); // Keeps one value's bytes from running into the next one's.
    }
}

enum { SMALL_VALUE = 256 };

/// Gives what streaming the fields would, without the cost of starting a stream.
static uint64_t hash_fields(const struct type *type, const char *value) {
    char fields[SMALL_VALUE];
    size_t size = 0;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const weft_field *const field = &type->desc.fields[i];
        copy_value(fields + size, value + field->offset, field->size);
        size += field->size;
    }
    return XXH3_64bits(fields, size);
}

uint64_t weft__hash_value(const struct type *type, const void *value, bool *failed) {
    if (type->coverage == COVER_NOTHING) return 0;
    if (type->coverage == COVER_BYTES) return XXH3_64bits(value, type->size);
    if (type->coverage == COVER_FIELDS && type->size <= SMALL_VALUE)
        return hash_fields(type, value);
    if (type->coverage == COVER_ELEMENTS && type->element->coverage == COVER_BYTES) {
        const struct elements elements = elements_of(type, value);
        return XXH3_64bits(elements.at, (size_t)elements.count * type->element->size);
    }
    struct hasher hasher;
    hasher_init(&hasher);
    weft__hash_values(&hasher, type, value, 1);
    if (hasher.failed) *failed = true;
    return XXH3_64bits_digest(&hasher.state);
}

bool weft__hashes_by_hook(const weft_world *world, const struct archetype *archetype) {
    for (uint32_t i = 0; archetype->owns && i < archetype->column_count; i++) {
        if (component_at(world, archetype->columns[i].component)->type.coverage == COVER_SAVE)
            return true;
    }
    return false;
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

static void begin_world(struct hasher *hasher, const weft_world *world) {
    sort_archetypes(world);
    hasher_init(hasher);
    put(hasher, world->seed);
    put(hasher, (uint64_t)world->first_generation << 32 | world->records.count);
    struct id_cursor cursor = first_id(world);
    while (is_reused(cursor)) put(hasher, next_id(world, &cursor) - ((uint64_t)1 << 32));
}

static uint64_t end_world(struct hasher *hasher, const weft_world *world) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (weft__kinds[kind]->hash) put_registry(hasher, world, kind);
    }
    if (!hasher->failed) return XXH3_64bits_digest(&hasher->state);
    weft__fail(world, WEFT_ERR_FAILED, "the save hook of %s failed, so the world has no hash",
               hasher->failed->named.name);
    return 0;
}

uint64_t weft_world_hash(const weft_world *world) {
    if (check_entry(world, __func__)) return 0;
    struct hasher hasher;
    begin_world(&hasher, world);
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        if (world->archetypes.at[i]->count) put_archetype(&hasher, world, world->archetypes.at[i]);
    }
    return end_world(&hasher, world);
}

/// Its place in its archetype is part of it, so the sum of the chunks' hashes shows the row order.
static uint64_t hash_chunk(const weft_world *world, const struct chunk *chunk,
                           const struct type **failed) {
    const struct archetype *const archetype = chunk->archetype;
    struct hasher hasher;
    hasher_init(&hasher);
    put(&hasher, (uint64_t)chunk->index << 32 | chunk->count);
    put(&hasher, sum_bits(world, chunk));
    put_bytes(&hasher, entities_of(chunk), chunk->count * sizeof(weft_entity));
    for (uint32_t column = 0; column < archetype->column_count; column++) {
        const struct type *const type =
            &component_at(world, archetype->columns[column].component)->type;
        put(&hasher, type->named.hash);
        weft__hash_values(&hasher, type, value_at(chunk, column, 0), chunk->count);
    }
    if (hasher.failed) *failed = hasher.failed;
    return XXH3_64bits_digest(&hasher.state);
}

struct chunk_sum {
    const weft_world *world;
    _Atomic uint64_t sum;
};

static void sum_chunks_without_hooks(void *arg, size_t begin, size_t end) {
    struct chunk_sum *const chunks = arg;
    const weft_world *const world = chunks->world;
    const struct type *failed = NULL;
    uint64_t sum = 0;
    for (size_t id = begin; id < end; id++) {
        const struct chunk *const chunk = &world->chunks.at[id];
        if (chunk->archetype && chunk->count && !weft__hashes_by_hook(world, chunk->archetype)) {
            sum += hash_chunk(world, chunk, &failed);
        }
    }
    atomic_fetch_add_explicit(&chunks->sum, sum, memory_order_relaxed);
}

uint64_t weft_world_hash_parallel(const weft_world *world, weft_executor executor) {
    if (check_entry(world, __func__) || check_executor(world, &executor, __func__)) return 0;
    struct hasher hasher;
    begin_world(&hasher, world);
    struct chunk_sum chunks = {.world = world};
    weft__parallel_for(&executor, world->chunks.count, CHUNKS_PER_RANGE, sum_chunks_without_hooks,
                       &chunks);
    uint64_t sum = atomic_load_explicit(&chunks.sum, memory_order_relaxed);
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        const struct archetype *const archetype = world->archetypes.at[i];
        if (!weft__hashes_by_hook(world, archetype)) continue;
        for (uint32_t index = 0; index < archetype->used_chunks; index++) {
            sum += hash_chunk(world, chunk_at(world, archetype, index), &hasher.failed);
        }
    }
    put(&hasher, sum);
    return end_world(&hasher, world);
}
