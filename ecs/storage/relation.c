// Pairs in circular lists by source, by target and by age. Only the order of the lists can be
// observed, never a pair's index.
#include "ecs/storage/relation.h"

#include "ecs/core/check.h"
#include "ecs/storage/depth_order.h"
#include "ecs/storage/names.h"
#include "ecs/storage/pair_rules.h"
#include "ecs/storage/tree_nodes.h"

ALWAYS_INLINE uint32_t head_of(const struct relation *relation, enum ring ring,
                               const struct pair *pair) {
    return ring == BY_AGE ? relation->oldest
                          : relation->heads.at[(uint32_t)end_of(pair, ring)].first[ring];
}

ALWAYS_INLINE void set_head(struct relation *relation, enum ring ring, const struct pair *pair,
                            uint32_t first) {
    if (ring == BY_AGE) {
        relation->oldest = first;
        return;
    }
    set_first_pair(relation, ring, (uint32_t)end_of(pair, ring), first);
}

ALWAYS_INLINE void join_ring(struct relation *relation, enum ring ring, uint32_t index) {
    struct pair *const pairs = relation->pairs.at, *const pair = &pairs[index];
    const uint32_t first = head_of(relation, ring, pair);
    if (!first) {
        set_head(relation, ring, pair, pair->next[ring] = pair->previous[ring] = index);
        return;
    }
    const uint32_t last = pairs[first].previous[ring];
    pair->next[ring] = first;
    pair->previous[ring] = last;
    pairs[last].next[ring] = pairs[first].previous[ring] = index;
    mark_pair(relation, first);
    mark_pair(relation, last);
}

ALWAYS_INLINE void leave_ring(struct relation *relation, enum ring ring, uint32_t index) {
    struct pair *const pairs = relation->pairs.at, *const pair = &pairs[index];
    const uint32_t next = pair->next[ring], previous = pair->previous[ring];
    pairs[previous].next[ring] = next;
    pairs[next].previous[ring] = previous;
    mark_pair(relation, previous);
    mark_pair(relation, next);
    if (head_of(relation, ring, pair) == index)
        set_head(relation, ring, pair, next == index ? 0 : next);
}

static void unlink_pair(weft_world *world, struct relation *relation, uint32_t index) {
    WEFT_ASSERT(index && index < relation->pairs.count && relation->count);
    depth_orders_note(relation, index, false);
    leave_ring(relation, BY_SOURCE, index);
    leave_ring(relation, BY_TARGET, index);
    leave_ring(relation, BY_AGE, index);
    relation->count--;
    mark_pair(relation, index);
    if (relation->exclusive)
        set_node(&world->memory, relation, (uint32_t)relation->pairs.at[index].source, 0);
}

uint32_t weft__pair_find(const struct relation *relation, weft_entity source, weft_entity target) {
    // Both lists hold the pair, so walking them together costs only as much as the shorter.
    const uint32_t first_out = first_pair(relation, BY_SOURCE, source);
    const uint32_t first_in = first_pair(relation, BY_TARGET, target);
    for (uint32_t out = first_out, in = first_in; out && in;) {
        if (relation->pairs.at[out].target == target) return out;
        if (relation->pairs.at[in].source == source) return in;
        out = next_pair(relation, BY_SOURCE, out, first_out);
        in = next_pair(relation, BY_TARGET, in, first_in);
    }
    return 0;
}

/// The versions come first, and cover all that the array may grow to: at most twice `count`.
#define VERSIONS_RESERVE(memory, versions, count, bits)                                            \
    VEC_RESERVE(memory, versions, ((count)*2 >> (bits)) + 1)

static bool reserve_slots(const weft_allocator *memory, struct relation *relation, size_t slots) {
    return VERSIONS_RESERVE(memory, relation->head_versions, slots, HEAD_PAGE_BITS) &&
           VEC_RESERVE(memory, relation->heads, slots) &&
           (relation->exclusive
                ? VEC_RESERVE(memory, relation->nodes, slots)
                : !relation->acyclic || VEC_RESERVE(memory, relation->searched, slots));
}

