// The order by depth follows from the pairs' ages alone. Leaves that come and go are merged into it
// in one sweep of an array; any other change has it made afresh from the lists.
#include "ecs/storage/depth_order.h"

enum edit {
    ENDED = 1,
    ADDED = 2,
    FOLLOWED = 4, // Added pairs come after it in its target's list.
};

/// Counts one more of an entity's pairs as placed, and places the entity after its last. `spare`
/// has the number that each still waits for, by its first pair.
static void release(const struct relation *relation, enum ring ring, struct depth_order *order,
                    uint32_t pair) {
    const uint32_t first = first_pair(relation, ring, end_of(&relation->pairs.at[pair], ring));
    if (!--order->spare.at[first]) order->firsts.at[order->firsts.count++] = first;
}

static bool rebuild(const weft_allocator *memory, const struct relation *relation, enum ring ring,
                    struct depth_order *order) {
    if (!VEC_RESERVE(memory, order->spare, relation->pairs.count + (size_t)1) ||
        !VEC_RESERVE(memory, order->firsts, relation->count))
        return false;
    memset(order->spare.at, 0, relation->pairs.count * sizeof *order->spare.at);
    order->firsts.count = order->levels.count = 0;
    const enum ring other = ring == BY_SOURCE ? BY_TARGET : BY_SOURCE;
    const struct pair *const pairs = relation->pairs.at;
    const uint32_t oldest = relation->oldest;
    uint32_t entities = 0;
    for (uint32_t pair = oldest; pair; pair = next_pair(relation, BY_AGE, pair, oldest))
        entities += !order->spare.at[first_pair(relation, ring, end_of(&pairs[pair], ring))]++;
    for (uint32_t pair = oldest; pair; pair = next_pair(relation, BY_AGE, pair, oldest)) {
        if (!first_pair(relation, ring, end_of(&pairs[pair], other)))
            release(relation, ring, order, pair);
    }
    for (uint32_t at = 0; at < order->firsts.count;) {
        const uint32_t end = order->firsts.count;
        if (!VEC_PUSH(memory, order->levels, end)) return false;
        for (; at < end; at++) {
            const uint32_t first =
                first_pair(relation, other, end_of(&pairs[order->firsts.at[at]], ring));
            for (uint32_t pair = first; pair; pair = next_pair(relation, other, pair, first))
                release(relation, ring, order, pair);
        }
    }
    order->cyclic = order->firsts.count != entities;
    return true;
}

static bool is_only_pair(const struct relation *relation, uint32_t pair) {
    return relation->pairs.at[pair].next[BY_SOURCE] == pair;
}

/// Notes where an added leaf goes, if that is at the end of the first level or after a sibling.
static bool place_leaf(const struct relation *relation, struct depth_order *order, uint32_t index) {
    const struct pair *const pair = &relation->pairs.at[index];
    order->edits.at[index] |= ADDED;
    if (!first_pair(relation, BY_SOURCE, pair->target)) return order->levels.count;
    const uint32_t sibling = pair->previous[BY_TARGET];
    if (sibling == index || !is_only_pair(relation, sibling)) return false;
    if (!(order->edits.at[sibling] & ADDED)) order->edits.at[sibling] |= FOLLOWED;
    return true;
}

void weft__depth_order_edit(struct relation *relation, uint32_t pair, bool added) {
    struct depth_order *const order = &relation->orders[BY_SOURCE];
    order->valid = !order->cyclic && pair < order->edits.capacity && is_only_pair(relation, pair) &&
                   !first_pair(relation, BY_TARGET, relation->pairs.at[pair].source);
    if (!order->valid) return;
    order->edited = true;
    if (added) {
        order->valid = place_leaf(relation, order, pair);
    } else {
        order->valid = !order->edits.at[pair];
        order->edits.at[pair] = ENDED;
    }
}

/// The added pairs are the youngest.
static uint32_t *put_added_below_roots(const struct relation *relation, const uint8_t *edits,
                                       uint32_t *to) {
    const struct pair *const pairs = relation->pairs.at;
    uint32_t pair = relation->oldest, added = 0;
    for (; added < relation->count && edits[pairs[pair].previous[BY_AGE]] & ADDED; added++)
        pair = pairs[pair].previous[BY_AGE];
    for (; added; added--, pair = pairs[pair].next[BY_AGE]) {
        if (!first_pair(relation, BY_SOURCE, pairs[pair].target)) *to++ = pair;
    }
    return to;
}

static uint32_t *put_added_siblings(const struct relation *relation, const uint8_t *edits,
                                    uint32_t pair, uint32_t *to) {
    while (edits[pair = relation->pairs.at[pair].next[BY_TARGET]] & ADDED) *to++ = pair;
    return to;
}

static bool merge_edits(const weft_allocator *memory, const struct relation *relation,
                        struct depth_order *order) {
    if (!VEC_RESERVE(memory, order->spare, relation->count + (size_t)1)) return false;
    const uint8_t *const edits = order->edits.at;
    uint32_t *const merged = order->spare.at, *const old = order->firsts.at, *to = merged;
    for (uint32_t level = 0, at = 0; level < order->levels.count; level++) {
        for (const uint32_t end = order->levels.at[level]; at < end; at++) {
            const uint32_t pair = *to++ = old[at];
            if (LIKELY(!edits[pair])) continue;
            to = edits[pair] & ENDED ? to - 1 : put_added_siblings(relation, edits, pair, to);
        }
        if (!level) to = put_added_below_roots(relation, edits, to);
        order->levels.at[level] = (uint32_t)(to - merged);
    }
    const uint32_t capacity = order->firsts.capacity;
    order->firsts.at = merged;
    order->firsts.count = (uint32_t)(to - merged);
    order->firsts.capacity = order->spare.capacity;
    order->spare.at = old;
    order->spare.capacity = capacity;
    return true;
}

static void forget_edits(struct depth_order *order) {
    if (order->edited) memset(order->edits.at, 0, order->edits.capacity);
    order->edited = false;
}

const struct depth_order *weft__depth_order(const weft_allocator *memory, struct relation *relation,
                                            enum ring ring) {
    struct depth_order *const order = &relation->orders[ring];
    spin_acquire(&relation->lock);
    if (!order->valid || order->edited) {
        order->valid =
            (ring == BY_TARGET || VEC_RESERVE(memory, order->edits, relation->pairs.capacity)) &&
            (order->valid ? merge_edits(memory, relation, order)
                          : rebuild(memory, relation, ring, order));
        order->version = order->valid ? ++relation->last_version : 0;
        forget_edits(order);
    }
    const bool valid = order->valid;
    spin_release(&relation->lock);
    return valid ? order : NULL;
}

uint64_t weft__depth_order_version(const struct relation *relation) {
    const struct depth_order *const order = &relation->orders[BY_SOURCE];
    return order->valid && !order->edited ? order->version : 0;
}

void weft__depth_orders_restore(struct relation *relation, uint64_t version) {
    struct depth_order *const order = &relation->orders[BY_SOURCE];
    forget_edits(order);
    order->valid = version && version == order->version;
    relation->orders[BY_TARGET].valid = false;
}

void weft__depth_orders_free(const weft_allocator *memory, struct relation *relation) {
    for (enum ring ring = BY_SOURCE; ring <= BY_TARGET; ring++) {
        struct depth_order *const order = &relation->orders[ring];
        VEC_FREE(memory, order->firsts);
        VEC_FREE(memory, order->levels);
        VEC_FREE(memory, order->spare);
        VEC_FREE(memory, order->edits);
        *order = (struct depth_order){0};
    }
}
