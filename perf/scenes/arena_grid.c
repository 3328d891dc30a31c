// Builds the grid in parallel with a stable two-level counting sort: ships into bands of cells,
// then each band into its cells. Every step writes disjoint memory, and none depends on the
// workers.
#include "perf/scenes/arena_grid.h"

enum { BLOCK_SHIPS = 4096, MAX_BANDS = 128, LEAST_BAND_SHIFT = 9, MAX_SIDE = 16384 };

typedef struct grid_build {
    uint32_t side, shift; // A cell's band is its index >> shift.
    size_t ships, blocks, cells, bands;
    blip *blips, *banded;
    uint32_t *starts;
    uint32_t (*cursors)[MAX_BANDS]; // For each block: its ships in each band, then where they go.
    uint32_t band_starts[MAX_BANDS + 1];
} grid_build;

static void gather(weft_ctx *ctx, const weft_view *view) {
    const grid_build *const build = weft_ctx_user(ctx);
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    const arena_vec *const velocity = WEFT_READ(view, arena_vec, 1);
    const uint32_t faction = weft_view_has(view, 2, weft_view_row(view, 0)) ? RED : BLUE;
    const uint32_t side = build->side;
    blip *next = build->blips + weft_view_ordinal(view);
    WEFT_EACH_ROW(view, i) {
        const uint32_t cell =
            grid_line(side, position[i].y) * side + grid_line(side, position[i].x);
        *next++ = (blip){position[i], velocity[i], weft_view_entity(view, i), cell, faction};
    }
}

static void count_bands(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const grid_build *const build = arg;
    uint32_t *const counts = build->cursors[begin / BLOCK_SHIPS];
    memset(counts, 0, build->bands * sizeof *counts);
    for (size_t i = begin; i < end; i++) counts[build->blips[i].cell >> build->shift]++;
}

static void place_bands(grid_build *build) {
    uint32_t next = 0;
    for (size_t band = 0; band < build->bands; band++) {
        build->band_starts[band] = next;
        for (size_t block = 0; block < build->blocks; block++) {
            const uint32_t count = build->cursors[block][band];
            build->cursors[block][band] = next;
            next += count;
        }
    }
    build->band_starts[build->bands] = next;
    build->starts[build->cells] = next;
}

static void fill_bands(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const grid_build *const build = arg;
    uint32_t *const cursors = build->cursors[begin / BLOCK_SHIPS];
    for (size_t i = begin; i < end; i++) {
        build->banded[cursors[build->blips[i].cell >> build->shift]++] = build->blips[i];
    }
}

// Gets one band's cells. Filling each from its end, backwards, leaves its cursor at its start.
static void sort_band(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const grid_build *const build = arg;
    const uint32_t first = build->band_starts[begin >> build->shift];
    const uint32_t last = build->band_starts[(begin >> build->shift) + 1];
    uint32_t *const starts = build->starts;
    memset(starts + begin, 0, (end - begin) * sizeof *starts);
    for (uint32_t i = first; i < last; i++) starts[build->banded[i].cell]++;
    uint32_t total = first;
    for (size_t cell = begin; cell < end; cell++) starts[cell] = total += starts[cell];
    for (uint32_t i = last; i-- > first;) {
        build->blips[--starts[build->banded[i].cell]] = build->banded[i];
    }
}

static bool prepare(weft_ctx *ctx, grid_build *build, uint32_t side) {
    build->side = side < 1 ? 1 : side > MAX_SIDE ? MAX_SIDE : side;
    build->cells = (size_t)build->side * build->side;
    build->shift = LEAST_BAND_SHIFT;
    while ((build->cells - 1) >> build->shift >= MAX_BANDS) build->shift++;
    build->bands = ((build->cells - 1) >> build->shift) + 1;
    build->ships = weft_ctx_count(ctx, NULL);
    build->blocks = (build->ships + BLOCK_SHIPS - 1) / BLOCK_SHIPS;

    build->blips = weft_ctx_scratch(ctx, 2 * build->ships * sizeof(blip) +
                                             build->blocks * sizeof *build->cursors +
                                             (build->cells + 1) * sizeof *build->starts);
    if (!build->blips) return false;
    build->banded = build->blips + build->ships;
    build->cursors = (void *)(build->banded + build->ships);
    build->starts = (void *)(build->cursors + build->blocks);
    return true;
}

static void index_ships(weft_ctx *ctx) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    grid_build build;
    if (!prepare(ctx, &build, WEFT_CTX_RESOURCE(ctx, Match, arena->match)->side)) return;
    const weft_pass_desc pass = {
        .each = gather, .user = &build, .parallel = true, .ordinals = true};
    if (weft_ctx_pass(ctx, &pass) != WEFT_OK) return;
    if (weft_ctx_for(ctx, build.ships, BLOCK_SHIPS, count_bands, &build) != WEFT_OK) return;
    place_bands(&build);
    if (weft_ctx_for(ctx, build.ships, BLOCK_SHIPS, fill_bands, &build) != WEFT_OK) return;
    weft_ctx_for(ctx, build.cells, (size_t)1 << build.shift, sort_band, &build);
    *WEFT_CTX_EDIT_RESOURCE(ctx, Grid, arena->grid) = (Grid){build.side, build.blips, build.starts};
}

bool arena_add_grid(arena_scene *arena, weft_sched *sched) {
    weft_system_desc index = {
        .name = GRID_SYSTEM,
        .query = {weft_reads(arena->position), weft_reads(arena->velocity),
                  weft_any_of(arena->faction[RED]), weft_any_of(arena->faction[BLUE])},
        .access = {weft_reads_resource(arena->match), weft_writes_resource(arena->grid)},
        .run = index_ships,
    };
    return arena_add(arena, sched, &index);
}
