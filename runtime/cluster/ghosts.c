// A point goes once, unshifted, to each tile that sees it or one of its images. That tile makes the
// images, as a lone world would, so they have the same bits in any tiling.
#include "runtime/cluster/ghosts.h"

#include "runtime/cluster/emigrate.h"
#include "runtime/cluster/parcel.h"

struct sending {
    struct tile *tile;
    struct outbox *outbox;
    const struct space *space;
    struct extent interior;
    double margin;
    size_t size; // Of a ghost.
    char *ghost;
    bool failed;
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
    const bool masked =
        place_of(sending->tile->shown.world, weft_view_entity(view, row)).chunk->masked;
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

static void send_to(struct sending *sending, uint32_t tile) {
    struct bytes *const section = section_for(memory_of(sending->tile->cluster), sending->outbox,
                                              tile, sending->space->type.named.index);
    char *const to = section ? extend(section, sending->size) : NULL;
    if (to) copy_value(to, sending->ghost, sending->size);
    sending->failed |= !to;
    sending->tile->tally.ghosts++;
}

static uint32_t nth_of(const struct tile_axis *axis, struct tile_run run, uint32_t nth) {
    return run.first + nth - (run.first + nth < axis->count ? 0 : axis->count);
}

static void send_around(struct sending *sending, const double at[AXES], uint32_t home) {
    const struct tile_grid *const grid = &sending->tile->cluster->grid;
    const struct tile_axis *const axes = grid->axes;
    struct tile_run runs[AXES];
    for (int a = 0; a < AXES; a++) runs[a] = tiles_near(&axes[a], at[a], sending->margin);
    for (uint32_t z = 0; z < runs[2].count; z++) {
        for (uint32_t y = 0; y < runs[1].count; y++) {
            for (uint32_t x = 0; x < runs[0].count; x++) {
                const uint32_t tile =
                    tile_number(grid, nth_of(&axes[0], runs[0], x), nth_of(&axes[1], runs[1], y),
                                nth_of(&axes[2], runs[2], z));
                if (tile != home) send_to(sending, tile);
            }
        }
    }
}

static void send_view(weft_ctx *ctx, const weft_view *view) {
    struct sending *const sending = weft_ctx_user(ctx);
    const struct space *const space = sending->space;
    const struct grid grid = space->grid;
    const struct extent interior = sending->interior;
    struct ghost_columns columns;
    for (uint32_t n = 0; n <= space->carried_count; n++) {
        columns.sizes[n] = n < space->carried_count ? space->carried[n]->size : sizeof(weft_key);
        columns.values[n] = weft_view_read(view, FIRST_CARRIED_TERM + n, columns.sizes[n]);
    }
    const char *const positions = weft_view_read(view, POSITION_TERM, space->position_size);
    WEFT_EACH_ROW(view, i) {
        const char *const position = positions + i * space->position_size;
        double at[AXES];
        read_position(&grid, position, at);
        if (is_inside(&interior, at) || !is_in_grid(&grid, at)) continue;
        write_ghost(sending, view, &columns, position, i);
        send_around(sending, at, weft__home_of(sending->tile, weft_view_entity(view, i)));
    }
}

bool weft__send_ghosts(struct tile *tile, struct outbox *outbox, const struct space *space) {
    const weft_cluster *const cluster = tile->cluster;
    const weft_space_desc *const cut = &space_at(tile->shown.world, cluster->model.space)->desc;
    struct sending sending = {.tile = tile,
                              .outbox = outbox,
                              .space = space,
                              .margin = weft__halo_width(&cluster->grid, &space->grid, 3),
                              .size = ghost_size(space)};
    // With another position than that which migrates, any entity may be leaving, and none is
    // inside.
    if (space->desc.position.id == cut->position.id && space->desc.type == cut->type)
        sending.interior = weft__tile_interior(&cluster->grid, &tile->shown, sending.margin);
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
