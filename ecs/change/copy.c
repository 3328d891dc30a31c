// Installing a copy, which cannot fail. All copies of one original are neighbours, so that each
// column is filled in runs, and their rows are in the order of their depths.
#include "ecs/change/copy.h"

#include "ecs/call/hooks.h"
#include "ecs/change/copy_prepare.h"
#include "ecs/change/spawn.h"
#include "ecs/core/registry.h"
#include "ecs/storage/builtin.h"
#include "ecs/storage/pair_pattern.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/tags.h"
#include "ecs/storage/watch.h"

/// Copies of one node that lie in one chunk.
struct copy_run {
    struct place first;
    uint32_t rows;
    size_t skipped; // The node's earlier copies.
};

/// Start with a zeroed run.
static bool next_run(const struct copy_plan *plan, const struct copy_node *node,
                     struct copy_run *run) {
    run->skipped += run->rows;
    if (run->skipped == plan->request->count) return false;
    const uint32_t row = node->first_row + (uint32_t)run->skipped;
    const uint32_t capacity = node->archetype->capacity;
    run->first =
        (struct place){chunk_at(plan->world, node->archetype, row / capacity), row % capacity};
    run->rows = (uint32_t)min_size(plan->request->count - run->skipped, capacity - run->first.row);
    return true;
}

static void fill_column(char *to, const struct copy_column *column, size_t size,
                        const struct copy_run *run) {
    const size_t bytes = run->rows * size;
    if (!column->values) {
        memset(to, 0, bytes);
    } else if (column->per_copy) {
        memcpy(to, column->values + run->skipped * size, bytes);
    } else {
        copy_value(to, column->values, size);
        for (size_t done = size; done < bytes; done *= 2)
            memcpy(to + done, to, min_size(done, bytes - done));
    }
}

static void hide_rows(const struct copy_run *run, uint32_t column) {
    for (uint32_t i = 0; i < run->rows; i++)
        put_mask_bit((struct place){run->first.chunk, run->first.row + i}, column, true);
}

/// Disabled, or resident and absent.
static bool is_hidden(struct place place, uint32_t component) {
    const uint32_t column = column_at(place, component);
    return column != NO_COLUMN && is_masked(place.chunk, column, place.row);
}

static void copy_bits(const struct copy_node *node, struct place original,
                      const struct copy_run *run) {
    const struct archetype *const archetype = node->archetype;
    for (uint32_t i = 0; original.chunk->masked && i < archetype->column_count; i++) {
        if (!node->columns[i].override && is_hidden(original, archetype->columns[i].component))
            hide_rows(run, i);
    }
    if (!is_active(original)) hide_rows(run, archetype->column_count);
    for (uint32_t nth = 0; original.chunk->tags && nth < original.chunk->tags->count; nth++) {
        if (!bit_at(tag_mask_at(original.chunk, nth), original.row)) continue;
        for (uint32_t i = 0; i < run->rows; i++) {
            weft__tag_put((struct place){run->first.chunk, run->first.row + i},
                          original.chunk->tags->ids[nth], true);
        }
    }
}

static void add_rows(const struct copy_plan *plan, const struct copy_node *node) {
    const struct archetype *const archetype = node->archetype;
    const struct place original = place_of(plan->world, node->original);
    for (struct copy_run run = {0}; next_run(plan, node, &run);) {
        weft__spawn_rows(plan->world, run.first, run.rows);
        if (node->ids) {
            memcpy(node->ids + run.skipped, entities_of(run.first.chunk) + run.first.row,
                   run.rows * sizeof *node->ids);
        }
        for (uint32_t i = 0; i < archetype->column_count; i++) {
            fill_column(value_at(run.first.chunk, i, run.first.row), &node->columns[i],
                        archetype->columns[i].size, &run);
        }
        copy_bits(node, original, &run);
    }
}

struct redirect {
    const struct copy_plan *plan;
    size_t copy;
    bool only_prefabs;
};

