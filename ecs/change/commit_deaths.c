// Walking a cascade without making it. Each relation queues the sources of the dead, oldest pair
// first, and the next to die comes from the first relation by name that has any queued.
#include "ecs/change/commit_deaths.h"

#include "ecs/core/registry.h"
#include "ecs/storage/relation.h"

struct source_queue {
    VEC(weft_entity) sources;
    uint32_t next;
};

struct cascade {
    struct commit *commit;
    uint32_t relation_count;
    const struct named **relations; // By name.
    struct source_queue *queues;    // One for each of them.
};

static bool add_death(const struct cascade *cascade, weft_entity entity) {
    struct commit *const commit = cascade->commit;
    if (weft__is_dying(commit, entity)) return true;
    const weft_allocator *const memory = &commit->world->memory;
    if (!weft__table_reserve(memory, &commit->dying)) return false;
    weft__table_insert(&commit->dying, entity_hash(commit->world, entity), commit);
    for (uint32_t i = 0; i < cascade->relation_count; i++) {
        const struct relation *const relation = (const struct relation *)cascade->relations[i];
        if (!relation->despawn_sources) continue;
        const uint32_t first = first_pair(relation, BY_TARGET, entity);
        for (uint32_t pair = first; pair; pair = next_pair(relation, BY_TARGET, pair, first)) {
            if (!VEC_PUSH(memory, cascade->queues[i].sources, relation->pairs.at[pair].source))
                return false;
        }
    }
    return VEC_PUSH(memory, commit->deaths, entity);
}

/// Returns 0 when the cascade is over.
static weft_entity next_source(const struct cascade *cascade) {
    for (uint32_t i = 0; i < cascade->relation_count; i++) {
        struct source_queue *const queue = &cascade->queues[i];
        if (queue->next < queue->sources.count) return queue->sources.at[queue->next++];
    }
    return 0;
}

static bool walk_cascade(const struct cascade *cascade, weft_entity root) {
    for (weft_entity entity = root; entity; entity = next_source(cascade)) {
        if (!add_death(cascade, entity)) return false;
    }
    return true;
}

bool weft__commit_list_deaths(struct commit *commit) {
    const weft_allocator *const memory = &commit->world->memory;
    const uint32_t count = count_of_kind(commit->world, KIND_RELATION);
    const struct cascade cascade = {commit, count, weft__sorted_names(commit->world, KIND_RELATION),
                                    NEW(memory, struct source_queue, count)};
    bool listed = cascade.relations && cascade.queues;
    for (const struct entity_change *change = commit->changes->first; listed && change;
         change = change->next) {
        if (change->despawns && !change->spawns) listed = walk_cascade(&cascade, change->entity);
    }
    for (uint32_t i = 0; cascade.queues && i < count; i++) {
        VEC_FREE(memory, cascade.queues[i].sources);
    }
    DELETE(memory, cascade.queues, count);
    DELETE(memory, cascade.relations, count);
    return listed;
}
