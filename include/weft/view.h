// Views: one chunk's matching rows, in row order. Column n belongs to term n of the query.
//
// A view and its columns last for the call that got it, on its thread. Columns may alias. A refused
// call fails the system and empties the view, so only an optional term's column needs a check.
// `term` counts every term, filters too, and `row` is an `i` of WEFT_EACH_ROW. Only a type's size
// is checked, so the wrong term goes unnoticed if its component is as large.
#ifndef WEFT_VIEW_H
#define WEFT_VIEW_H

#include <weft/world.h>

WEFT_BEGIN_C

/// Made only by Weft, and not to be copied. Read it through the functions and macros below.
typedef struct weft_view {
    size_t count;
    const uint16_t *rows; ///< The selected rows, or NULL for rows 0 to count - 1.
    const weft_entity *entities;
} weft_view;

typedef void weft_each_fn(weft_ctx *ctx, const weft_view *view);

/// The number of selected rows.
static inline size_t weft_view_count(const weft_view *view) {
    return view->count;
}

/// The column index of the nth selected row.
static inline size_t weft_view_row(const weft_view *view, size_t nth) {
    return view->rows ? view->rows[nth] : nth;
}

/// The entity in a row, which is not checked.
static inline weft_entity weft_view_entity(const weft_view *view, size_t row) {
    return view->entities[row];
}

/// One loop in which `i` is the column index of each selected row; break and continue work.
#define WEFT_EACH_ROW(view, i)                                                                     \
    for (size_t weft_rows_##i = (uintptr_t)(view)->rows, weft_count_##i = (view)->count,           \
                weft_nth_##i = 0, i = 0;                                                           \
         weft_nth_##i < weft_count_##i &&                                                          \
         ((i) = weft_rows_##i ? ((const uint16_t *)weft_rows_##i)[weft_nth_##i] : weft_nth_##i,    \
         (void)(i), true);                                                                         \
         weft_nth_##i++)

/// Returns a column. That of an optional term is NULL where the archetype lacks the component.
WEFT_API const void *weft_view_read(const weft_view *view, size_t term, size_t size);

/// Returns a column, and marks all of the view's rows written.
WEFT_API void *weft_view_write(const weft_view *view, size_t term, size_t size);

/// Returns one value, and marks it alone written. A refused call returns scratch memory.
WEFT_API void *weft_view_write_row(const weft_view *view, size_t term, size_t size, size_t row);

#define WEFT_READ(view, Type, term) ((const Type *)weft_view_read(view, term, sizeof(Type)))
#define WEFT_WRITE(view, Type, term) ((Type *)weft_view_write(view, term, sizeof(Type)))
#define WEFT_WRITE_ROW(view, Type, term, row)                                                      \
    ((Type *)weft_view_write_row(view, term, sizeof(Type), row))

/// Whether the term's component is enabled in the row, or its tag is on it.
WEFT_API bool weft_view_has(const weft_view *view, size_t term, size_t row);

/// Toggle the component of a weft_toggles term, at once.
WEFT_API weft_status weft_view_enable(const weft_view *view, size_t term, size_t row);
WEFT_API weft_status weft_view_disable(const weft_view *view, size_t term, size_t row);

/// For a system with `.changed`, why a row is here: it began to match since the system last ran,
/// or a listed component was written. Both may hold. Elsewhere both are false.
WEFT_API bool weft_view_is_new(const weft_view *view, size_t row);
WEFT_API bool weft_view_was_written(const weft_view *view, size_t row);

/// How many rows the pass's earlier views hold, for writing a dense output in parallel. A parallel
/// system or pass must set `.ordinals`.
WEFT_API size_t weft_view_ordinal(const weft_view *view);

/// Returns this view's partial result for the pass's `.reduce`, zeroed at first.
WEFT_API void *weft_view_partial(const weft_view *view, size_t size);
#define WEFT_PARTIAL(view, Type) ((Type *)weft_view_partial(view, sizeof(Type)))

WEFT_END_C

#endif