static weft_entity redirected(weft_entity entity, const void *arg) {
    const struct redirect *const redirect = arg;
    const weft_world *const world = redirect->plan->world;
    const struct copy_node *const node = entity ? weft__copy_node(redirect->plan, entity) : NULL;
    if (!node || (redirect->only_prefabs && !is_prefab(world, place_of(world, entity))))
        return entity;
    return node->ids[redirect->copy];
}

static void redirect_fields(const struct copy_plan *plan, const struct copy_node *node) {
    for (uint32_t i = 0; i < node->archetype->column_count; i++) {
        const struct type *const type =
            type_at(plan->world, KIND_COMPONENT, node->archetype->columns[i].component);
        if (!type->has_entities || !node->columns[i].values) continue;
        struct redirect redirect = {plan, 0, node->columns[i].override != NULL};
        for (struct copy_run run = {0}; next_run(plan, node, &run);) {
            char *value = value_at(run.first.chunk, i, run.first.row);
            for (uint32_t row = 0; row < run.rows; row++, redirect.copy++, value += type->size)
                (void)weft__map_entities(type, value, redirected, &redirect);
        }
    }
}

/// Gives one copy of a node the pairs of its original.
static void add_pairs_of(const struct redirect *redirect, const struct copy_node *node,
                         struct relation *relation) {
    const struct copy_plan *const plan = redirect->plan;
    const uint32_t first = first_pair(relation, BY_SOURCE, node->original);
    for (uint32_t pair = first; pair; pair = next_pair(relation, BY_SOURCE, pair, first)) {
        char *const payload = weft__pair_append(
            plan->world, relation, node->ids[redirect->copy],
            redirected(relation->pairs.at[pair].target, redirect), payload_of(relation, pair));
        if (relation->type.has_entities)
            (void)weft__map_entities(&relation->type, payload, redirected, redirect);
    }
}

/// Lists the pairs of the nodes from `from` on, and returns how many; or 0 if one leaves the tree.
/// With no `pattern` it only counts.
static uint32_t list_pattern(const struct copy_plan *plan, const struct copy_node *from,
                             const struct relation *relation, struct pattern_pair *pattern,
                             uint32_t *first_by_target) {
    uint32_t length = 0;
    for (const struct copy_node *node = from; node < plan->nodes + plan->node_count; node++) {
        const uint32_t first = first_pair(relation, BY_SOURCE, node->original);
        uint32_t first_by_source = NO_INDEX;
        for (uint32_t pair = first; pair;
             pair = next_pair(relation, BY_SOURCE, pair, first), length++) {
            const struct copy_node *const target =
                weft__copy_node(plan, relation->pairs.at[pair].target);
            if (!target) return 0;
            if (!pattern) continue;
            pattern[length] = (struct pattern_pair){.ends = {node->ids, target->ids},
                                                    .payload = payload_of(relation, pair)};
            weft__pattern_link(pattern, length, BY_SOURCE, &first_by_source);
            weft__pattern_link(pattern, length, BY_TARGET, &first_by_target[target - plan->nodes]);
        }
    }
    return length;
}

/// The faster way, for several copies whose pairs stay within each. False if it did nothing.
static bool add_pairs_by_pattern(const struct copy_plan *plan, const struct copy_node *from,
                                 struct relation *relation) {
    if (plan->request->count < 2 || relation->type.has_entities ||
        relation->orders[BY_SOURCE].valid) {
        return false;
    }
    const uint32_t length = list_pattern(plan, from, relation, NULL, NULL);
    if (!length) return false;
    struct pattern_pair *const pattern = COPY_NEW(plan, struct pattern_pair, length);
    uint32_t *const first_by_target = COPY_NEW(plan, uint32_t, plan->node_count);
    if (!pattern || !first_by_target) return false;
    memset(first_by_target, 0xff, plan->node_count * sizeof *first_by_target);
    (void)list_pattern(plan, from, relation, pattern, first_by_target);
    weft__pattern_append(plan->world, relation, pattern, length, plan->request->count);
    return true;
}

