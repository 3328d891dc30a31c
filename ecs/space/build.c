// Sorting the gathered points, and writing their columns. Each sort is stable, so the least
// significant part of the order goes first.
#include "ecs/space/build.h"

#include <inttypes.h>

#include "ecs/call/output.h"
#include "ecs/call/violation.h"
#include "ecs/space/gather.h"
#include "ecs/space/rows.h"

/// An index is dense while its box has at most so many cells for each point, and so many more.
enum { CELLS_PER_POINT = 16, FREE_CELLS = 1024 };

enum { PREFETCH_AHEAD = 16 };

struct build {
    struct gathered gathered;
    struct index *index;
    uint32_t axis;      // That the present sort goes by.
    uint32_t key_shift; // Or the part of the keys that it does.
    uint32_t key_mask;
    // The index's columns, while they are written.
    char *axes[AXES];
    weft_key *keys;
    weft_entity *entities;
    uint32_t *columns;
    uint64_t *point_rows;
};

/// An item's cell along an axis, counted from the start of the occupied box.
ALWAYS_INLINE uint32_t item_cell(const struct build *build, uint32_t item, uint32_t axis) {
    const struct gathered *const gathered = &build->gathered;
    const struct image *const image = image_of(gathered, item);
    const uint32_t *const cell = image ? image->cell : source_at(gathered, item)->cell;
    return cell[axis] - gathered->all.occupied.low[axis];
}

static void take_keys(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct build *const build = arg;
    struct sort_entry *const entries = build->gathered.sorter.entries;
    for (size_t j = begin; j < end; j++) {
        const weft_key key = key_in(&build->gathered, source_of(&build->gathered, entries[j].item));
        entries[j].key = (uint32_t)(key >> build->key_shift) & build->key_mask;
    }
}

static void take_axis_cells(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct build *const build = arg;
    struct sort_entry *const entries = build->gathered.sorter.entries;
    for (size_t j = begin; j < end; j++)
        entries[j].key = item_cell(build, entries[j].item, build->axis);
}

static void take_box_cells(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct build *const build = arg;
    const uint32_t width = build->index->extents[0], height = build->index->extents[1];
    struct sort_entry *const entries = build->gathered.sorter.entries;
    for (size_t j = begin; j < end; j++) {
        const uint32_t item = entries[j].item;
        entries[j].key = (item_cell(build, item, 2) * height + item_cell(build, item, 1)) * width +
                         item_cell(build, item, 0);
    }
}

/// Goes by each half of the keys in turn, and only by the bits in which they differ.
static bool sort_by_key(weft_ctx *ctx, struct build *build) {
    struct sorter *const sorter = &build->gathered.sorter;
    for (uint32_t half = 0; build->gathered.all.keys_unsorted && half < 64; half += 32) {
        const uint32_t varying = (uint32_t)(build->gathered.all.varying_key_bits >> half);
        if (!varying) continue;
        const uint32_t lowest = (uint32_t)__builtin_ctz(varying);
        build->key_shift = half + lowest;
        build->key_mask = varying >> lowest;
        for_blocks(ctx, sorter->count, take_keys, build);
        if (!weft__sort(sorter, build->key_mask)) return false;
    }
    return true;
}

static bool sort_dense(weft_ctx *ctx, struct build *build, uint32_t cells) {
    uint32_t *const starts = CTX_NEW(ctx, uint32_t, cells + 1);
    if (!starts) return false;
    for_blocks(ctx, build->gathered.sorter.count, take_box_cells, build);
    weft__sort_counted(&build->gathered.sorter, cells, starts);
    build->index->starts = starts;
    return true;
}

static bool sort_sparse(weft_ctx *ctx, struct build *build) {
    struct sorter *const sorter = &build->gathered.sorter;
    for (build->axis = 0; build->axis < build->gathered.space->grid.dimensions; build->axis++) {
        for_blocks(ctx, sorter->count, take_axis_cells, build);
        if (!weft__sort(sorter, build->index->extents[build->axis] - 1)) return false;
    }
    build->index->columns = build->columns = CTX_NEW(ctx, uint32_t, sorter->count);
    build->point_rows = CTX_NEW(ctx, uint64_t, sorter->count);
    return build->columns && build->point_rows;
}

static bool sort_by_cell(weft_ctx *ctx, struct build *build) {
    struct index *const index = build->index;
    index->occupied = build->gathered.all.occupied;
    double cells = 1;
    for (int a = 0; a < AXES; a++)
        cells *= index->extents[a] = index->occupied.high[a] - index->occupied.low[a] + 1;
    const size_t most = min_size(index->points.count * CELLS_PER_POINT + FREE_CELLS, INT32_MAX);
    return cells <= (double)most ? sort_dense(ctx, build, (uint32_t)cells)
                                 : sort_sparse(ctx, build);
}

