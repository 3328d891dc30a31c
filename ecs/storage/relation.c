// Pairs in circular lists by source, by target and by age. Only the order of the lists can be
// observed, never a pair's index.
#include "ecs/storage/relation.h"

#include "ecs/core/check.h"

static uint32_t *head_of(struct relation *relation, enum ring ring, const struct pair *pair) {
    if (ring == BY_AGE) return &relation->oldest;
    return &relation->heads.at[(uint32_t)(ring == BY_SOURCE ? pair->source : pair->target)]
                .first[ring];
}

static void link_pair(struct relation *relation, uint32_t index) {
    struct pair *const pairs = relation->pairs.at, *const pair = &pairs[index];
    for (enum ring ring = 0; ring < RING_COUNT; ring++) {
        uint32_t *const head = head_of(relation, ring, pair);
        if (!*head) *head = pair->previous[ring] = index;
        const uint32_t last = pairs[*head].previous[ring];
        pair->next[ring] = *head;
        pair->previous[ring] = last;
        pairs[last].next[ring] = pairs[*head].previous[ring] = index;
    }
    relation->count++;
    relation->ordered = false;
}

static void unlink_pair(struct relation *relation, uint32_t index) {
    WEFT_ASSERT(index && index < relation->pairs.count && relation->count);
    struct pair *const pairs = relation->pairs.at, *const pair = &pairs[index];
    for (enum ring ring = 0; ring < RING_COUNT; ring++) {
        uint32_t *const head = head_of(relation, ring, pair);
        const uint32_t next = pair->next[ring], previous = pair->previous[ring];
        pairs[previous].next[ring] = next;
        pairs[next].previous[ring] = previous;
        if (*head == index) *head = next == index ? 0 : next;
    }
    relation->count--;
    relation->ordered = false;
    relation->dirty = true;
}

static void free_pair(struct relation *relation, uint32_t index) {
    relation->pairs.at[index].next[BY_AGE] = relation->free_pair;
    relation->free_pair = index;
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

bool weft__pairs_reserve(weft_world *world, struct relation *relation, size_t pairs, size_t slots) {
    const weft_allocator *const memory = &world->memory;
    if (!VEC_RESERVE(memory, relation->heads, slots) ||
        !VEC_RESERVE(memory, relation->pairs, relation->count + 1 + pairs)) {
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

/// There must be room.
static uint32_t add_pair(struct relation *relation, weft_entity source, weft_entity target) {
    if (!relation->pairs.count) relation->pairs.count = 1;
    const uint32_t index = relation->free_pair ? relation->free_pair : relation->pairs.count++;
    if (relation->free_pair) relation->free_pair = relation->pairs.at[index].next[BY_AGE];
    relation->pairs.at[index] = (struct pair){.source = source, .target = target};
    link_pair(relation, index);
    return index;
}

weft_status weft__pair_put(weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target, const void *payload) {
    const size_t size = relation->type.size;
    uint32_t index = weft__pair_find(relation, source, target);
    if (!index) {
        const uintptr_t old_array = (uintptr_t)relation->payloads;
        const size_t old_size = relation->payload_capacity * size;
        if (!weft__pairs_reserve(world, relation, 1,
                                 max_size((uint32_t)source, (uint32_t)target) + 1)) {
            return weft__no_memory(world, "relate two entities");
        }
        payload = follow(relation, payload, old_array, old_size);
        index = add_pair(relation, source, target);
    }
    if (size && payload) memmove(payload_of(relation, index), payload, size);
    if (size && !payload) memset(payload_of(relation, index), 0, size);
    relation->dirty = true;
    return WEFT_OK;
}

/// Only a file that Weft did not write repeats a pair. The first keeps its place, with the last
/// one's payload.
static void merge_repeats(struct relation *relation, uint32_t first, uint32_t *latest_to) {
    for (uint32_t index = first, next; index; index = next) {
        next = next_pair(relation, BY_SOURCE, index, first);
        const struct pair pair = relation->pairs.at[index];
        uint32_t *const latest = &latest_to[(uint32_t)pair.target];
        if (!*latest || relation->pairs.at[*latest].source != pair.source) {
            *latest = index;
            continue;
        }
        copy_value(payload_of(relation, *latest), payload_of(relation, index), relation->type.size);
        unlink_pair(relation, index);
        free_pair(relation, index);
    }
}

bool weft__pairs_fill(weft_world *world, struct relation *relation, const weft_entity *ends,
                      const char *payloads, size_t count, bool distinct) {
    size_t slots = 0;
    for (size_t i = 0; i < 2 * count; i++) slots = max_size(slots, (uint32_t)ends[i] + (size_t)1);
    if (!weft__pairs_reserve(world, relation, count, slots)) return false;
    const size_t size = relation->type.size;
    for (size_t i = 0; i < count; i++)
        copy_value(payload_of(relation, add_pair(relation, ends[2 * i], ends[2 * i + 1])),
                   payloads + i * size, size);
    if (distinct) return true;

    uint32_t *const latest_to = NEW(&world->memory, uint32_t, slots);
    if (!latest_to) return false;
    for (size_t slot = 0; slot < slots; slot++)
        merge_repeats(relation, relation->heads.at[slot].first[BY_SOURCE], latest_to);
    DELETE(&world->memory, latest_to, slots);
    return true;
}

void weft__pair_erase(struct relation *relation, weft_entity source, weft_entity target) {
    const uint32_t index = weft__pair_find(relation, source, target);
    if (!index) return;
    unlink_pair(relation, index);
    free_pair(relation, index);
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
            unlink_pair(relation, index);
            if (ring == BY_TARGET && relation->despawn_sources) {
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

weft_entity weft__next_pending_despawn(weft_world *world) {
    // By name, so that the order of registration does not show in the order of deaths.
    struct relation *first = NULL;
    for (uint32_t kind = 0; kind < world->registries[KIND_RELATION].items.count; kind++) {
        struct relation *const relation = relation_at(world, kind);
        if (relation->pending_despawns &&
            (!first || strcmp(relation->type.named.name, first->type.named.name) < 0)) {
            first = relation;
        }
    }
    if (!first) return 0;
    const uint32_t index = first->pending_despawns;
    first->pending_despawns = first->pairs.at[index].next[BY_AGE];
    free_pair(first, index);
    world->change.pending_despawns--;
    return first->pairs.at[index].source;
}

void weft__relation_clear(weft_world *world, struct relation *relation) {
    weft__release(&world->memory, relation->payloads,
                  (size_t)relation->payload_capacity * relation->type.size);
    VEC_FREE(&world->memory, relation->pairs);
    VEC_FREE(&world->memory, relation->heads);
    VEC_FREE(&world->memory, relation->depth_order);
    VEC_FREE(&world->memory, relation->levels);
    relation->payloads = NULL;
    relation->payload_capacity = relation->oldest = relation->free_pair = relation->count = 0;
    relation->ordered = false;
    relation->dirty = true;
}