/// The roots take their parent and their name from the request. One copy's pairs are made together,
/// since they are linked to each other.
static void add_pairs(const struct copy_plan *plan, struct relation *relation) {
    weft_world *const world = plan->world;
    const struct copy_request *const request = plan->request;
    const weft_entity *const roots = plan->nodes[0].ids;
    const bool tree = relation == world->hierarchy.parent,
               names = relation == world->hierarchy.name;
    for (size_t i = 0; tree && request->parent && i < request->count; i++)
        (void)weft__pair_append(world, relation, roots[i], request->parent, NULL);
    if (names && *request->name.text)
        (void)weft__pair_append(world, relation, roots[0], roots[0], &request->name);
    const struct copy_node *const end = plan->nodes + plan->node_count;
    const struct copy_node *first = plan->nodes + (tree || names);
    while (first < end && !first_pair(relation, BY_SOURCE, first->original)) first++;
    if (add_pairs_by_pattern(plan, first, relation)) return;
    for (struct redirect redirect = {plan, 0, false}; first < end && redirect.copy < request->count;
         redirect.copy++) {
        for (const struct copy_node *node = first; node < end; node++)
            add_pairs_of(&redirect, node, relation);
    }
}

static void attach_values(const struct copy_plan *plan, const struct copy_node *node) {
    const struct archetype *const archetype = node->archetype;
    for (struct copy_run run = {0}; archetype->owns && next_run(plan, node, &run);) {
        for (uint32_t row = run.first.row; row < run.first.row + run.rows; row++) {
            for (uint32_t i = 0; i < archetype->column_count; i++) {
                if (node->columns[i].held) continue;
                attach(type_at(plan->world, KIND_COMPONENT, archetype->columns[i].component),
                       value_at(run.first.chunk, i, row), entities_of(run.first.chunk)[row]);
            }
        }
    }
}

static void tell_watchers(const struct copy_plan *plan, const struct copy_node *node) {
    weft_world *const world = plan->world;
    if (!node->archetype->watches.count) {
        advance_clock(world, plan->request->count);
        return;
    }
    for (struct copy_run run = {0}; next_run(plan, node, &run);) {
        for (struct place place = run.first; place.row < run.first.row + run.rows; place.row++) {
            advance_clock(world, 1);
            for (uint32_t i = 0; i < node->archetype->column_count; i++) mark_row(world, place, i);
            weft__update_membership(world, place, EVERY_WATCHER);
            fire_due(world, entities_of(place.chunk)[place.row]);
        }
    }
}

static void install(const struct copy_plan *plan) {
    const struct copy_node *const end = plan->nodes + plan->node_count;
    for (const struct copy_node *node = plan->nodes; node < end; node++) add_rows(plan, node);
    for (const struct copy_node *node = plan->nodes; node < end; node++)
        redirect_fields(plan, node);
    for (uint32_t i = 0; i < count_of_kind(plan->world, KIND_RELATION); i++)
        add_pairs(plan, relation_at(plan->world, i));
    for (const struct copy_node *node = plan->nodes; node < end; node++) attach_values(plan, node);
    for (const struct copy_node *node = plan->nodes; node < end; node++) tell_watchers(plan, node);
}

weft_status weft__copy(weft_world *world, weft_entity original, struct copy_request request,
                       weft_entity *roots) {
    if (!request.count) return WEFT_OK;
    if (request.kind == WEFT_COPY_CLONE && !request.parent)
        request.parent = target_of(world->hierarchy.parent, original);
    const char *const name = *request.name.text ? request.name.text : NULL;
    weft_status status = request.parent || name ? weft__register_hierarchy(world) : WEFT_OK;
    if (!status && request.kind == WEFT_COPY_PREFAB) status = weft__register_prefab(world);
    if (!status) status = weft__check_name_free(world, 0, request.parent, name);
    struct copy_plan plan = {.world = world, .request = &request};
    if (!status) status = weft__copy_plan(&plan, original);
    if (status) return status;
    plan.nodes[0].ids = roots;
    status = weft__copy_prepare(&plan);
    if (!status) install(&plan);
    return status;
}
