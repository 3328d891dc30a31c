// The plan of a copy: the tree's entities, and where each value of their copies comes from.
#ifndef WEFT_ECS_CHANGE_COPY_PLAN_H
#define WEFT_ECS_CHANGE_COPY_PLAN_H

#include "ecs/call/copy_request.h"

struct copy_column {
    const weft_override *override; // NULL if the value is the original's.
    const char *values;            // NULL for zeros. It is set once no row can move.
    bool per_copy;                 // `values` is an array.
    size_t held;                   // How many of those a `copy` hook has made.
};

struct copy_node {
    weft_entity original;
    struct archetype *archetype;
    struct copy_column *columns; // Those of `archetype`.
    uint32_t first_row;          // Of its copies, which follow each other in `archetype`.
    weft_entity *ids;            // Of its copies; NULL if nothing needs them.
    size_t last_override;        // One more than its index, or 0.
};

/// Its arrays lie in the memory of the world's own thread.
struct copy_plan {
    weft_world *world;
    const struct copy_request *request;
    struct copy_node *nodes; // Breadth first.
    uint32_t node_count;
    uint32_t *table, table_mask; // By original: one more than its node's index.
};

#define COPY_NEW(plan, Type, count) BUMP_NEW(&(plan)->world->thread.bump, Type, count)

/// Fills in all after the first two members, as far as each node's archetype and overrides. Reports
/// a failure.
weft_status weft__copy_plan(struct copy_plan *plan, weft_entity original);

/// NULL if the entity is not in the tree.
struct copy_node *weft__copy_node(const struct copy_plan *plan, weft_entity original);

#endif
