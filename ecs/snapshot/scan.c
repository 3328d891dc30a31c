// Matching rows with no standing query: each term is judged afresh, 64 rows at a time.
#include "ecs/snapshot/scan.h"

#include "ecs/core/check.h"
#include "ecs/snapshot/image.h"
#include "ecs/storage/query.h"
#include "ecs/storage/tags.h"

void weft__scan_begin(struct scan *scan, const weft_query_desc *query, size_t query_size,
                      const char *call) {
    const weft_world *const schema_world = scan->schema_world;
    weft_query_desc desc;
    scan->status = weft__read_desc(schema_world, &desc, sizeof desc, query, query_size, call);
    if (!scan->status && (!scan->each || desc.changed[0].id || desc.on_enter || desc.on_exit)) {
        scan->status =
            weft__fail(schema_world, WEFT_ERR_INVALID,
                       "%s needs a function, and a query with no hooks and no .changed", call);
    }
    scan->include_inactive = desc.include_inactive;
    for (uint32_t i = 0; !scan->status && i < WEFT_MAX_TERMS; i++) {
        const weft_term term = desc.terms[i];
        if (!term.kind) continue;
        if (i != scan->term_count || (unsigned)term.kind > WEFT_TERM_NOT_TAGGED) {
            scan->status = weft__fail(schema_world, WEFT_ERR_INVALID,
                                      "%s got a term %u that follows an empty one, or is not for "
                                      "queries; take it out",
                                      call, i);
            return;
        }
        uint32_t index;
        scan->status =
            weft__schema_index(schema_world, is_tag_term(term.kind) ? KIND_TAG : KIND_COMPONENT,
                               term.id, call, &index);
        scan->terms[scan->term_count++] = (struct query_term){
            scan->status || index == NO_INDEX ? term.kind : tested_as(schema_world, term),
            handle_index(term.id)};
    }
    const struct type *const marker = type_named(schema_world, KIND_COMPONENT, WEFT_PREFAB_MARKER);
    scan->hidden = marker ? marker->named.index : NO_INDEX;
    for (uint32_t i = 0; i < scan->term_count; i++) {
        if (!is_tag_term(scan->terms[i].kind) && scan->terms[i].index == scan->hidden)
            scan->hidden = NO_INDEX;
    }
}

/// The rows where the term's component is enabled, or that have its tag.
static uint64_t rows_with(const struct scan *scan, uint32_t term, size_t word) {
    if (scan->presence[term] != WEFT_ENABLED) return 0;
    if (!scan->chunk) return UINT64_MAX;
    return is_tag_term(scan->terms[term].kind) ? scan->masks[term][word] : ~scan->masks[term][word];
}

static uint64_t matching_rows(const struct scan *scan, size_t word, uint64_t rows) {
    uint64_t any = 0;
    bool wants_any = false;
    for (uint32_t i = 0; rows && i < scan->term_count; i++) {
        const uint64_t with = rows_with(scan, i, word);
        const bool absent = scan->presence[i] == WEFT_ABSENT;
        switch (scan->terms[i].kind) {
        case WEFT_TERM_OPTIONAL_READS:
        case WEFT_TERM_OPTIONAL_WRITES: break;
        case WEFT_TERM_TOGGLES: rows = absent ? 0 : rows; break;
        case WEFT_TERM_EXCLUDED: rows = absent ? rows : 0; break;
        case WEFT_TERM_DISABLED:
        case WEFT_TERM_NOT_TAGGED: rows &= ~with; break;
        case WEFT_TERM_ANY_OF: wants_any = true, any |= with; break;
        default: rows &= with; break;
        }
    }
    return wants_any ? rows & any : rows;
}

static void resolve_terms(struct scan *scan, const struct chunk *chunk) {
    scan->chunk = chunk;
    for (uint32_t i = 0; i < scan->term_count; i++) {
        const struct query_term term = scan->terms[i];
        const bool tag = is_tag_term(term.kind);
        const uint32_t column = tag ? NO_COLUMN : column_of(chunk->archetype, term.index);
        scan->masks[i] = tag ? weft__tag_mask(chunk, term.index) : NULL;
        scan->columns[i] = NULL;
        if (column != NO_COLUMN) {
            scan->masks[i] = mask_of(chunk, column);
            scan->columns[i] = value_at(chunk, column, 0);
        }
        scan->presence[i] = scan->masks[i] ? WEFT_ENABLED : WEFT_ABSENT;
    }
}

