// Room for a cascade. A despawn needs memory only for its removal logs, and for the tags of the row
// that fills its hole.
#include "ecs/change/cascade.h"

#include "ecs/core/check.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/tags.h"

/// While the list is made, a listed entity's generation is even, so that it is listed once.
static bool list_entity(weft_world *world, weft_entity entity) {
    if (!locate(world, entity).chunk) return true;
    if (!VEC_PUSH(&world->memory, world->change.cascade, entity)) return false;
    world->records.at[(uint32_t)entity].generation--;
    return true;
}

static bool list_sources(weft_world *world, const struct relation *relation, weft_entity target) {
    const uint32_t first = relation->despawn_sources ? first_pair(relation, BY_TARGET, target) : 0;
    for (uint32_t pair = first; pair; pair = next_pair(relation, BY_TARGET, pair, first)) {
        if (!list_entity(world, relation->pairs.at[pair].source)) return false;
    }
    return true;
}

static bool list_cascade(weft_world *world, weft_entity root) {
    world->change.cascade.count = 0;
    bool listed = list_entity(world, root);
    for (uint32_t next = 0; listed && next < world->change.cascade.count; next++) {
        for (uint32_t i = 0; listed && i < count_of_kind(world, KIND_RELATION); i++)
            listed = list_sources(world, relation_at(world, i), world->change.cascade.at[next]);
    }
    for (uint32_t i = 0; i < world->change.cascade.count; i++)
        world->records.at[(uint32_t)world->change.cascade.at[i]].generation++;
    return listed;
}

static struct place nth_place(const weft_world *world, uint32_t nth) {
    return place_of(world, world->change.cascade.at[nth]);
}

/// Each row that leaves is replaced by the one that is then last, so one more row from the end may
/// move.
static void count_leaver(const weft_world *world, struct archetype *archetype) {
    const uint32_t row = archetype->count - ++archetype->leaving.rows;
    struct chunk *const chunk = chunk_at(world, archetype, row / archetype->capacity);
    const uint32_t tags = weft__tags_on((struct place){chunk, row % archetype->capacity});
    archetype->leaving.tags =
        (uint32_t)min_size(archetype->leaving.tags + tags, count_of_kind(world, KIND_TAG));
    archetype->leaving.most_tags = (uint32_t)max_size(archetype->leaving.most_tags, tags);
}

static bool reserve_tags(weft_world *world, struct chunk *chunk) {
    const struct archetype *const archetype = chunk->archetype;
    const size_t most = archetype->leaving.most_tags;
    // A move asks for room for all of a row's tags, whether the chunk has them or not.
    return weft__tags_reserve(
        world, chunk,
        (uint32_t)(min_size(archetype->leaving.tags, most * archetype->rows_per_chunk) + most));
}

static bool reserve_logs(weft_world *world, const struct archetype *archetype) {
    for (uint32_t column = 0; world->logs.count && column < archetype->column_count; column++) {
        struct stream *const log =
            component_at(world, archetype->columns[column].component)->removals;
        if (log && !weft__stream_reserve(world, log, ++log->reserved)) return false;
    }
    return true;
}

weft_status weft__cascade_reserve(weft_world *world, weft_entity entity) {
    if (!world->logs.count && !count_of_kind(world, KIND_TAG)) return WEFT_OK;
    bool reserved = list_cascade(world, entity);
    const uint32_t count = world->change.cascade.count;
    for (uint32_t i = 0; i < world->logs.count; i++) world->logs.at[i]->reserved = 0;
    for (uint32_t i = 0; i < count; i++)
        nth_place(world, i).chunk->archetype->leaving = (struct leaving){0};
    for (uint32_t i = 0; i < count; i++) count_leaver(world, nth_place(world, i).chunk->archetype);
    for (uint32_t i = 0; reserved && i < count; i++) {
        struct chunk *const chunk = nth_place(world, i).chunk;
        reserved = reserve_tags(world, chunk) && reserve_logs(world, chunk->archetype);
    }
    return reserved ? WEFT_OK : weft__no_memory(world, "despawn an entity with its sources");
}
