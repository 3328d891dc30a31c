// The spawn cache is a hash table of lists, each of which predicts the next.
#include "ecs/storage/spawn_cache.h"

#include "ecs/storage/place.h"

/// A program that gives its values in ever new orders must not make the cache grow without end.
enum { SPARE_LISTS = 1024, LISTS_PER_ARCHETYPE = 4 };

static size_t cached_size(size_t count) {
    return sizeof(struct cached_spawn) + count * sizeof(struct spawn_column);
}

static uint64_t spawn_hash(const weft_value *values, size_t count) {
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) hash = hash * 0x10001 + values[i].component.id;
    return hash * 0x9e3779b97f4a7c15U >> 32;
}

static struct cached_spawn *make_latest(weft_world *world, struct cached_spawn *cached) {
    if (world->latest_spawn) world->latest_spawn->successor = cached;
    return world->latest_spawn = cached;
}

const struct cached_spawn *weft__spawn_cache_find(weft_world *world, const weft_value *values,
                                                  size_t count) {
    if (count > WEFT_MAX_ENTITY_COMPONENTS || (!values && count)) return NULL;
    const uint64_t hash = spawn_hash(values, count);
    for (uint32_t probe = 0;;) {
        struct cached_spawn *const cached = table_next(&world->spawn_cache, hash, &probe);
        if (!cached) return NULL;
        if (is_spawn_of(cached, values, count)) return make_latest(world, cached);
    }
}

const struct cached_spawn *weft__spawn_cache_add(weft_world *world, struct archetype *archetype,
                                                 const weft_value *values, size_t count) {
    if (world->spawn_cache.count >=
        SPARE_LISTS + (size_t)LISTS_PER_ARCHETYPE * world->archetypes.count)
        weft__spawn_cache_clear(world);
    if (!weft__table_reserve(&world->memory, &world->spawn_cache)) return NULL;
    struct cached_spawn *const cached =
        weft__allocate(&world->memory, cached_size(count), _Alignof(struct cached_spawn));
    if (!cached) return NULL;
    cached->archetype = archetype;
    cached->successor = cached;
    cached->count = count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t id = values[i].component.id;
        cached->values[i] =
            (struct spawn_column){id, &archetype->columns[column_of(archetype, handle_index(id))]};
    }
    weft__table_insert(&world->spawn_cache, spawn_hash(values, count), cached);
    return make_latest(world, cached);
}

void weft__spawn_cache_clear(weft_world *world) {
    for (uint32_t i = 0; i < world->spawn_cache.capacity; i++) {
        const struct cached_spawn *const cached = world->spawn_cache.entries[i].item;
        if (cached) weft__release(&world->memory, cached, cached_size(cached->count));
    }
    weft__table_free(&world->memory, &world->spawn_cache);
    world->latest_spawn = NULL;
}
