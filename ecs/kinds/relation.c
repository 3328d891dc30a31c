// Relations as registered things. Their state is their pairs, oldest first.
#include "ecs/kinds/relation.h"

#include "ecs/snapshot/restore_values.h"
#include "ecs/snapshot/take.h"
#include "ecs/storage/builtin.h"
#include "ecs/storage/hash.h"
#include "ecs/storage/pair_rules.h"
#include "ecs/storage/relation.h"

weft_relation weft_relation_register_sized(weft_world *world, const weft_relation_desc *given,
                                           size_t desc_size) {
    const char *const call = "weft_relation_register";
    weft_relation_desc desc;
    if (weft__check_settled(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call)) {
        return (weft_relation){0};
    }
    if (desc.name && weft__is_builtin(KIND_RELATION, desc.name)) {
        // A tool may register all that a file names.
        if (weft__register_hierarchy(world)) return (weft_relation){0};
        return weft_relation_find(world, desc.name);
    }
    const struct relation *const relation = weft__relation_create(world, &desc);
    return (weft_relation){
        relation ? world->registries[KIND_RELATION].base + relation->type.named.index : 0};
}

weft_relation weft_relation_find(const weft_world *world, const char *name) {
    return (weft_relation){weft__find(world, KIND_RELATION, name, __func__)};
}

static bool hash(struct hasher *hasher, const struct named *item) {
    const struct relation *const relation = (const struct relation *)item;
    for (uint32_t pair = relation->oldest; pair;
         pair = next_pair(relation, BY_AGE, pair, relation->oldest)) {
        const weft_entity ends[] = {relation->pairs.at[pair].source,
                                    relation->pairs.at[pair].target};
        weft__hash_numbers(hasher, ends, 2);
        weft__hash_values(hasher, &relation->type, payload_of(relation, pair), 1);
    }
    return relation->count;
}

static weft_status take(const struct taking *taking, struct named *item) {
    struct relation *const relation = (struct relation *)item;
    const uint32_t index = item->index;
    if (!relation->count) return WEFT_OK;
    const uint64_t version =
        current_version(taking->cache, &taking->cache->relations.at[index], &relation->dirty);
    struct snapshot_array *array = array_at(taking->base, KIND_RELATION, index);
    if (share_block(array, version)) {
        taking->snapshot->arrays[KIND_RELATION].at[index] = array;
        return WEFT_OK;
    }
    const struct relation_image *const base = array ? array->pairs : NULL;
    array = add_array(taking, KIND_RELATION, &relation->type, 0);
    if (array) array->pairs = weft__relation_image_take(taking->world, relation, base);
    if (!array || !array->pairs) return take_no_memory(taking);
    array->shared.version = version;
    array->count = relation->count;
    return WEFT_OK;
}

static bool is_unchanged(const struct restoring *restoring, const struct relation *relation,
                         const struct snapshot_array *array) {
    if (!array) return !relation->count;
    const struct snapshot_cache *const cache = restoring->cache;
    const uint32_t index = relation->type.named.index;
    return cache && !relation->dirty && index < cache->relations.capacity &&
           cache->relations.at[index] == array->shared.version;
}

/// For pairs from a file or another world.
static weft_status fill(const struct restoring *restoring, struct relation *fresh,
                        const struct snapshot_array *array) {
    weft_world *const world = restoring->world;
    if (!weft__pairs_reserve(world, fresh, array->count, restoring->snapshot->slots))
        return weft__restore_no_memory(restoring);
    for (struct entry_walk walk = walk_entries(array, KIND_RELATION, &fresh->type);
         next_entry(&walk);)
        (void)weft__pair_append(world, fresh, walk.entities[0], walk.entities[1], walk.value);
    if (!restoring->snapshot->cache && !weft__pairs_merge_repeats(world, fresh))
        return weft__restore_no_memory(restoring);
    return weft__check_pairs(world, fresh);
}

static weft_status prepare_restore(struct restoring *restoring, struct named *item) {
    struct relation *const relation = (struct relation *)item;
    weft_world *const world = restoring->world;
    const struct snapshot_array *const array = array_for(restoring, KIND_RELATION, &relation->type);
    if (is_unchanged(restoring, relation, array)) return WEFT_OK;
    if (array && restoring->cache) {
        return weft__relation_image_reserve(world, relation, array->pairs)
                   ? WEFT_OK
                   : weft__restore_no_memory(restoring);
    }
    if (!VEC_ROOM(&world->memory, restoring->relations)) return weft__restore_no_memory(restoring);
    struct relation *const fresh = &restoring->relations.at[restoring->relations.count++];
    fresh->type = relation->type;
    fresh->exclusive = relation->exclusive;
    fresh->acyclic = relation->acyclic;
    return array ? fill(restoring, fresh, array) : WEFT_OK;
}

/// Leaves each its registration and its watchers.
static void swap_pairs(const weft_world *world, struct relation *relation, struct relation *fresh) {
    enum { START = offsetof(struct relation, pairs), SIZE = sizeof(struct relation) - START };
    char old[SIZE];
    memcpy(old, (char *)relation + START, SIZE);
    memcpy((char *)relation + START, (char *)fresh + START, SIZE);
    memcpy((char *)fresh + START, old, SIZE);
    // Its order has a version from another count.
    relation->orders[BY_SOURCE].version = ++relation->last_version;
    relation->dirty = true;
    if (relation == world->hierarchy.parent && world->hierarchy.name)
        world->hierarchy.name->names_indexed = false;
}

static void restore(struct restoring *restoring, struct named *item) {
    struct relation *const relation = (struct relation *)item;
    const struct snapshot_array *const array = array_for(restoring, KIND_RELATION, &relation->type);
    if (is_unchanged(restoring, relation, array)) return;
    if (!array || !restoring->cache) {
        swap_pairs(restoring->world, relation,
                   &restoring->relations.at[restoring->installed_relations++]);
        return;
    }
    weft__relation_image_restore(restoring->world, relation, array->pairs);
    restoring->cache->relations.at[item->index] = array->shared.version;
    relation->dirty = false;
}

static void free_relation(weft_world *world, struct named *item) {
    weft__relation_clear(world, (struct relation *)item);
}

static void compact(weft_world *world, struct named *item) {
    if (!((struct relation *)item)->count) free_relation(world, item);
}

const struct kind_info weft__relation_kind = {
    .name = "relation",
    .item_size = sizeof(struct relation),
    .max_items = WEFT_MAX_COMPONENTS,
    .typed = true,
    .max_value_size = WEFT_MAX_VALUE_SIZE,
    .terms =
        {
            {WEFT_TERM_READS_RELATION, .rights = MAY_TEST | MAY_READ},
            {WEFT_TERM_WRITES_RELATION, .rights = MAY_TEST | MAY_READ | MAY_WRITE},
        },
    .read_term = "reads_relation",
    .write_term = "writes_relation",
    .write_verb = "writes",
    .ids_per_entry = 2,
    .ids_alive = true,
    .difference = WEFT_DIFFERS_RELATION,
    .hash = hash,
    .take = take,
    .prepare_restore = prepare_restore,
    .restore = restore,
    .compact = compact,
    .free = free_relation,
};
