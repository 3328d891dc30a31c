// Gathering a space's points. A row makes one, and one more for each way of shifting it across
// wrapped edges that brings it within reach of the box. A tile adds its ghosts, and keeps only the
// points within reach of its own box.
#include "ecs/space/gather.h"

#include "ecs/call/violation.h"
#include "ecs/pass/pass.h"

enum { MAX_POINTS = INT32_MAX, PREFETCH_AHEAD = 16 };

/// Copies one optional term's values, or zeros.
static void copy_term(const struct gathered *gathered, const weft_view *rows, size_t term,
                      size_t size, char *to) {
    const struct view *const view = (const struct view *)rows;
    const char *const values = weft_view_read(rows, term, size);
    const bool all_enabled = !LOAD(view->chunk->masked);
    const size_t stride = gathered->stride;
    WEFT_EACH_ROW(rows, i) {
        if (values && (all_enabled || weft_view_has(rows, term, i))) {
            copy_value(to, values + i * size, size);
        } else {
            memset(to, 0, size);
        }
        to += stride;
    }
}

static uint32_t lower_image_cell(const struct axis *axis, uint32_t own) {
    return own > axis->cells ? own - axis->cells : 0;
}

static uint32_t upper_image_cell(const struct axis *axis, uint32_t own) {
    return (uint32_t)min_size((size_t)own + axis->cells, axis->cells + 2 * axis->halo - 1);
}

/// Narrows a source to its points that lie in the extent. Along an axis where that is just one
/// image, the source moves there, which spares the later steps a list of images.
ALWAYS_INLINE void narrow_source(const struct grid *grid, const struct extent *extent,
                                 struct source *source) {
#pragma GCC unroll 3
    for (int a = 0; a < AXES; a++) {
        const struct axis *const axis = &grid->axes[a];
        const double at = source->at[a], length = axis->high - axis->low;
        const uint32_t beyond =
            (at - length < extent->low[a]) | (uint32_t)(at + length > extent->high[a]) << 1;
        source->shifts &= ~(beyond << 2 * a);
        if (is_along(extent, a, at)) continue;
        const uint32_t images = source->shifts >> 2 * a & 3;
        if (images == 1 || images == 2) {
            source->at[a] = images == 1 ? at - length : at + length;
            source->cell[a] =
                (images == 1 ? lower_image_cell : upper_image_cell)(axis, source->cell[a]);
            source->shifts ^= images << 2 * a;
        } else {
            source->shifts |= (uint32_t)UNSEEN << a;
        }
    }
}

/// Sets the source's position, cells and shifts. A wrapped axis's upper edge becomes its lower.
ALWAYS_INLINE void place_source(const struct grid *grid, const struct halo *halo,
                                const void *position, struct source *to) {
    struct source source = {0};
    double *const at = source.at;
    read_position(grid, position, at);
#pragma GCC unroll 3
    for (int a = 0; a < AXES; a++) {
        const struct axis *const axis = &grid->axes[a];
        if (axis->halo) {
            if (UNLIKELY(at[a] == axis->high)) at[a] = axis->low;
            const double margin = grid->reach + axis->slack;
            source.shifts |=
                (uint32_t)((axis->high - at[a] < margin) | (at[a] - axis->low < margin) << 1)
                << 2 * a;
        }
        source.cell[a] = cell_of(axis, at[a]);
    }
    if (UNLIKELY(!is_in_grid(grid, at))) {
        source.shifts = STRAY;
    } else if (halo) {
        narrow_source(grid, &halo->indexed, &source);
    }
#pragma GCC unroll 3
    for (int a = 0; a < AXES; a++) to->at[a] = at[a], to->cell[a] = source.cell[a];
    to->shifts = source.shifts;
}

static void copy_rows(weft_ctx *ctx, const weft_view *view) {
    const struct gathered *const gathered = weft_ctx_user(ctx);
    const struct space *const space = gathered->space;
    const struct grid grid = space->grid;
    const size_t size = space->position_size, first = weft_view_ordinal(view);
    const char *const positions = weft_view_read(view, POSITION_TERM, size);
    size_t next = first;
    WEFT_EACH_ROW(view, i) {
        struct source *const source = source_at(gathered, next++);
        place_source(&grid, space->halo, positions + i * size, source);
        source->entity = weft_view_entity(view, i);
    }
    for (uint32_t n = 0; n < space->carried_count + space->keyed; n++) {
        copy_term(gathered, view, FIRST_CARRIED_TERM + n,
                  n < space->carried_count ? space->carried[n]->size : sizeof(weft_key),
                  (char *)source_at(gathered, first) + gathered->offsets[n]);
    }
}

