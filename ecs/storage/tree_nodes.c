// Depths are put right on demand. Each child's is one more than its parent's, unless the parent is
// listed as moved, so a change costs only the subtree whose depth it changes.
#include "ecs/storage/tree_nodes.h"

void weft__node_moved(const weft_allocator *memory, struct relation *relation, uint32_t slot) {
    relation->depths_known =
        relation->moved.count < relation->count && VEC_PUSH(memory, relation->moved, slot);
}

/// The next entity that is not below this one.
static weft_entity next_beside(const struct relation *relation, weft_entity root,
                               weft_entity entity) {
    while ((uint32_t)entity != (uint32_t)root) {
        const uint32_t pair = first_pair(relation, BY_SOURCE, entity);
        entity = relation->pairs.at[pair].target;
        const uint32_t next =
            next_pair(relation, BY_TARGET, pair, first_pair(relation, BY_TARGET, entity));
        if (next) return relation->pairs.at[next].source;
    }
    return 0;
}

weft_entity weft__next_descendant(const struct relation *relation, weft_entity root,
                                  weft_entity entity) {
    const uint32_t child = first_pair(relation, BY_TARGET, entity);
    return child ? relation->pairs.at[child].source : next_beside(relation, root, entity);
}

/// Returns how many nodes it visited. Unless `all`, it passes over those below one that was right.
static size_t settle_below(struct relation *relation, uint32_t root, bool all) {
    size_t visited = 0;
    for (weft_entity entity = weft__next_descendant(relation, root, root); entity; visited++) {
        struct tree_node *const node = &relation->nodes.at[(uint32_t)entity];
        const uint32_t depth = relation->nodes.at[node->parent - 1].depth + 1;
        entity = all || node->depth != depth ? weft__next_descendant(relation, root, entity)
                                             : next_beside(relation, root, entity);
        node->depth = depth;
    }
    return visited;
}

void weft__settle_depths(struct relation *relation) {
    spin_acquire(&relation->lock);
    // Moves within moves may cost more than a fresh start.
    for (size_t i = 0, visited = 0; relation->depths_known && i < relation->moved.count; i++) {
        visited += settle_below(relation, relation->moved.at[i], false);
        relation->depths_known = visited <= relation->count;
    }
    for (uint32_t slot = 0; !relation->depths_known && slot < relation->nodes.capacity; slot++) {
        if (!relation->nodes.at[slot].parent) (void)settle_below(relation, slot, true);
    }
    relation->moved.count = 0;
    relation->depths_known = true;
    spin_release(&relation->lock);
}
