// Walking a sparse index. It takes no more steps than the box has rows, or than the index has.
#include "ecs/space/walk.h"

/// The first of some points, at least one, whose cell along x is not below `x`; or their end.
static uint32_t first_from(const uint32_t *columns, uint32_t begin, uint32_t end, uint32_t x) {
    for (uint32_t count = end - begin; count > 1;) {
        const uint32_t half = count / 2;
        begin += columns[begin + half - 1] < x ? half : 0;
        count -= half;
    }
    return begin + (columns[begin] < x);
}

/// Sets the run to the row's points in the box, and returns whether there are any.
static bool clip_row(const struct cell_walk *walk, const struct cell_row *row,
                     weft_point_run *run) {
    const uint32_t *const columns = walk->index->columns;
    run->begin = first_from(columns, row->begin, row[1].begin, walk->box.low[0]);
    run->end = first_from(columns, row->begin, row[1].begin, walk->box.high[0] + 1);
    return run->begin != run->end;
}

static const struct cell_row *find_row(const struct index *index, uint32_t y, uint32_t z) {
    for (size_t probe = row_hash(y, z);; probe++) {
        const uint32_t entry = index->row_table[probe & index->row_mask];
        if (!entry) return NULL;
        const struct cell_row *const row = &index->rows[entry - 1];
        if (row->y == y && row->z == z) return row;
    }
}

static uint32_t look_up_rows(struct cell_walk *walk, weft_point_run runs[MAX_RUNS]) {
    uint32_t count = 0;
    while (walk->more && count < MAX_RUNS) {
        const struct cell_row *const row = find_row(walk->index, walk->y, walk->z);
        if (row) count += clip_row(walk, row, &runs[count]);
        if (walk->y++ < walk->box.high[1]) continue;
        walk->y = walk->box.low[1];
        walk->more = walk->z++ < walk->box.high[2];
    }
    return count;
}

static uint32_t scan_rows(struct cell_walk *walk, weft_point_run runs[MAX_RUNS]) {
    const struct cell_box *const box = &walk->box;
    uint32_t count = 0;
    while (walk->more && count < MAX_RUNS) {
        const struct cell_row *const row = &walk->index->rows[walk->row++];
        if (row->y >= box->low[1] && row->y <= box->high[1] && row->z >= box->low[2] &&
            row->z <= box->high[2]) {
            count += clip_row(walk, row, &runs[count]);
        }
        walk->more = walk->row < walk->index->row_count && row->z <= box->high[2];
    }
    return count;
}

uint32_t weft__walk_sparse(struct cell_walk *walk, weft_point_run runs[MAX_RUNS]) {
    const struct cell_box *const box = &walk->box;
    const uint64_t rows =
        (uint64_t)(box->high[1] - box->low[1] + 1) * (box->high[2] - box->low[2] + 1);
    const uint32_t count =
        rows > walk->index->row_count ? scan_rows(walk, runs) : look_up_rows(walk, runs);
    walk->points = 0;
    for (uint32_t i = 0; i < count; i++) walk->points += runs[i].end - runs[i].begin;
    return count;
}