static void copy_ghosts(const struct gathered *gathered, size_t next) {
    const struct space *const space = gathered->space;
    const struct grid grid = space->grid;
    const size_t position_size = grid.dimensions * number_size(&grid), size = ghost_size(space);
    for (size_t run = 0; run < space->halo->run_count; run++) {
        const char *from = space->halo->runs[run].bytes;
        for (size_t left = space->halo->runs[run].count; left; left--) {
            if (left > PREFETCH_AHEAD) __builtin_prefetch(from + PREFETCH_AHEAD * size);
            struct source *const source = source_at(gathered, next++);
            place_source(&grid, space->halo, from, source);
            source->entity = 0;
            from += position_size;
            for (uint32_t n = 0; n < space->carried_count; n++) {
                copy_value((char *)source + gathered->offsets[n], from, space->carried[n]->size);
                from += space->carried[n]->size;
            }
            memcpy((char *)source + gathered->stride - sizeof(weft_key), from, sizeof(weft_key));
            from += sizeof(weft_key);
        }
    }
}

static size_t count_ghosts(const struct halo *halo) {
    size_t count = 0;
    for (size_t run = 0; halo && run < halo->run_count; run++) count += halo->runs[run].count;
    return count;
}

static bool is_seen(const struct source *source) {
    return source->shifts < STRAY;
}

/// The cells that a source has along one axis: its own, and then any in the halos.
struct axis_cells {
    uint32_t count, at[3];
};

ALWAYS_INLINE struct axis_cells cells_along(const struct grid *grid, const struct source *source,
                                            int a) {
    const struct axis *const axis = &grid->axes[a];
    const uint32_t own = source->cell[a];
    struct axis_cells cells = {!(source->shifts & (uint32_t)UNSEEN << a), {own}};
    if (source->shifts >> 2 * a & 1) cells.at[cells.count++] = lower_image_cell(axis, own);
    if (source->shifts >> 2 * a & 2) cells.at[cells.count++] = upper_image_cell(axis, own);
    return cells;
}

static struct survey empty_survey(void) {
    return (struct survey){.occupied.low = {UINT32_MAX, UINT32_MAX, UINT32_MAX}};
}

ALWAYS_INLINE void occupy(struct cell_box *box, int axis, uint32_t low, uint32_t high) {
    box->low[axis] = low < box->low[axis] ? low : box->low[axis];
    box->high[axis] = high > box->high[axis] ? high : box->high[axis];
}

/// Adds to a survey of keys those of the rows that follow.
ALWAYS_INLINE void add_keys(struct survey *survey, weft_key first, weft_key last) {
    if (!survey->points) survey->first_key = first;
    survey->keys_unsorted |= first < survey->last_key;
    survey->varying_key_bits |= first ^ survey->first_key;
    survey->last_key = last;
}

/// Returns how many points a source that has shifts makes.
static uint32_t survey_shifted(const struct grid *grid, const struct source *source,
                               struct cell_box *occupied) {
    const struct axis_cells cells[AXES] = {
        cells_along(grid, source, 0), cells_along(grid, source, 1), cells_along(grid, source, 2)};
    const uint32_t points = cells[0].count * cells[1].count * cells[2].count;
    for (int a = 0; points && a < AXES; a++) {
        for (uint32_t n = 0; n < cells[a].count; n++)
            occupy(occupied, a, cells[a].at[n], cells[a].at[n]);
    }
    return points;
}

static void survey_block(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct gathered *const gathered = arg;
    const bool keyed = gathered->space->keyed;
    struct survey survey = empty_survey();
    for (size_t i = begin; i < end; i++) {
        const struct source *const source = source_at(gathered, i);
        if (UNLIKELY(source->shifts == STRAY)) {
            if (!survey.strays++) survey.first_stray = source->entity;
            continue;
        }
        uint32_t points = 1;
        if (source->shifts) {
            points = survey_shifted(&gathered->space->grid, source, &survey.occupied);
            survey.images += points - is_seen(source);
        } else {
            for (int a = 0; a < AXES; a++)
                occupy(&survey.occupied, a, source->cell[a], source->cell[a]);
        }
        if (keyed && points) add_keys(&survey, key_in(gathered, source), key_in(gathered, source));
        survey.points += points;
    }
    gathered->blocks[begin / BLOCK_ITEMS] = survey;
}

