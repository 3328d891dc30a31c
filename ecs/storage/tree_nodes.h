// Each entity's target and depth in an exclusive relation, in an array that a pass can stream.
#ifndef WEFT_ECS_STORAGE_TREE_NODES_H
#define WEFT_ECS_STORAGE_TREE_NODES_H

#include "ecs/storage/pair_lists.h"

/// Its depth is right only after weft__settle_depths(). It takes a living entity, or a slot.
static inline struct tree_node node_of(const struct relation *relation, weft_entity entity) {
    const uint32_t slot = (uint32_t)entity;
    return slot < relation->nodes.capacity ? relation->nodes.at[slot] : (struct tree_node){0};
}

void weft__node_moved(const weft_allocator *memory, struct relation *relation, uint32_t slot);

/// Call this whenever the slot's target may have changed. 0 is none.
static inline void set_node(const weft_allocator *memory, struct relation *relation, uint32_t slot,
                            weft_entity target) {
    struct tree_node *const nodes = relation->nodes.at;
    const uint32_t depth = nodes[slot].depth;
    nodes[slot] = target
                      ? (struct tree_node){(uint32_t)target + 1, nodes[(uint32_t)target].depth + 1}
                      : (struct tree_node){0};
    if (relation->depths_known && nodes[slot].depth != depth &&
        first_pair(relation, BY_TARGET, slot))
        weft__node_moved(memory, relation, slot);
}

/// Makes every depth right, in an acyclic relation. Readers may call this together.
void weft__settle_depths(struct relation *relation);

/// The descendant of `root` after `entity`, depth first, or 0. Start with the root.
weft_entity weft__next_descendant(const struct relation *relation, weft_entity root,
                                  weft_entity entity);

#endif
