// Workers race for the table's places, so its layout varies, but no look-up's result does.
#include "ecs/space/rows.h"

#include "ecs/call/output.h"
#include "ecs/pass/sort.h"

struct row_listing {
    const uint64_t *point_rows;
    uint32_t
        *first_rows; // For each block of points: the rows that begin in it, and then before it.
    struct cell_row *rows;
    uint32_t *table;
    size_t mask;
};

static bool begins_row(const struct row_listing *listing, size_t point) {
    return !point || listing->point_rows[point] != listing->point_rows[point - 1];
}

static void count_rows(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct row_listing *const listing = arg;
    uint32_t count = 0;
    for (size_t j = begin; j < end; j++) count += begins_row(listing, j);
    listing->first_rows[begin / BLOCK_ITEMS] = count;
}

static void add_rows(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct row_listing *const listing = arg;
    uint32_t count = listing->first_rows[begin / BLOCK_ITEMS];
    for (size_t j = begin; j < end; j++) {
        if (!begins_row(listing, j)) continue;
        const struct cell_row row = {(uint32_t)listing->point_rows[j],
                                     (uint32_t)(listing->point_rows[j] >> 32), (uint32_t)j};
        listing->rows[count++] = row;
        for (size_t probe = row_hash(row.y, row.z);; probe++) {
            uint32_t empty = 0;
            if (__atomic_compare_exchange_n(&listing->table[probe & listing->mask], &empty, count,
                                            false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
                break;
            }
        }
    }
}

bool weft__list_cell_rows(weft_ctx *ctx, struct index *index, const uint64_t *point_rows) {
    const size_t points = index->points.count;
    struct row_listing listing = {.point_rows = point_rows,
                                  .first_rows = CTX_NEW(ctx, uint32_t, blocks_in(points))};
    if (!listing.first_rows) return false;
    for_blocks(ctx, points, count_rows, &listing);
    uint32_t count = 0;
    for (size_t block = 0; block < blocks_in(points); block++) {
        const uint32_t in_block = listing.first_rows[block];
        listing.first_rows[block] = count;
        count += in_block;
    }
    // Most look-ups in a sparse space miss, and a miss is short only in a table that is mostly
    // empty.
    while (listing.mask < (size_t)count * 4) listing.mask = listing.mask * 2 + 1;
    listing.rows = CTX_NEW(ctx, struct cell_row, count + 1);
    listing.table = CTX_NEW(ctx, uint32_t, listing.mask + 1);
    if (!listing.rows || !listing.table) return false;
    memset(listing.table, 0, (listing.mask + 1) * sizeof *listing.table);
    listing.rows[count].begin = (uint32_t)points;
    for_blocks(ctx, points, add_rows, &listing);
    index->rows = listing.rows;
    index->row_count = count;
    index->row_table = listing.table;
    index->row_mask = listing.mask;
    return true;
}