bool weft__pairs_reserve(weft_world *world, struct relation *relation, size_t pairs, size_t slots) {
    const weft_allocator *const memory = &world->memory;
    const size_t count = relation->count + 1 + pairs;
    if (!reserve_slots(memory, relation, slots) ||
        !VERSIONS_RESERVE(memory, relation->pair_versions, count, PAIR_PAGE_BITS) ||
        !VEC_RESERVE(memory, relation->pairs, count)) {
        return false;
    }
    const size_t size = relation->type.size;
    if (!size || relation->payload_capacity >= relation->pairs.capacity) return true;
    char *const payloads =
        weft__allocate_zeroed(memory, relation->pairs.capacity * size, relation->type.alignment);
    if (!payloads) return false;
    if (relation->payloads) memcpy(payloads, relation->payloads, relation->payload_capacity * size);
    weft__release(memory, relation->payloads, relation->payload_capacity * size);
    relation->payloads = payloads;
    relation->payload_capacity = relation->pairs.capacity;
    return true;
}

/// Where a payload that lies in the relation's own array is, once that array has moved.
static const void *follow(const struct relation *relation, const void *payload, uintptr_t old_array,
                          size_t old_size) {
    const uintptr_t offset = (uintptr_t)payload - old_array;
    return offset < old_size ? relation->payloads + offset : payload;
}

static char *put_payload(struct relation *relation, uint32_t index, const void *payload) {
    const size_t size = relation->type.size;
    char *const to = payload_of(relation, index);
    if (size && payload) memmove(to, payload, size);
    if (size && !payload) memset(to, 0, size);
    mark_pair(relation, index);
    return to;
}

char *weft__pair_append(weft_world *world, struct relation *relation, weft_entity source,
                        weft_entity target, const void *payload) {
    const uint32_t index = take_pair(relation);
    struct pair *const pair = &relation->pairs.at[index];
    pair->source = source;
    pair->target = target;
    join_ring(relation, BY_SOURCE, index);
    join_ring(relation, BY_TARGET, index);
    join_ring(relation, BY_AGE, index);
    relation->count++;
    char *const copy = put_payload(relation, index, payload);
    depth_orders_note(relation, index, true);
    if (relation->exclusive) set_node(&world->memory, relation, (uint32_t)source, target);
    names_note(world, relation, (uint32_t)source);
    return copy;
}

void weft__pair_erase(weft_world *world, struct relation *relation, uint32_t pair) {
    unlink_pair(world, relation, pair);
    free_pair(relation, pair);
    names_note(world, relation, (uint32_t)relation->pairs.at[pair].source);
}

weft_status weft__pair_put(weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target, const void *payload) {
    const uint32_t index = weft__pair_find(relation, source, target);
    if (!index) {
        const uintptr_t old_array = (uintptr_t)relation->payloads;
        const size_t old_size = (size_t)relation->payload_capacity * relation->type.size;
        if (!weft__pairs_reserve(world, relation, 1,
                                 max_size((uint32_t)source, (uint32_t)target) + 1)) {
            return weft__no_memory(world, "relate two entities");
        }
        payload = follow(relation, payload, old_array, old_size);
    }
    if (has_rules(world, relation)) {
        const weft_status status = weft__check_pair(world, relation, source, target, payload);
        if (status) return status;
    }
    if (index) {
        (void)put_payload(relation, index, payload);
        names_note(world, relation, (uint32_t)source);
        return WEFT_OK;
    }
    const uint32_t replaced = relation->exclusive ? first_pair(relation, BY_SOURCE, source) : 0;
    if (replaced) weft__pair_erase(world, relation, replaced);
    (void)weft__pair_append(world, relation, source, target, payload);
    return WEFT_OK;
}

void weft__source_restored(weft_world *world, struct relation *relation, uint32_t slot) {
    if (relation->exclusive) set_node(&world->memory, relation, slot, target_of(relation, slot));
    names_note(world, relation, slot);
}

