// Planning a copy changes nothing that can be seen: at most it makes empty archetypes.
#include "ecs/change/copy_plan.h"

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/builtin.h"
#include "ecs/storage/tree_nodes.h"

/// The entry that has the original, or else the empty one where it belongs.
static uint32_t *entry_for(const struct copy_plan *plan, weft_entity original) {
    for (uint64_t probe = entity_hash(plan->world, original);; probe++) {
        uint32_t *const entry = &plan->table[probe & plan->table_mask];
        if (!*entry || plan->nodes[*entry - 1].original == original) return entry;
    }
}

struct copy_node *weft__copy_node(const struct copy_plan *plan, weft_entity original) {
    const uint32_t entry = *entry_for(plan, original);
    return entry ? &plan->nodes[entry - 1] : NULL;
}

static void add_node(struct copy_plan *plan, weft_entity original) {
    plan->nodes[plan->node_count] = (struct copy_node){.original = original};
    *entry_for(plan, original) = plan->node_count + 1;
    plan->node_count++;
}

static bool list_nodes(struct copy_plan *plan, weft_entity root) {
    const struct relation *const tree =
        plan->request->without_children ? NULL : plan->world->hierarchy.parent;
    size_t count = 1, entries = 4;
    for (weft_entity entity = root; tree && (entity = weft__next_descendant(tree, root, entity));)
        count++;
    while (entries < count * 2) entries *= 2;
    plan->nodes = COPY_NEW(plan, struct copy_node, count);
    plan->table = COPY_NEW(plan, uint32_t, entries);
    if (!plan->nodes || !plan->table) return false;
    memset(plan->table, 0, entries * sizeof *plan->table);
    plan->table_mask = (uint32_t)(entries - 1);
    add_node(plan, root);
    for (uint32_t i = 0; tree && i < plan->node_count; i++) {
        const uint32_t first = first_pair(tree, BY_TARGET, plan->nodes[i].original);
        for (uint32_t pair = first; pair; pair = next_pair(tree, BY_TARGET, pair, first))
            add_node(plan, tree->pairs.at[pair].source);
    }
    return true;
}

/// Links each node's overrides through `earlier`, the last first.
static weft_status assign_overrides(const struct copy_plan *plan, size_t *earlier) {
    const weft_override *const overrides = plan->request->overrides;
    for (size_t i = 0; i < plan->request->override_count; i++) {
        const char *const path = overrides[i].path ? overrides[i].path : "";
        struct copy_node *const node =
            weft__copy_node(plan, weft__follow_path(plan->world, plan->nodes[0].original, path));
        if (!node) {
            return weft__fail(plan->world, WEFT_ERR_UNKNOWN,
                              "an override has the path \"%s\", where the copy has no entity; a "
                              "path starts below the root",
                              path);
        }
        for (size_t at = node->last_override; at; at = earlier[at - 1]) {
            if (overrides[at - 1].value.component.id != overrides[i].value.component.id) continue;
            return weft__fail(plan->world, WEFT_ERR_DUPLICATE,
                              "two overrides are for %s at the path \"%s\"; keep one",
                              type_of_override(plan->world, &overrides[i])->named.name, path);
        }
        earlier[i] = node->last_override;
        node->last_override = i + 1;
    }
    return WEFT_OK;
}

/// One more than an entity may have, so that too many are refused where archetypes are made.
struct component_set {
    uint32_t count;
    const struct component *at[WEFT_MAX_ENTITY_COMPONENTS + 1];
};

static void put_component(struct component_set *set, const struct component *component,
                          bool present) {
    uint32_t at = 0;
    while (at < set->count && set->at[at] != component) at++;
    if (at < set->count && !present) set->at[at] = set->at[--set->count];
    if (at == set->count && present && at <= WEFT_MAX_ENTITY_COMPONENTS)
        set->at[set->count++] = component;
}

static weft_status find_archetype(const struct copy_plan *plan, struct copy_node *node,
                                  const size_t *earlier) {
    weft_world *const world = plan->world;
    const struct archetype *const from = place_of(world, node->original).chunk->archetype;
    struct component_set set;
    for (set.count = 0; set.count < from->column_count; set.count++)
        set.at[set.count] = component_at(world, from->columns[set.count].component);
    if (world->hierarchy.prefab && plan->request->kind != WEFT_COPY_CLONE)
        put_component(&set, world->hierarchy.prefab, plan->request->kind == WEFT_COPY_PREFAB);
    for (int present = 0; present < 2; present++) {
        for (size_t at = node->last_override; at; at = earlier[at - 1]) {
            const weft_override *const override = &plan->request->overrides[at - 1];
            if (override->remove == present) continue;
            put_component(&set, component_at(world, handle_index(override->value.component.id)),
                          present);
        }
    }
    return weft__archetype_of(world, set.at, set.count, &node->archetype);
}

static weft_status plan_node(const struct copy_plan *plan, struct copy_node *node,
                             const size_t *earlier) {
    const weft_status status = find_archetype(plan, node, earlier);
    if (status) return status;
    const uint32_t count = node->archetype->column_count;
    node->columns = COPY_NEW(plan, struct copy_column, count);
    if (!node->columns) return weft__no_memory(plan->world, "copy entities");
    memset(node->columns, 0, count * sizeof *node->columns);
    for (size_t at = node->last_override; at; at = earlier[at - 1]) {
        const weft_override *const override = &plan->request->overrides[at - 1];
        if (override->remove) continue;
        node->columns[column_of(node->archetype, handle_index(override->value.component.id))]
            .override = override;
    }
    return WEFT_OK;
}

weft_status weft__copy_plan(struct copy_plan *plan, weft_entity original) {
    weft_world *const world = plan->world;
    size_t *const earlier = COPY_NEW(plan, size_t, plan->request->override_count);
    if (!earlier || !list_nodes(plan, original)) return weft__no_memory(world, "copy entities");
    if ((uint64_t)plan->node_count * plan->request->count > world->max_entities - world->alive) {
        return weft__fail(world, WEFT_ERR_LIMIT,
                          "the copies would pass the world's limit of %u entities; despawn some, "
                          "or raise its max_entities",
                          world->max_entities);
    }
    weft_status status = assign_overrides(plan, earlier);
    for (uint32_t i = 0; !status && i < plan->node_count; i++)
        status = plan_node(plan, &plan->nodes[i], earlier);
    return status;
}
