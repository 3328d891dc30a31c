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
WEFT_INLINE size_t weft_view_count(const weft_view *view) {
    return view->count;
}

/// The column index of the nth selected row.
WEFT_INLINE size_t weft_view_row(const weft_view *view, size_t nth) {
    return view->rows ? view->rows[nth] : nth;
}

/// The entity in a row, which is not checked.
WEFT_INLINE weft_entity weft_view_entity(const weft_view *view, size_t row) {
    return view->entities[row];
}

/// Where one of the two loops below is. It and its functions are for those macros only.
typedef struct weft_walk {
    size_t at, stop; ///< What is left of the present part: rows, or with `list` places in that.
    const uint16_t *list; ///< NULL if the part is a run.
    const uint16_t *rest; ///< The rows after the part.
    size_t rest_count;
    bool ended;
} weft_walk;

/// With `may_list`, rows whose runs are too short to pay are one part. Otherwise listed rows start
/// with an empty part.
WEFT_INLINE weft_walk weft_walk_begin(const uint16_t *rows, size_t count, bool may_list) {
    weft_walk walk = {0, count, rows, rows, 0, false};
    if (!rows || !count || (may_list && rows[count - 1] > rows[0] + count + count / 32))
        return walk;
    walk.stop = 0;
    walk.list = NULL;
    walk.rest_count = count;
    return walk;
}

/// Moves on to the next run, unless `break` has left the present part unfinished.
WEFT_INLINE void weft_walk_next(weft_walk *walk) {
    walk->ended = walk->at != walk->stop || !walk->rest_count;
    if (walk->ended) return;
    const uint16_t *const rows = walk->rest;
    const size_t first = rows[0];
    size_t last = walk->rest_count - 1;
    if (rows[last] != first + last) {
        // Rows ascend, so those of the run come first. Where runs are short, most end within eight.
        size_t left = last > 8 && rows[8] != first + 8 ? 8 : last;
        for (last = 0; left > 1; left -= left / 2) {
            const size_t middle = last + left / 2;
            last = rows[middle] == first + middle ? middle : last;
        }
    }
    walk->at = first;
    walk->stop = first + last + 1;
    walk->list = NULL;
    walk->rest += last + 1;
    walk->rest_count -= last + 1;
}

/// A loop in which `i` is the column index of each selected row; break and continue work.
#define WEFT_EACH_ROW(view, i)                                                                     \
    for (weft_walk weft_of_##i = weft_walk_begin((view)->rows, (view)->count, true);               \
         !weft_of_##i.ended; weft_walk_next(&weft_of_##i))                                         \
        for (size_t i = 0;                                                                         \
             weft_of_##i.at != weft_of_##i.stop &&                                                 \
             ((i) = weft_of_##i.list ? weft_of_##i.list[weft_of_##i.at] : weft_of_##i.at,          \
             (void)(i), true);                                                                     \
             weft_of_##i.at++)

/// A loop over the runs of selected rows, in order. It declares `begin` and `end` as size_t: rows
/// `begin` to `end` - 1 are selected, and the view's rows on either side are not. No run is empty.
/// In its body, `continue` goes to the next run and `break` leaves the loop; in a loop within the
/// body they apply to that one. Assigning to a bound does not affect the next run.
#define WEFT_EACH_RUN(view, begin, end)                                                            \
    for (weft_walk weft_of_##begin = weft_walk_begin((view)->rows, (view)->count, false);          \
         !weft_of_##begin.ended; weft_walk_next(&weft_of_##begin))                                 \
        for (size_t begin = weft_of_##begin.at, end = weft_of_##begin.stop;                        \
             (void)(begin), (void)(end), weft_of_##begin.at != weft_of_##begin.stop;               \
             weft_of_##begin.at = weft_of_##begin.stop)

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

/// For a weft_reads_target() term, a pointer for each row: to its target's value, or NULL where it
/// has no target, or that lacks the component or has it disabled. Refused in a parallel call whose
/// pass writes the component, unless that is a pass by depth in the term's relation.
WEFT_API const void *const *weft_view_read_targets(const weft_view *view, size_t term, size_t size);
#define WEFT_READ_TARGETS(view, Type, term)                                                        \
    ((const Type *const *)weft_view_read_targets(view, term, sizeof(Type)))

/// For a term on a relation: the row's target, the oldest if there are several, or 0.
WEFT_API weft_entity weft_view_target(const weft_view *view, size_t term, size_t row);

/// Whether the term's component is enabled in the row (or in its target), or it has the term's tag
/// or pair.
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
