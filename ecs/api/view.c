// A view's columns and bits, behind the checks of what its query declares.
#include "ecs/api/ctx_by_id.h"
#include "ecs/api/view_targets.h"
#include "ecs/call/violation.h"
#include "ecs/pass/pass.h"
#include "ecs/storage/query.h"

static struct view *view_of(const weft_view *view) {
    return (struct view *)view;
}

static const char *name_of(const struct view *view, size_t term) {
    return component_name(view->ctx->world, view->match->query->terms[term].index);
}

/// Fails the call for a term that does not allow what was asked of it, and empties the view.
COLD static weft_status refuse(struct view *view, size_t term, size_t size, enum right right) {
    const weft_query *const query = view->match->query;
    view->rows.count = 0;
    if (term >= query->term_count) {
        return weft__violate(view->ctx, WEFT_ERR_ACCESS,
                             "asked for term %zu of a query that has %u; "
                             "column n belongs to term n",
                             term, query->term_count);
    }
    const struct term_column resolved = view->match->terms[term];
    if (resolved.kind == WEFT_TERM_OPENS) {
        return weft__violate(view->ctx, WEFT_ERR_ACCESS,
                             "asked for the column of term %zu, which opens mail; use "
                             "weft_view_mail()",
                             term);
    }
    if (is_relation_term(resolved.kind)) {
        return weft__violate(view->ctx, WEFT_ERR_ACCESS,
                             "asked for the column of term %zu, which is on a relation; use "
                             "WEFT_READ_TARGETS or weft_view_target()",
                             term);
    }
    if (resolved.kind == WEFT_TERM_TAGGED || resolved.kind == WEFT_TERM_NOT_TAGGED) {
        return weft__violate(view->ctx, WEFT_ERR_ACCESS,
                             "asked for the column of term %zu, which is a "
                             "tag; column n belongs to term n",
                             term);
    }
    if (resolved.rights & right) {
        return weft__violate_size(
            view->ctx, &component_at(view->ctx->world, query->terms[term].index)->type, size);
    }
    if (right == MAY_TOGGLE) {
        return weft__violate(view->ctx, WEFT_ERR_ACCESS,
                             "toggled %s without declaring it; use "
                             "weft_toggles() in its query",
                             name_of(view, term));
    }
    return weft__violate(view->ctx, WEFT_ERR_ACCESS,
                         "%s %s, which it declares %s; use weft_%s() in its query",
                         right == MAY_WRITE ? "wrote" : "read", name_of(view, term),
                         resolved.rights & MAY_READ ? "read-only" : "with no access to the value",
                         right == MAY_WRITE ? "writes" : "reads");
}

ALWAYS_INLINE bool allows(const struct view *view, size_t term, size_t size, enum right right) {
    const struct match *const match = view->match;
    return term < match->query->term_count && match->terms[term].rights & right &&
           match->terms[term].size == size;
}

COLD static void *refuse_column(struct view *view, size_t term, size_t size, enum right right) {
    refuse(view, term, size, right);
    // The call may be inside a loop that has read the count already.
    return weft__dummy_buffer(
        view->ctx, size <= WEFT_MAX_VALUE_SIZE ? size * (view->end - view->begin) : size);
}

ALWAYS_INLINE bool is_selected(const struct view *view, size_t row) {
    if (row >= view->end - view->begin) return false;
    const struct selection *const selection = view->selection;
    const size_t at = view->begin + row;
    return !selection ||
           (selection->words & row_bit(at / 64) && selection->bits[at / 64] & row_bit(at));
}

COLD static weft_status refuse_row(struct view *view, size_t row) {
    view->rows.count = 0;
    return weft__violate(view->ctx, WEFT_ERR_ACCESS,
                         "used row %zu, which is not in its view; take rows "
                         "from WEFT_EACH_ROW",
                         row);
}

ALWAYS_INLINE bool is_ready(const struct view *view, uint32_t terms, size_t term, size_t size) {
    return term < READY_TERMS && terms >> term & 1 && view->ready[term].size == size;
}

ALWAYS_INLINE char *ready_column(const struct view *view, size_t term, size_t size) {
    return view->chunk->slab + view->ready[term].offset + view->chunk->first * size;
}

const void *weft_view_read(const weft_view *rows, size_t term, size_t size) {
    struct view *const view = view_of(rows);
    if (LIKELY(is_ready(view, view->readable, term, size))) return ready_column(view, term, size);
    if (UNLIKELY(!allows(view, term, size, MAY_READ)))
        return refuse_column(view, term, size, MAY_READ);
    const uint32_t column = view->match->terms[term].column;
    return column == NO_COLUMN ? NULL : value_at(view->chunk, column, view->begin);
}

static void mark_all(const struct view *view, size_t term, struct writer writer) {
    const struct term_column resolved = view->match->terms[term];
    const struct selection *const selection = view->selection;
    EACH_BIT(word, selection ? selection->words
                             : rows_in_word(0, view->begin / 64, words_for(view->end))) {
        uint64_t bits =
            selection ? selection->bits[word] : rows_in_word(word, view->begin, view->end);
        if (resolved.kind == WEFT_TERM_OPTIONAL_WRITES)
            bits &= ~LOAD(mask_of(view->chunk, resolved.column)[word]);
        if (bits) weft__mark_written(view->chunk, resolved.column, word, bits, writer);
    }
}

/// Whether a write needs more than the chunk's flag: a watcher, or a tick of the owner's clock.
ALWAYS_INLINE bool is_noted(const struct view *view, uint32_t column) {
    mark_column(view->chunk, column);
    return view->chunk->archetype->columns[column].watched || view->ctx->mode & CTX_OWNER;
}

