// The order of a cascade, and room for it. A despawn needs memory only for its removal logs, and
// for the tags of the row that fills its hole.
#include "ecs/change/cascade.h"

#include "ecs/core/check.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/tags.h"

/// While the list is made, the generation of an entity that has been met is even, so that it is met
/// once. In a stack, the id with that generation stands for the entity's own turn to be listed.
static weft_entity as_met(weft_entity entity) {
    return entity - ((weft_entity)1 << 32);
}

static void unmark(weft_world *world, weft_entity entity) {
    world->records.at[(uint32_t)entity].generation++;
}

static bool add_sources(const weft_world *world, struct relation *to,
                        const struct relation *relation, weft_entity target) {
    const uint32_t first = first_pair(relation, BY_TARGET, target);
    for (uint32_t pair = first; pair; pair = next_pair(relation, BY_TARGET, pair, first)) {
        if (!VEC_PUSH(&world->memory, to->dying, relation->pairs.at[pair].source)) return false;
    }
    return true;
}

/// Lists an entity that has been marked, and queues the sources that follow it.
static bool list_entity(weft_world *world, weft_entity entity) {
    if (!VEC_PUSH(&world->memory, world->change.cascade, entity)) {
        unmark(world, entity);
        return false;
    }
    for (struct relation *relation = world->hierarchy.cascading; relation;
         relation = relation->next_cascading) {
        if (!relation->despawn_sources_first && !add_sources(world, relation, relation, entity))
            return false;
    }
    return true;
}

/// Marks a living entity, and stacks its own turn and then the sources that precede it.
static bool meet(weft_world *world, struct relation *stack, weft_entity entity) {
    if (!VEC_PUSH(&world->memory, stack->dying, as_met(entity))) return false;
    world->records.at[(uint32_t)entity].generation--;
    uint32_t low = stack->dying.count;
    for (const struct relation *relation = stack; relation; relation = relation->next_cascading) {
        if (relation->despawn_sources_first && !add_sources(world, stack, relation, entity))
            return false;
    }
    for (uint32_t high = stack->dying.count - 1; low < high; low++, high--) {
        const weft_entity lower = stack->dying.at[low];
        stack->dying.at[low] = stack->dying.at[high];
        stack->dying.at[high] = lower;
    }
    return true;
}

/// The stack is the `dying` of the first relation whose sources die first, if there is one.
static bool list_with_sources_first(weft_world *world, struct relation *stack, weft_entity root) {
    if (!locate(world, root).chunk) return true;
    if (!stack) {
        world->records.at[(uint32_t)root].generation--;
        return list_entity(world, root);
    }
    bool listed = meet(world, stack, root);
    while (stack->dying.count) {
        const weft_entity top = stack->dying.at[--stack->dying.count];
        if (top >> 32 & 1) {
            listed = listed && (!locate(world, top).chunk || meet(world, stack, top));
        } else if (listed) {
            listed = list_entity(world, top + ((weft_entity)1 << 32));
        } else {
            unmark(world, top);
        }
    }
    return listed;
}

/// The first in the queue of the first relation that has any, or 0.
static weft_entity next_queued(const weft_world *world) {
    for (struct relation *relation = world->hierarchy.cascading; relation;
         relation = relation->next_cascading) {
        if (relation->next_dying < relation->dying.count)
            return relation->dying.at[relation->next_dying++];
    }
    return 0;
}

bool weft__cascade_add(weft_world *world, weft_entity entity) {
    struct relation *stack = world->hierarchy.cascading;
    while (stack && !stack->despawn_sources_first) stack = stack->next_cascading;
    bool listed = true;
    for (; listed && entity; entity = next_queued(world))
        listed = list_with_sources_first(world, stack, entity);
    for (struct relation *relation = world->hierarchy.cascading; relation;
         relation = relation->next_cascading)
        relation->dying.count = relation->next_dying = 0;
    return listed;
}

void weft__cascade_end(weft_world *world) {
    for (uint32_t i = 0; i < world->change.cascade.count; i++)
        unmark(world, world->change.cascade.at[i]);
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
    world->change.cascade.count = 0;
    bool reserved = weft__cascade_add(world, entity);
    weft__cascade_end(world);
    const bool needs_room = world->logs.count || count_of_kind(world, KIND_TAG);
    const uint32_t count = needs_room ? world->change.cascade.count : 0;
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