static double shifted(const struct axis *axis, double at, uint32_t cell) {
    if (cell < axis->halo) return at - (axis->high - axis->low);
    return cell - axis->halo < axis->cells ? at : at + (axis->high - axis->low);
}

ALWAYS_INLINE void write_point(const struct build *build, size_t j, uint32_t item) {
    const struct gathered *const gathered = &build->gathered;
    const struct space *const space = gathered->space;
    const struct image *const image = image_of(gathered, item);
    const struct source *const source = source_of(gathered, item);
#pragma GCC unroll 3
    for (uint32_t a = 0; a < AXES; a++) {
        if (a == 2 && space->grid.dimensions == 2) break;
        const double at = image && image->cell[a] != source->cell[a]
                              ? shifted(&space->grid.axes[a], source->at[a], image->cell[a])
                              : source->at[a];
        if (space->grid.is_double) {
            ((double *)(void *)build->axes[a])[j] = at;
        } else {
            ((float *)(void *)build->axes[a])[j] = (float)at;
        }
    }
    build->entities[j] = source->entity;
    if (build->keys) build->keys[j] = key_in(gathered, source);
    for (uint32_t n = 0; n < space->carried_count; n++) {
        const size_t size = space->carried[n]->size;
        copy_value(build->index->carried[n] + j * size, (const char *)source + gathered->offsets[n],
                   size);
    }
    if (!build->columns) return;
    build->columns[j] = item_cell(build, item, 0);
    build->point_rows[j] = (uint64_t)item_cell(build, item, 2) << 32 | item_cell(build, item, 1);
}

static void write_points(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct build *const build = arg;
    const struct sort_entry *const entries = build->gathered.sorter.entries;
    for (size_t j = begin; j < end; j++) {
        if (j + PREFETCH_AHEAD < end)
            __builtin_prefetch(source_of(&build->gathered, entries[j + PREFETCH_AHEAD].item));
        write_point(build, j, entries[j].item);
    }
}

static bool make_columns(weft_ctx *ctx, struct build *build) {
    const struct space *const space = build->gathered.space;
    struct index *const index = build->index;
    const size_t count = index->points.count, size = number_size(&space->grid);
    for (uint32_t a = 0; a < space->grid.dimensions; a++) {
        index->points.axes[a] = build->axes[a] = CTX_NEW(ctx, char, (count + VECTOR_SLACK) * size);
        if (!build->axes[a]) return false;
        memset(build->axes[a] + count * size, 0, VECTOR_SLACK * size);
    }
    for (uint32_t n = 0; n < space->carried_count; n++) {
        const struct type *const type = space->carried[n];
        index->carried[n] =
            weft__ctx_take(ctx, count * type->size, max_size(type->alignment, CACHE_LINE));
        if (!index->carried[n]) return false;
    }
    index->points.entities = build->entities = CTX_NEW(ctx, weft_entity, count);
    if (space->keyed) index->points.keys = build->keys = CTX_NEW(ctx, weft_key, count);
    return build->entities && (build->keys || !space->keyed);
}

static bool fill_index(weft_ctx *ctx, struct build *build) {
    const size_t count = build->gathered.all.points;
    *build->index = (struct index){.points.count = count};
    if (!make_columns(ctx, build)) return false;
    if (!count) return true;
    if (!sort_by_key(ctx, build) || !sort_by_cell(ctx, build)) return false;
    for_blocks(ctx, count, write_points, build);
    return build->index->starts || weft__list_cell_rows(ctx, build->index, build->point_rows);
}

void weft__space_build(weft_ctx *ctx, struct space *space) {
    struct build build = {.index = CTX_NEW(ctx, struct index, 1)};
    space->index = NULL;
    if (!build.index || !weft__gather_points(ctx, space, &build.gathered) ||
        !fill_index(ctx, &build)) {
        return;
    }
    space->index = build.index;
    space->shared_points = (struct ctx_points){build.index->points, NULL, space, build.index, NULL};
    space->epoch = ctx->world->block_pool.epoch;
    const struct survey *const all = &build.gathered.all;
    if (!all->strays) return;
    weft__violate(ctx, WEFT_ERR_INVALID,
                  "left entity %#" PRIx64 " out of space %s, and %zu more: its position is not "
                  "finite, or is outside a wrapped axis",
                  all->first_stray, space->type.named.name, all->strays - 1);
}
