// Reading through a row's pair. A target may be any entity, so a parallel call may read only what
// its pass does not write, unless that pass takes targets and sources at different times.
#include "ecs/api/view_targets.h"

#include "ecs/call/violation.h"
#include "ecs/storage/query.h"
#include "ecs/storage/tree_nodes.h"

static bool may_be_written(const weft_ctx *ctx, const struct relation *relation, uint64_t id) {
    if (ctx->mode & CTX_BY_LEVEL && ctx->tree == relation) return false;
    if (weft__pass_holds(ctx, handle_index(id), MAY_WRITE | MAY_TOGGLE)) return true;
    for (; ctx && ctx->mode & CTX_PARALLEL; ctx = ctx->parent) {
        if (!(ctx->mode & CTX_BY_DEPTH)) continue;
        const struct grant *const grant = grant_for(ctx->system, id);
        return ctx->mode & CTX_WHOLE || (grant && grant->rights & (MAY_WRITE | MAY_TOGGLE));
    }
    return false;
}

static weft_status check_term(struct view *view, size_t term) {
    weft_ctx *const ctx = view->ctx;
    const weft_query *const query = view->match->query;
    if (term >= query->term_count || query->terms[term].kind != WEFT_TERM_READS_TARGET) {
        return weft__violate(ctx, WEFT_ERR_ACCESS,
                             "asked for the targets of term %zu, which is no weft_reads_target(); "
                             "column n belongs to term n",
                             term);
    }
    const struct relation_term read = relation_term_at(query, term);
    if (!may_be_written(ctx, relation_at(ctx->world, read.index), read.other)) return WEFT_OK;
    return weft__violate(ctx, WEFT_ERR_ACCESS,
                         "read %s of its rows' targets in a parallel call that may be writing it; "
                         "use weft_ctx_pass_by_depth_with(), or read a copy",
                         component_name(ctx->world, handle_index(read.other)));
}

bool weft__view_target_has(struct view *view, size_t term, size_t row) {
    if (check_term(view, term)) {
        view->rows.count = 0;
        return false;
    }
    const weft_world *const world = view->ctx->world;
    const struct relation_term read = relation_term_at(view->match->query, term);
    const weft_entity target = target_of(relation_at(world, read.index), view->rows.entities[row]);
    return presence_at(locate(world, target), handle_index(read.other)) == WEFT_ENABLED;
}

/// A component's column in the chunk where the latest target was.
struct target_column {
    uint32_t chunk;
    const char *values;       // NULL if the chunk lacks it.
    const uint64_t *disabled; // NULL if none is.
};

static struct target_column column_in(const weft_world *world, uint32_t id, uint32_t component) {
    const struct chunk *const chunk = &world->chunks.at[id];
    const uint32_t column = column_of(chunk->archetype, component);
    if (column == NO_COLUMN) return (struct target_column){id, NULL, NULL};
    return (struct target_column){id, value_at(chunk, column, 0),
                                  LOAD(chunk->masked) ? mask_of(chunk, column) : NULL};
}

static void find_values(const struct view *view, struct relation_term read, size_t size,
                        const void **restrict values) {
    const weft_world *const world = view->ctx->world;
    const struct relation *const relation = relation_at(world, read.index);
    const struct tree_node *const nodes = relation->nodes.at;
    const uint32_t slots = relation->nodes.capacity;
    const struct record *const records = world->records.at;
    const weft_entity *const entities = view->rows.entities;
    struct target_column column = {.chunk = NO_INDEX};
    WEFT_EACH_ROW(&view->rows, row) {
        const uint32_t slot = (uint32_t)entities[row];
        const uint32_t parent = LIKELY(slot < slots) ? nodes[slot].parent : 0;
        if (UNLIKELY(!parent)) {
            values[row] = NULL;
            continue;
        }
        const uint32_t place = records[parent - 1].place, at = place % WEFT_MAX_CHUNK_ROWS;
        if (UNLIKELY(place >> ROW_BITS != column.chunk))
            column = column_in(world, place >> ROW_BITS, handle_index(read.other));
        const bool found = column.values && !(column.disabled && bit_at(column.disabled, at));
        values[row] = found ? column.values + at * size : NULL;
    }
}

/// The term's array in memory that the view's later calls use again, or NULL.
static const void **array_for(struct view *view, size_t term) {
    const uint32_t terms = view->match->query->target_terms;
    const uint32_t rows = view->chunk->archetype->capacity;
    if (view->target_rows < rows) {
        view->targets = (const void **)weft__ctx_take(
            view->ctx, (size_t)rows * count_bits(terms) * sizeof(void *), CACHE_LINE);
        view->target_rows = view->targets ? rows : 0;
    }
    if (!view->targets) return NULL;
    return view->targets + (size_t)view->target_rows * count_bits(terms & (row_bit(term) - 1));
}

const void *const *weft_view_read_targets(const weft_view *rows, size_t term, size_t size) {
    static const void *const nothing[WEFT_MAX_CHUNK_ROWS];
    struct view *const view = (struct view *)rows;
    if (!check_term(view, term)) {
        const struct relation_term read = relation_term_at(view->match->query, term);
        const struct type *const type =
            &component_at(view->ctx->world, handle_index(read.other))->type;
        const void **const values = size == type->size ? array_for(view, term) : NULL;
        if (values) {
            find_values(view, read, size, values);
            return values;
        }
        if (size != type->size) weft__violate_size(view->ctx, type, size);
    }
    view->rows.count = 0;
    return nothing;
}

weft_entity weft_view_target(const weft_view *rows, size_t term, size_t row) {
    struct view *const view = (struct view *)rows;
    const weft_query *const query = view->match->query;
    if (term < query->term_count && is_relation_term(query->terms[term].kind) &&
        row < view->end - view->begin) {
        const struct relation_term on = relation_term_at(query, term);
        return on.kind == WEFT_TERM_RELATED_TO
                   ? on.other
                   : target_of(relation_at(query->world, on.index), rows->entities[row]);
    }
    view->rows.count = 0;
    weft__violate(view->ctx, WEFT_ERR_ACCESS,
                  "asked for the target of term %zu in row %zu; give a term on a relation, and a "
                  "row from WEFT_EACH_ROW",
                  term, row);
    return 0;
}
