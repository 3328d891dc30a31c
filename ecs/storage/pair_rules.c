// The checks read only pairs, so they serve for entities that are about to be made, too.
#include "ecs/storage/pair_rules.h"

#include <inttypes.h>

#include "ecs/core/check.h"
#include "ecs/storage/depth_order.h"
#include "ecs/storage/names.h"
#include "ecs/storage/tree_nodes.h"

enum reach { UNREACHED, REACHED, UNDECIDED };
enum { FIRST_BUDGET = 16 };

/// Searches breadth first along at most `budget` pairs: with BY_SOURCE towards targets, and else
/// towards sources. `searched` links each slot to one more than the next in the queue, and the last
/// to NO_INDEX.
static enum reach search(struct relation *relation, enum ring ring, uint32_t from, uint32_t goal,
                         uint64_t budget) {
    const enum ring other = ring == BY_SOURCE ? BY_TARGET : BY_SOURCE;
    uint32_t *const next = relation->searched.at, last = from;
    next[from] = NO_INDEX;
    for (uint32_t slot = from; budget && !next[goal]; slot = next[slot] - 1) {
        const uint32_t first = first_pair(relation, ring, slot);
        for (uint32_t pair = first; pair && budget; pair = next_pair(relation, ring, pair, first)) {
            const uint32_t end = (uint32_t)end_of(&relation->pairs.at[pair], other);
            budget--;
            if (next[end]) continue;
            next[last] = end + 1;
            next[last = end] = NO_INDEX;
        }
        if (slot == last) break;
    }
    const enum reach result = next[goal] ? REACHED : budget ? UNREACHED : UNDECIDED;
    for (uint32_t link = from + 1; link != NO_INDEX;) {
        const uint32_t slot = link - 1;
        link = next[slot];
        next[slot] = 0;
    }
    return result;
}

/// A descendant is no more steps below its ancestor than that has descendants.
static bool is_below(const struct relation *relation, uint32_t slot, uint32_t ancestor) {
    weft_entity descendant = ancestor;
    for (uint32_t link = slot + 1; link; link = node_of(relation, link - 1).parent) {
        if (link == ancestor + 1) return true;
        if (!(descendant = weft__next_descendant(relation, ancestor, descendant))) break;
    }
    return false;
}

/// It costs about the lesser of what is above the target and what is below the source, so a deep
/// structure is as quick to build from either end.
static bool closes_cycle(struct relation *relation, uint32_t source, uint32_t target) {
    if (source == target || !first_pair(relation, BY_TARGET, source)) return source == target;
    if (relation->exclusive) return is_below(relation, target, source);
    enum reach result = UNDECIDED;
    for (uint64_t budget = FIRST_BUDGET; result == UNDECIDED; budget *= 4) {
        result = search(relation, BY_SOURCE, target, source, budget);
        if (result == UNDECIDED) result = search(relation, BY_TARGET, source, target, budget);
    }
    return result == REACHED;
}

bool weft__is_name_free(const weft_world *world, weft_entity entity, weft_entity parent,
                        const char *name) {
    const weft_entity holder = name ? weft__named_child(world, parent, name) : 0;
    return !holder || holder == entity;
}

bool weft__is_pair_allowed(const weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target, const void *payload) {
    const struct hierarchy *const hierarchy = &world->hierarchy;
    if (relation == hierarchy->name) {
        return source == target && weft__is_name(payload) &&
               weft__is_name_free(world, source, target_of(hierarchy->parent, source), payload);
    }
    if (relation->acyclic && closes_cycle(relation, (uint32_t)source, (uint32_t)target))
        return false;
    return relation != hierarchy->parent ||
           weft__is_name_free(world, source, target, entity_name(world, source));
}

weft_status weft__check_pair(const weft_world *world, struct relation *relation, weft_entity source,
                             weft_entity target, const void *payload) {
    const struct hierarchy *const hierarchy = &world->hierarchy;
    if (relation == hierarchy->name) {
        if (source == target && weft__is_name(payload))
            return weft__check_name_free(world, source, target_of(hierarchy->parent, source),
                                         payload);
        return weft__fail(world, WEFT_ERR_INVALID,
                          "a pair of " WEFT_NAME_RELATION " is not a name; use weft_set_name()");
    }
    if (closes_cycle(relation, (uint32_t)source, (uint32_t)target)) {
        return weft__fail(world, WEFT_ERR_CYCLE,
                          "a pair from entity 0x%" PRIx64 " to 0x%" PRIx64
                          " would close a cycle in %s, which is acyclic; end another pair first",
                          source, target, relation->type.named.name);
    }
    return relation == hierarchy->parent
               ? weft__check_name_free(world, source, target, entity_name(world, source))
               : WEFT_OK;
}

weft_status weft__check_pairs(const weft_world *world, struct relation *relation) {
    const char *const name = relation->type.named.name;
    const bool names = world->hierarchy.name && world->hierarchy.name->type.named.name == name;
    const uint32_t oldest = names || relation->exclusive ? relation->oldest : 0;
    for (uint32_t index = oldest; index; index = next_pair(relation, BY_AGE, index, oldest)) {
        const struct pair *const pair = &relation->pairs.at[index];
        if (names ? pair->source == pair->target && weft__is_name(payload_of(relation, index))
                  : pair->next[BY_SOURCE] == index)
            continue;
        return weft__fail(world, WEFT_ERR_FORMAT, "the snapshot gives entity 0x%" PRIx64 " %s%s%s",
                          pair->source, names ? "a bad " : "several targets in ", name,
                          names ? "" : ", which is exclusive in this world");
    }
    if (!relation->acyclic) return WEFT_OK;
    const struct depth_order *const order = weft__depth_order(&world->memory, relation, BY_SOURCE);
    if (!order) return weft__no_memory(world, "restore a snapshot");
    if (!order->cyclic) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_CYCLE,
                      "the snapshot's pairs of %s form a cycle, but it is acyclic in this world",
                      name);
}
