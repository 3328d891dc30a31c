// Room comes before values, since making room may move the originals.
#include "ecs/change/copy_prepare.h"

#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/tags.h"

/// An override's one value may lie in a row.
static bool keep_overrides(const struct copy_plan *plan, const struct copy_node *node) {
    for (uint32_t i = 0; i < node->archetype->column_count; i++) {
        struct copy_column *const column = &node->columns[i];
        if (!column->override || !column->override->value.data) continue;
        const weft_value value = column->override->value;
        column->per_copy = column->override->per_copy;
        column->values = value.data;
        if (column->per_copy) continue;
        char *const kept =
            weft__bump_take(&plan->world->thread.bump, value.size,
                            type_of_override(plan->world, column->override)->alignment);
        if (!kept) return false;
        column->values = memcpy(kept, value.data, value.size);
    }
    return true;
}

/// Counts the rows and tags that come to each archetype, in its `leaving`, and gives each node its
/// rows.
static void count_arrivals(const struct copy_plan *plan) {
    const struct copy_node *const end = plan->nodes + plan->node_count;
    for (const struct copy_node *node = plan->nodes; node < end; node++)
        node->archetype->leaving = (struct leaving){0};
    for (struct copy_node *node = plan->nodes; node < end; node++) {
        struct leaving *const arriving = &node->archetype->leaving;
        node->first_row = node->archetype->count + arriving->rows;
        arriving->rows += (uint32_t)plan->request->count;
        const uint32_t tags = weft__tags_on(place_of(plan->world, node->original));
        arriving->tags =
            (uint32_t)min_size(arriving->tags + tags, count_of_kind(plan->world, KIND_TAG));
    }
}

static weft_status reserve_rows(weft_world *world, struct archetype *archetype) {
    const struct leaving arriving = archetype->leaving;
    const size_t rows = (size_t)archetype->count + arriving.rows;
    const weft_status status = weft__chunks_reserve(world, archetype, rows);
    if (status || !arriving.tags) return status;
    for (uint32_t index = archetype->count / archetype->capacity;
         (size_t)index * archetype->capacity < rows; index++) {
        if (!weft__tags_reserve(world, chunk_at(world, archetype, index), arriving.tags))
            return weft__no_memory(world, "copy entities");
    }
    return WEFT_OK;
}

/// Sets `*any` if the copies have pairs.
static bool reserve_pairs(const struct copy_plan *plan, bool *any) {
    weft_world *const world = plan->world;
    const size_t count = plan->request->count;
    const size_t slots =
        min_size(world->records.capacity, world->records.count + plan->node_count * count);
    for (uint32_t index = 0; index < count_of_kind(world, KIND_RELATION); index++) {
        struct relation *const relation = relation_at(world, index);
        size_t pairs = relation == world->hierarchy.parent ? plan->request->parent != 0
                       : relation == world->hierarchy.name ? *plan->request->name.text != 0
                                                           : 0;
        const bool built_in =
            relation == world->hierarchy.parent || relation == world->hierarchy.name;
        for (uint32_t i = built_in; i < plan->node_count; i++) {
            const uint32_t first = first_pair(relation, BY_SOURCE, plan->nodes[i].original);
            for (uint32_t pair = first; pair; pair = next_pair(relation, BY_SOURCE, pair, first))
                pairs++;
        }
        if (pairs && !weft__pairs_reserve(world, relation, pairs * count, slots)) return false;
        *any |= pairs != 0;
    }
    return true;
}

static bool has_entity_fields(const weft_world *world, const struct archetype *archetype) {
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        if (type_at(world, KIND_COMPONENT, archetype->columns[i].component)->has_entities)
            return true;
    }
    return false;
}

static bool reserve_ids(const struct copy_plan *plan) {
    const size_t count = plan->request->count;
    bool needed = plan->node_count > 1 || has_entity_fields(plan->world, plan->nodes[0].archetype);
    if (!weft__ids_reserve(plan->world, plan->node_count * count) || !reserve_pairs(plan, &needed))
        return false;
    for (struct copy_node *node = plan->nodes; needed && node < plan->nodes + plan->node_count;
         node++) {
        if (!node->ids) node->ids = COPY_NEW(plan, weft_entity, count);
        if (!node->ids) return false;
    }
    return true;
}

/// Replaces the column's values with a duplicate for each copy.
static weft_status duplicate(const struct copy_plan *plan, const struct type *type,
                             struct copy_column *column) {
    weft_world *const world = plan->world;
    if (!type->desc.copy) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s has hooks but no copy, so its entity cannot be copied; give it one, "
                          "or override it",
                          type->named.name);
    }
    const size_t count = plan->request->count, size = type->size;
    char *const made = weft__bump_take(&world->thread.bump, count * size, type->alignment);
    if (!made) return weft__no_memory(world, "copy entities");
    const char *const from = column->values;
    const size_t step = column->per_copy ? size : 0;
    column->values = made;
    column->per_copy = true;
    for (; column->held < count; column->held++) {
        char *const to = made + column->held * size;
        const char *const value = from + column->held * step;
        if (type->element ? weft__buffer_retain(type, memcpy(to, value, size))
                          : type->desc.copy(to, value, type->desc.user))
            continue;
        if (type->element) return weft__no_memory(world, "copy a buffer");
        return weft__fail(world, WEFT_ERR_FAILED, "the copy hook of %s failed; nothing was changed",
                          type->named.name);
    }
    return WEFT_OK;
}

/// Any other value starts zeroed. A key does, so that the next sync gives the copy its own.
static bool is_copied(const struct type *type) {
    return type->size && !type->desc.transient && strcmp(type->named.name, "weft.Key") != 0;
}

static weft_status find_values(const struct copy_plan *plan, const struct copy_node *node) {
    const struct place original = place_of(plan->world, node->original);
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; !status && i < node->archetype->column_count; i++) {
        struct copy_column *const column = &node->columns[i];
        const uint32_t component = node->archetype->columns[i].component;
        const struct type *const type = type_at(plan->world, KIND_COMPONENT, component);
        if (column->override) {
            // A buffer stays its giver's, and may have fields to redirect.
            if (type->element && column->values) status = duplicate(plan, type, column);
        } else if (is_copied(type)) {
            column->values = raw_value(original, component);
            if (type->owns) status = duplicate(plan, type, column);
        }
    }
    return status;
}

static void drop_duplicates(const weft_world *world, const struct copy_node *node) {
    for (uint32_t i = 0; i < node->archetype->column_count; i++) {
        const struct type *const type =
            type_at(world, KIND_COMPONENT, node->archetype->columns[i].component);
        for (size_t n = 0; n < node->columns[i].held; n++)
            detach(type, (char *)node->columns[i].values + n * type->size, 0);
    }
}

weft_status weft__copy_prepare(const struct copy_plan *plan) {
    weft_world *const world = plan->world;
    const struct copy_node *const end = plan->nodes + plan->node_count;
    bool reserved = reserve_ids(plan);
    for (const struct copy_node *node = plan->nodes; reserved && node < end; node++)
        reserved = keep_overrides(plan, node);
    if (!reserved) return weft__no_memory(world, "copy entities");
    count_arrivals(plan);
    weft_status status = WEFT_OK;
    for (const struct copy_node *node = plan->nodes; !status && node < end; node++) {
        if (node->first_row == node->archetype->count)
            status = reserve_rows(world, node->archetype);
    }
    for (const struct copy_node *node = plan->nodes; !status && node < end; node++)
        status = find_values(plan, node);
    for (const struct copy_node *node = plan->nodes; status && node < end; node++)
        drop_duplicates(world, node);
    return status;
}
