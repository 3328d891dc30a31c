// The order in which a pass by depth visits pairs.
#ifndef WEFT_ECS_STORAGE_DEPTH_ORDER_H
#define WEFT_ECS_STORAGE_DEPTH_ORDER_H

#include "ecs/storage/pair_lists.h"

/// Brings the order up to date: with BY_SOURCE that of the sources, each after its targets, and
/// with BY_TARGET the converse. Readers may call this together. NULL if there is no memory.
const struct depth_order *weft__depth_order(const weft_allocator *memory, struct relation *relation,
                                            enum ring ring);

void weft__depth_order_edit(struct relation *relation, uint32_t pair, bool added);

/// Call this for a pair that has just been linked, or is about to be unlinked.
static inline void depth_orders_note(struct relation *relation, uint32_t pair, bool added) {
    relation->orders[BY_TARGET].valid = false;
    if (relation->orders[BY_SOURCE].valid) weft__depth_order_edit(relation, pair, added);
}

/// The version of the downward order if that is up to date, and else 0.
uint64_t weft__depth_order_version(const struct relation *relation);

/// For when the pairs have been put back as they were when that version was asked for.
void weft__depth_orders_restore(struct relation *relation, uint64_t version);

void weft__depth_orders_free(const weft_allocator *memory, struct relation *relation);

#endif