/// Leaves in each block's `points` and `images` those of the blocks before it.
static void sum_blocks(struct gathered *gathered) {
    struct survey *const all = &gathered->all;
    *all = empty_survey();
    for (size_t i = 0; i < blocks_in(gathered->source_count); i++) {
        const struct survey block = gathered->blocks[i];
        gathered->blocks[i].points = all->points;
        gathered->blocks[i].images = all->images;
        if (!all->strays) all->first_stray = block.first_stray;
        all->strays += block.strays;
        if (!block.points) continue;
        for (int a = 0; a < AXES; a++)
            occupy(&all->occupied, a, block.occupied.low[a], block.occupied.high[a]);
        add_keys(all, block.first_key, block.last_key);
        all->keys_unsorted |= block.keys_unsorted;
        all->varying_key_bits |= block.varying_key_bits;
        all->points += block.points;
        all->images += block.images;
    }
}

/// Lists a source's images, and returns the end of the list.
static struct image *list_images(const struct grid *grid, const struct source *source,
                                 uint32_t index, struct image *next) {
    const struct axis_cells xs = cells_along(grid, source, 0), ys = cells_along(grid, source, 1),
                            zs = cells_along(grid, source, 2);
    for (uint32_t z = 0; z < zs.count; z++) {
        for (uint32_t y = 0; y < ys.count; y++) {
            for (uint32_t x = !y && !z && is_seen(source); x < xs.count; x++)
                *next++ = (struct image){index, {xs.at[x], ys.at[y], zs.at[z]}};
        }
    }
    return next;
}

static void list_block(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct gathered *const gathered = arg;
    const struct grid *const grid = &gathered->space->grid;
    const struct survey *const block = &gathered->blocks[begin / BLOCK_ITEMS];
    const bool all_plain = !block->strays && !gathered->all.images && !gathered->space->halo;
    struct sort_entry *entry = gathered->sorter.entries + block->points;
    size_t image = block->images;
    for (size_t i = begin; i < end; i++) {
        const struct source *const source = source_at(gathered, i);
        if (all_plain || is_seen(source)) entry++->item = (uint32_t)i;
        if (all_plain || !source->shifts || source->shifts == STRAY) continue;
        const struct image *const last =
            list_images(grid, source, (uint32_t)i, gathered->images + image);
        while (gathered->images + image < last)
            entry++->item = (uint32_t)(gathered->source_count + image++);
    }
}

static void lay_out_sources(struct gathered *gathered) {
    const struct space *const space = gathered->space;
    gathered->stride = sizeof(struct source);
    for (uint32_t n = 0; n < space->carried_count + space->keyed; n++) {
        gathered->offsets[n] = (uint32_t)gathered->stride;
        gathered->stride +=
            n < space->carried_count ? align_up(space->carried[n]->size, 8) : sizeof(weft_key);
    }
}

bool weft__gather_points(weft_ctx *ctx, const struct space *space, struct gathered *gathered) {
    const size_t rows = weft__count_rows(space->query, (struct scope){ALL_ROWS, 0});
    const size_t count = rows + count_ghosts(space->halo);
    *gathered = (struct gathered){.space = space, .source_count = count};
    lay_out_sources(gathered);
    gathered->sources = CTX_NEW(ctx, char, count * gathered->stride);
    gathered->blocks = CTX_NEW(ctx, struct survey, blocks_in(count));
    const weft_pass_desc pass = {.each = copy_rows,
                                 .query = space->query,
                                 .user = gathered,
                                 .parallel = true,
                                 .ordinals = true};
    if (!gathered->sources || !gathered->blocks || weft_ctx_pass(ctx, &pass)) return false;
    if (space->halo) copy_ghosts(gathered, rows);
    for_blocks(ctx, count, survey_block, gathered);
    sum_blocks(gathered);
    if (gathered->all.points > MAX_POINTS) {
        weft__violate(ctx, WEFT_ERR_LIMIT,
                      "found %zu points for space %s, with the copies across its edges; the limit "
                      "is %d",
                      gathered->all.points, space->type.named.name, MAX_POINTS);
        return false;
    }
    gathered->images = CTX_NEW(ctx, struct image, gathered->all.images);
    if (!gathered->images || !weft__sorter_init(&gathered->sorter, ctx, gathered->all.points))
        return false;
    for_blocks(ctx, count, list_block, gathered);
    return true;
}