NO_INLINE static void *write_noted(const struct view *view, size_t term, uint32_t column) {
    const struct writer writer = writer_of(view->ctx);
    if (view->chunk->archetype->columns[column].watched) mark_all(view, term, writer);
    return value_at(view->chunk, column, view->begin);
}

void *weft_view_write(const weft_view *rows, size_t term, size_t size) {
    struct view *const view = view_of(rows);
    if (LIKELY(is_ready(view, view->writable, term, size))) return ready_column(view, term, size);
    if (UNLIKELY(!allows(view, term, size, MAY_WRITE)))
        return refuse_column(view, term, size, MAY_WRITE);
    const uint32_t column = view->match->terms[term].column;
    if (column == NO_COLUMN) return NULL;
    return is_noted(view, column) ? write_noted(view, term, column)
                                  : value_at(view->chunk, column, view->begin);
}

COLD static void *refuse_value(struct view *view, size_t term, size_t size, size_t row) {
    if (!allows(view, term, size, MAY_WRITE)) {
        refuse(view, term, size, MAY_WRITE);
    } else if (!is_selected(view, row)) {
        refuse_row(view, row);
    } else {
        weft__violate(view->ctx, WEFT_ERR_ABSENT,
                      "wrote %s in a row that lacks it; check with "
                      "weft_view_has()",
                      name_of(view, term));
    }
    return weft__dummy_buffer(view->ctx, size);
}

void *weft_view_write_row(const weft_view *rows, size_t term, size_t size, size_t row) {
    struct view *const view = view_of(rows);
    if (UNLIKELY(!allows(view, term, size, MAY_WRITE) || !is_selected(view, row) ||
                 view->match->terms[term].column == NO_COLUMN)) {
        return refuse_value(view, term, size, row);
    }
    const uint32_t column = view->match->terms[term].column;
    const size_t at = view->begin + row;
    if (is_noted(view, column))
        weft__mark_written(view->chunk, column, at / 64, row_bit(at), writer_of(view->ctx));
    return value_at(view->chunk, column, at);
}

bool weft_view_has(const weft_view *rows, size_t term, size_t row) {
    struct view *const view = view_of(rows);
    if (UNLIKELY(term >= view->match->query->term_count))
        return refuse(view, term, 0, MAY_TEST) == WEFT_OK;
    if (UNLIKELY(!is_selected(view, row))) return refuse_row(view, row) == WEFT_OK;
    const struct term_column resolved = view->match->terms[term];
    if (resolved.column != NO_COLUMN)
        return !is_masked(view->chunk, resolved.column, view->begin + row);
    if (resolved.kind == WEFT_TERM_READS_TARGET) return weft__view_target_has(view, term, row);
    return resolved.kind == WEFT_TERM_TAGGED || resolved.kind == WEFT_TERM_OPENS ||
           resolved.kind == WEFT_TERM_RELATED || resolved.kind == WEFT_TERM_RELATED_TO;
}

static weft_status toggle(const weft_view *rows, size_t term, size_t row, bool enable) {
    struct view *const view = view_of(rows);
    if (term >= view->match->query->term_count || !(view->match->terms[term].rights & MAY_TOGGLE)) {
        return refuse(view, term, 0, MAY_TOGGLE);
    }
    if (!is_selected(view, row)) return refuse_row(view, row);
    return weft__ctx_toggle(view->ctx, (struct place){view->chunk, view->begin + (uint32_t)row},
                            view->match->terms[term].column, enable);
}

weft_status weft_view_enable(const weft_view *view, size_t term, size_t row) {
    return toggle(view, term, row, true);
}

weft_status weft_view_disable(const weft_view *view, size_t term, size_t row) {
    return toggle(view, term, row, false);
}

static bool is_captured(const weft_view *rows, size_t row, bool fresh) {
    struct view *const view = view_of(rows);
    if (!is_selected(view, row)) return refuse_row(view, row) == WEFT_OK;
    if (view->pass->scope.kind != CAPTURED_ROWS) return false;
    const size_t at = view->begin + row;
    const struct word_marks *const marks =
        &view->match->marks.at[view->chunk->index].words[at / 64];
    return (fresh ? marks->fresh : marks->touched) & row_bit(at);
}

bool weft_view_is_new(const weft_view *view, size_t row) {
    return is_captured(view, row, true);
}

bool weft_view_was_written(const weft_view *view, size_t row) {
    return is_captured(view, row, false);
}

size_t weft_view_ordinal(const weft_view *rows) {
    struct view *const view = view_of(rows);
    if (view->ordinal != NO_ORDINAL) return view->ordinal;
    view->rows.count = 0;
    weft__violate(view->ctx, WEFT_ERR_ACCESS, "asked for a parallel view's ordinal; set .ordinals");
    return 0;
}

void *weft_view_partial(const weft_view *rows, size_t size) {
    struct view *const view = view_of(rows);
    const weft_reduce *const reduce = view->pass->reduce;
    if (!reduce) {
        weft__violate(view->ctx, WEFT_ERR_SIZE,
                      "asked for a partial, but has no .reduce; give it one");
    } else if (reduce->size != size) {
        weft__violate(view->ctx, WEFT_ERR_SIZE,
                      "asked for a partial of %zu bytes, but its .reduce has %zu", size,
                      reduce->size);
    } else if (weft__output_of(view->ctx)) {
        struct output *const output = view->ctx->output;
        if (output->partial) return output->partial;
        output->partial = weft__ctx_take(view->ctx, size, CACHE_LINE);
        if (output->partial) return memset(output->partial, 0, size);
    }
    view->rows.count = 0;
    return weft__dummy_buffer(view->ctx, size);
}