/// Only a file that Weft did not write repeats a pair. The first keeps its place, with the last
/// one's payload.
static void merge_repeats(weft_world *world, struct relation *relation, uint32_t first,
                          uint32_t *latest_to) {
    for (uint32_t index = first, next; index; index = next) {
        next = next_pair(relation, BY_SOURCE, index, first);
        const struct pair pair = relation->pairs.at[index];
        uint32_t *const latest = &latest_to[(uint32_t)pair.target];
        if (!*latest || relation->pairs.at[*latest].source != pair.source) {
            *latest = index;
            continue;
        }
        copy_value(payload_of(relation, *latest), payload_of(relation, index), relation->type.size);
        weft__pair_erase(world, relation, index);
        if (relation->exclusive)
            set_node(&world->memory, relation, (uint32_t)pair.source, pair.target);
    }
}

bool weft__pairs_merge_repeats(weft_world *world, struct relation *relation) {
    const size_t slots = relation->heads.capacity;
    uint32_t *const latest_to = NEW(&world->memory, uint32_t, slots);
    if (!latest_to) return false;
    for (size_t slot = 0; slot < slots; slot++)
        merge_repeats(world, relation, relation->heads.at[slot].first[BY_SOURCE], latest_to);
    DELETE(&world->memory, latest_to, slots);
    return true;
}

/// The ended pair itself waits in the queue, so a cascade needs neither memory nor stack.
static void queue_despawn(weft_world *world, struct relation *relation, uint32_t index) {
    relation->pairs.at[index].next[BY_AGE] = 0;
    *(relation->pending_despawns ? &relation->pairs.at[relation->last_pending_despawn].next[BY_AGE]
                                 : &relation->pending_despawns) = index;
    relation->last_pending_despawn = index;
    world->change.pending_despawns++;
}

void weft__relation_forget(weft_world *world, struct relation *relation, weft_entity entity) {
    for (enum ring ring = BY_SOURCE; relation->count && ring <= BY_TARGET; ring++) {
        for (uint32_t index; (index = first_pair(relation, ring, entity));) {
            unlink_pair(world, relation, index);
            if (ring == BY_TARGET && (relation->despawn_sources || relation->watchers)) {
                queue_despawn(world, relation, index);
            } else {
                free_pair(relation, index);
            }
        }
    }
}

void weft__relations_forget(weft_world *world, weft_entity entity) {
    for (uint32_t i = 0; i < world->registries[KIND_RELATION].items.count; i++)
        weft__relation_forget(world, relation_at(world, i), entity);
}

/// By name, so that the order of registration does not show in the order of deaths.
static struct relation *first_with_pending(const weft_world *world) {
    struct relation *first = world->hierarchy.cascading;
    while (first && !first->pending_despawns) first = first->next_cascading;
    if (first) return first;
    for (uint32_t i = 0; i < world->registries[KIND_RELATION].items.count; i++) {
        struct relation *const relation = relation_at(world, i);
        if (relation->pending_despawns &&
            (!first || strcmp(relation->type.named.name, first->type.named.name) < 0)) {
            first = relation;
        }
    }
    ASSUME(first);
    return first;
}

weft_entity weft__next_pending_source(weft_world *world, const struct relation **relation) {
    struct relation *const first = first_with_pending(world);
    const uint32_t index = first->pending_despawns;
    first->pending_despawns = first->pairs.at[index].next[BY_AGE];
    free_pair(first, index);
    world->change.pending_despawns--;
    *relation = first;
    return first->pairs.at[index].source;
}

void weft__relation_clear(weft_world *world, struct relation *relation) {
    const weft_allocator *const memory = &world->memory;
    weft__release(memory, relation->payloads,
                  (size_t)relation->payload_capacity * relation->type.size);
    VEC_FREE(memory, relation->pairs);
    VEC_FREE(memory, relation->heads);
    VEC_FREE(memory, relation->pair_versions);
    VEC_FREE(memory, relation->head_versions);
    VEC_FREE(memory, relation->nodes);
    VEC_FREE(memory, relation->moved);
    VEC_FREE(memory, relation->searched);
    VEC_FREE(memory, relation->dying);
    VEC_FREE(memory, relation->name_index);
    weft__depth_orders_free(memory, relation);
    relation->payloads = NULL;
    relation->payload_capacity = relation->oldest = relation->free_pair = relation->count = 0;
    relation->names_indexed = relation->depths_known = false;
    relation->dirty = true;
}
