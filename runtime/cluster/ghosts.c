// A point goes once, unshifted, to each tile that sees it or one of its images. That tile makes the
// images, as a lone world would, so they have the same bits in any tiling.
#include "runtime/cluster/ghosts.h"

#include <math.h>

#include "ecs/pass/pass.h"
#include "runtime/cluster/emigrate.h"
#include "runtime/cluster/parcel.h"

enum { NEIGHBOURS = 27, SIDE_SETS = 1 << 2 * AXES, PREFETCH_BYTES = 256 };

struct sending {
    struct tile *tile;
    struct outbox *outbox;
    const struct space *space;
    double margin;
    size_t size; // Of a ghost.
    char *ghost;
    bool failed;

    // A point in `own` stays in the tile, and only the tile's neighbours can see it: those beyond
    // the sides of `interior` that it has passed. Where either may be false, `own` is empty.
    struct extent own, interior;
    uint32_t
        watchers[SIDE_SETS]; // For each set of sides: a bit for each neighbour; 0 until needed.
    struct bytes *sections[NEIGHBOURS];
};

/// Where a view has the values that follow a ghost's position: those it carries, and its key.
struct ghost_columns {
    const char *values[WEFT_MAX_SPACE_TERMS + 1];
    size_t sizes[WEFT_MAX_SPACE_TERMS + 1];
};

static void write_ghost(const struct sending *sending, const weft_view *view,
                        const struct ghost_columns *columns, const char *position, size_t row) {
    const struct space *const space = sending->space;
    const size_t position_size = space->grid.dimensions * number_size(&space->grid);
    const bool masked = ((const struct view *)view)->chunk->masked;
    copy_value(sending->ghost, position, position_size);
    char *to = sending->ghost + position_size;
    for (uint32_t n = 0; n <= space->carried_count; to += columns->sizes[n++]) {
        if (columns->values[n] && (!masked || weft_view_has(view, FIRST_CARRIED_TERM + n, row))) {
            copy_value(to, columns->values[n] + row * columns->sizes[n], columns->sizes[n]);
        } else {
            memset(to, 0, columns->sizes[n]);
        }
    }
}

static struct bytes *section_to(struct sending *sending, uint32_t tile) {
    struct bytes *const section = section_for(memory_of(sending->tile->cluster), sending->outbox,
                                              tile, sending->space->type.named.index);
    sending->failed |= !section;
    return section;
}

ALWAYS_INLINE void put_ghost(const struct sending *sending, struct bytes *section) {
    char *const to = section ? extend(section, sending->size) : NULL;
    if (!to) return;
    // There are too many parcels for the hardware to follow.
    __builtin_prefetch(section->at + min_size(section->size + PREFETCH_BYTES, section->capacity),
                       1);
    copy_value(to, sending->ghost, sending->size);
    sending->tile->tally.ghosts++;
}

/// The nth tile of some runs, with x counting fastest.
static uint32_t nth_tile(const struct tile_grid *grid, const struct tile_run runs[AXES],
                         uint32_t nth) {
    uint32_t index[AXES];
    for (int a = 0; a < AXES; nth /= runs[a++].count)
        index[a] = (runs[a].first + nth % runs[a].count) % grid->axes[a].count;
    return tile_number(grid, index[0], index[1], index[2]);
}

static void send_around(struct sending *sending, const double at[AXES], uint32_t home) {
    const struct tile_grid *const grid = &sending->tile->cluster->grid;
    struct tile_run runs[AXES];
    for (int a = 0; a < AXES; a++) runs[a] = tiles_near(&grid->axes[a], at[a], sending->margin);
    for (uint32_t n = 0; n < runs[0].count * runs[1].count * runs[2].count; n++) {
        const uint32_t tile = nth_tile(grid, runs, n);
        if (tile != home) put_ghost(sending, section_to(sending, tile));
    }
}

/// Bit 2a of `sides` is axis a's lower side, and the next its upper. Round a short wrapped axis one
/// tile is both neighbours, and is listed once.
static uint32_t list_watchers(struct sending *sending, uint32_t sides) {
    const struct tile_grid *const grid = &sending->tile->cluster->grid;
    const weft_tile *const own = &sending->tile->shown;
    struct tile_run around[AXES];
    for (int a = 0; a < AXES; a++)
        around[a] = (struct tile_run){own->index[a] + own->counts[a] - 1, 3};
    uint32_t watchers = 0;
    for (uint32_t n = 0; n < NEIGHBOURS; n++) {
        const uint32_t steps[AXES] = {n % 3, n / 3 % 3, n / 9}, tile = nth_tile(grid, around, n);
        bool sees = tile != own->number;
        for (int a = 0; a < AXES; a++)
            sees &= steps[a] == 1 || sides >> (2 * a + (steps[a] == 2)) & 1;
        if (!sees) continue;
        sending->sections[n] = section_to(sending, tile);
        EACH_BIT(earlier, watchers) sees &= sending->sections[earlier] != sending->sections[n];
        watchers |= (uint32_t)sees << n;
    }
    return watchers;
}