void weft__scan_chunk(struct scan *scan, const struct chunk *chunk, const uint64_t *skipped) {
    if (scan->status) return;
    if (scan->hidden != NO_INDEX && column_of(chunk->archetype, scan->hidden) != NO_COLUMN) return;
    resolve_terms(scan, chunk);
    const uint64_t *const inactive = mask_of(chunk, chunk->archetype->column_count);
    uint64_t selected[MAX_WORDS];
    bool all = true;
    for (uint32_t word = 0; word < words_for(chunk->count); word++) {
        const uint64_t rows = rows_in_word(word, 0, chunk->count);
        const uint64_t hidden =
            (scan->include_inactive ? 0 : inactive[word]) | (skipped ? skipped[word] : 0);
        selected[word] = matching_rows(scan, word, rows & ~hidden);
        all &= selected[word] == rows;
    }
    uint16_t rows[WEFT_MAX_CHUNK_ROWS];
    size_t count = all ? chunk->count : 0;
    for (uint32_t word = 0; !all && word < words_for(chunk->count); word++) {
        EACH_BIT(bit, selected[word]) rows[count++] = (uint16_t)(word * 64 + bit);
    }
    scan->view = (weft_snapshot_view){count, all ? NULL : rows, entities_of(chunk)};
    if (count) scan->each(&scan->view, scan->user);
    scan->view = (weft_snapshot_view){0};
}

void weft__scan_entity(struct scan *scan, weft_entity entity, bool active) {
    scan->chunk = NULL;
    if (scan->status || !matching_rows(scan, 0, active || scan->include_inactive)) return;
    scan->view = (weft_snapshot_view){1, NULL, &entity};
    scan->each(&scan->view, scan->user);
    scan->view = (weft_snapshot_view){0};
}

weft_status weft_snapshot_each_sized(const weft_snapshot *snapshot, weft_snapshot_each_fn *each,
                                     void *user, const weft_query_desc *query, size_t query_size) {
    const char *const call = "weft_snapshot_each";
    if (!snapshot) return weft__check_given(NULL, snapshot, "snapshot", call);
    struct scan scan = {.schema_world = snapshot->schema_world, .each = each, .user = user};
    weft__scan_begin(&scan, query, query_size, call);
    for (uint32_t i = 0; i < snapshot->chunk_order.count; i++) {
        weft__scan_chunk(&scan, &snapshot_chunk_at(snapshot, i)->chunk, NULL);
    }
    return scan.status;
}

static void refuse(struct scan *scan, weft_status status) {
    if (!scan->status) scan->status = status;
    scan->view.count = 0;
}

const void *weft_snapshot_view_read(const weft_snapshot_view *view, size_t term, size_t size) {
    struct scan *const scan = (struct scan *)view;
    if (weft__check_given(NULL, view, "view", __func__)) return NULL;
    if (term >= scan->term_count || !(weft__term_rights(scan->terms[term].kind) & MAY_READ)) {
        refuse(scan, weft__fail(scan->schema_world, WEFT_ERR_ACCESS,
                                "a snapshot's view was asked for term %zu, which gives no values; "
                                "use weft_reads() in its query",
                                term));
        return NULL;
    }
    if (!scan->columns[term]) return NULL;
    const struct type *const type =
        type_at(scan->schema_world, KIND_COMPONENT, scan->terms[term].index);
    if (size == type->size) return scan->columns[term];
    refuse(scan, weft__bad_size(scan->schema_world, type, size, __func__));
    return NULL;
}

bool weft_snapshot_view_has(const weft_snapshot_view *view, size_t term, size_t row) {
    struct scan *const scan = (struct scan *)view;
    if (weft__check_given(NULL, view, "view", __func__)) return false;
    if (term < scan->term_count && row < (scan->chunk ? scan->chunk->count : 1)) {
        return rows_with(scan, (uint32_t)term, row / 64) & row_bit(row);
    }
    refuse(scan, weft__fail(scan->schema_world, WEFT_ERR_INVALID,
                            "a snapshot's view has no term %zu, or no row %zu", term, row));
    return false;
}