ALWAYS_INLINE uint32_t sides_passed(const struct extent *interior, const double at[AXES]) {
    uint32_t sides = 0;
#pragma GCC unroll 3
    for (int a = 0; a < AXES; a++)
        sides |= (uint32_t)((at[a] < interior->low[a]) | (at[a] > interior->high[a]) << 1) << 2 * a;
    return sides;
}

static void send_view(weft_ctx *ctx, const weft_view *view) {
    struct sending *const sending = weft_ctx_user(ctx);
    const struct space *const space = sending->space;
    const struct grid *const grid = &space->grid;
    struct ghost_columns columns = {0};
    for (uint32_t n = 0; n <= space->carried_count; n++) {
        columns.sizes[n] = n < space->carried_count ? space->carried[n]->size : sizeof(weft_key);
        columns.values[n] = weft_view_read(view, FIRST_CARRIED_TERM + n, columns.sizes[n]);
    }
    const char *const positions = weft_view_read(view, POSITION_TERM, space->position_size);
    WEFT_EACH_ROW(view, i) {
        const char *const position = positions + i * space->position_size;
        double at[AXES];
        read_position(grid, position, at);
        const uint32_t sides = sides_passed(&sending->interior, at);
        if (!sides || !is_in_grid(grid, at)) continue;
        write_ghost(sending, view, &columns, position, i);
        if (UNLIKELY(!is_inside(&sending->own, at))) {
            send_around(sending, at, weft__home_of(sending->tile, weft_view_entity(view, i)));
            continue;
        }
        if (UNLIKELY(!sending->watchers[sides]))
            sending->watchers[sides] = list_watchers(sending, sides);
        EACH_BIT(n, sending->watchers[sides]) put_ghost(sending, sending->sections[n]);
    }
}

static bool sees_only_neighbours(const struct tile_grid *grid, double margin) {
    bool only = true;
    for (int a = 0; a < AXES; a++) only &= margin * grid->axes[a].scale < 1;
    return only;
}

bool weft__send_ghosts(struct tile *tile, struct outbox *outbox, const struct space *space) {
    const struct tile_grid *const grid = &tile->cluster->grid;
    const weft_space_desc *const cut =
        &space_at(tile->shown.world, tile->cluster->model.space)->desc;
    struct sending sending = {.tile = tile,
                              .outbox = outbox,
                              .space = space,
                              .margin = weft__halo_width(grid, &space->grid, 3),
                              .size = ghost_size(space),
                              .interior.low = {INFINITY}};
    // With another position than that which migrates, any entity may be leaving.
    if (space->desc.position.id == cut->position.id && space->desc.type == cut->type) {
        sending.interior = weft__tile_interior(grid, &tile->shown, sending.margin);
        if (sees_only_neighbours(grid, sending.margin))
            sending.own = weft__tile_interior(grid, &tile->shown, 0);
    }
    weft__bytes_clear(&tile->scratch);
    sending.ghost = extend(&tile->scratch, sending.size);
    return (sending.ghost && !weft_query_each(space->query, send_view, &sending) &&
            !sending.failed) ||
           out_of_memory(tile);
}

bool weft__receive_ghosts(struct tile *tile, uint32_t space, struct reader ghosts) {
    if (space >= count_of_kind(tile->shown.world, KIND_SPACE)) return damaged(tile);
    const size_t size = ghost_size(space_at(tile->shown.world, space));
    if (ghosts.left % size) return damaged(tile);
    struct tile_space *const own = &tile->spaces[space];
    PUT_ITEM(&own->runs, struct ghost_run, ghosts.at, ghosts.left / size);
    own->halo.runs = ITEMS(own->runs, struct ghost_run);
    own->halo.run_count = ITEM_COUNT(own->runs, struct ghost_run);
    return !own->runs.failed || out_of_memory(tile);
}

bool weft__follow_migrants(struct tile *tile, const struct space *space) {
    const struct index *const index = index_of(tile->shown.world, space);
    if (!index) return true;
    const struct mover *const movers = ITEMS(tile->movers, struct mover);
    struct key_table by_key = {0};
    bool whole = !tile->movers.failed;
    for (uint32_t i = 0; whole && i < ITEM_COUNT(tile->movers, struct mover); i++)
        whole =
            !movers[i].key || weft__key_add(memory_of(tile->cluster), &by_key, movers[i].key, i);
    for (size_t j = 0; whole && by_key.used && j < index->points.count; j++) {
        const struct key_entry *const entry = weft__key_find(&by_key, index->points.keys[j], 0);
        if (entry) ((weft_entity *)index->points.entities)[j] = movers[entry->value].entity;
    }
    weft__key_table_free(memory_of(tile->cluster), &by_key);
    return whole || out_of_memory(tile);
}
