// The melt scene: a Lennard-Jones crystal in a periodic box, stepped by velocity Verlet. Its units
// are reduced, its atoms have mass 1, and a tick is one step, whatever its dt.
#include "perf/scenes/melt.h"

#include "perf/scenes/dice.h"
#include "perf/scenes/scene.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct vector {
    double at[3];
} vector;

typedef struct melt_scene {
    weft_component position, velocity, force, key;
    weft_space space;
    double side;
    weft_resource part, total; // Of `sums`, in a tile.
} melt_scene;

/// A count of FIXED_UNIT. Such sums are the same in any order, and so in any tiling.
__extension__ typedef __int128 fixed;
#define FIXED_UNIT 0x1p-60

/// Sums over the atoms and, twice, over the pairs.
typedef struct sums {
    fixed atoms, squared_speeds, inverse_sixths, inverse_twelfths;
} sums;

/// The forces of four neighbours are summed side by side, in the same order on any processor.
enum { LANES = 4 };
typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));

uint64_t melt_cells(uint64_t atoms) {
    uint64_t cells = 0;
    while (4 * (cells + 1) * (cells + 1) * (cells + 1) <= atoms) cells++;
    return cells;
}

melt_atom melt_start(uint64_t cells, uint64_t nth, uint64_t *dice) {
    static const double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    melt_atom atom;
    uint64_t cell = nth / 4;
    for (int a = 0; a < 3; a++, cell /= cells) {
        atom.position[a] = ((double)(cell % cells) + basis[nth % 4][a]) * MELT_CELL_SIDE;
        atom.velocity[a] = 6.0 * dice_fraction(dice) - 3;
    }
    return atom;
}

static void drift(weft_ctx *ctx, const weft_view *view) {
    const double side = ((const melt_scene *)weft_ctx_user(ctx))->side;
    vector *const position = WEFT_WRITE(view, vector, 0);
    vector *const velocity = WEFT_WRITE(view, vector, 1);
    const vector *const force = WEFT_READ(view, vector, 2);
    WEFT_EACH_ROW(view, i) {
        for (int a = 0; a < 3; a++) {
            velocity[i].at[a] += MELT_STEP / 2 * force[i].at[a];
            const double moved = position[i].at[a] + MELT_STEP * velocity[i].at[a];
            position[i].at[a] = moved < 0 ? moved + side : moved >= side ? moved - side : moved;
        }
    }
}

static vector force_at(const weft_points *points, weft_found found, const double *at) {
    const double *const xs = points->axes[0], *const ys = points->axes[1];
    const double *const zs = points->axes[2];
    static const lanes weights[LANES + 1] = {{0}, {1}, {1, 1}, {1, 1, 1}, {1, 1, 1, 1}};
    lanes sum_x = {0}, sum_y = {0}, sum_z = {0};
    uint32_t last[LANES];
    for (size_t n = 0; n < found.count; n += LANES) {
        const uint32_t *j = found.points + n;
        size_t used = LANES;
        if (found.count - n < LANES) { // The spare lanes repeat a neighbour, with no weight.
            used = found.count - n;
            for (size_t lane = 0; lane < LANES; lane++) last[lane] = j[lane < used ? lane : 0];
            j = last;
        }
        const lanes x = at[0] - (lanes){xs[j[0]], xs[j[1]], xs[j[2]], xs[j[3]]};
        const lanes y = at[1] - (lanes){ys[j[0]], ys[j[1]], ys[j[2]], ys[j[3]]};
        const lanes z = at[2] - (lanes){zs[j[0]], zs[j[1]], zs[j[2]], zs[j[3]]};
        const lanes second = weights[used] / (x * x + y * y + z * z);
        const lanes sixth = second * second * second;
        const lanes push = sixth * second * (sixth - 0.5);
        sum_x += x * push;
        sum_y += y * push;
        sum_z += z * push;
    }
    return (vector){{48 * (sum_x[0] + sum_x[1] + (sum_x[2] + sum_x[3])),
                     48 * (sum_y[0] + sum_y[1] + (sum_y[2] + sum_y[3])),
                     48 * (sum_z[0] + sum_z[1] + (sum_z[2] + sum_z[3]))}};
}

static void interact(weft_ctx *ctx, const weft_view *view) {
    const weft_space space = ((const melt_scene *)weft_ctx_user(ctx))->space;
    const weft_points *const points = weft_ctx_points(ctx, space);
    const vector *const position = WEFT_READ(view, vector, 0);
    vector *const velocity = WEFT_WRITE(view, vector, 1);
    vector *const force = WEFT_WRITE(view, vector, 2);
    WEFT_EACH_ROW(view, i) {
        const weft_found found = weft_ctx_within_except(ctx, space, &position[i], MELT_CUTOFF,
                                                        weft_view_entity(view, i));
        force[i] = force_at(points, found, position[i].at);
        for (int a = 0; a < 3; a++) velocity[i].at[a] += MELT_STEP / 2 * force[i].at[a];
    }
}

static weft_component register_vector(weft_world *world, const char *name) {
    return weft_component_register(
        world, &(weft_component_desc){.name = name,
                                      .size = sizeof(vector),
                                      .fields = {WEFT_FIELD(vector, at, WEFT_F64)}});
}

static bool add_sync(const melt_scene *melt, weft_sched *sched) {
    const weft_sync_desc sync = {.name = "index atoms", .stage = 1, .spaces = {melt->space}};
    return weft_sched_add_sync(sched, &sync).id;
}

static bool install(void *state, weft_sched *sched, const scene_options *options) {
    melt_scene *const melt = state;
    weft_world *const world = weft_sched_world(sched);
    melt->side = (double)melt_cells(options->entities) * MELT_CELL_SIDE;
    melt->position = register_vector(world, "Position");
    melt->velocity = register_vector(world, "Velocity");
    melt->force = register_vector(world, "Force");
    melt->key = weft_key_component(world);
    const weft_space_desc space = {.name = "atoms",
                                   .position = melt->position,
                                   .dimensions = 3,
                                   .type = WEFT_F64,
                                   .high = {melt->side, melt->side, melt->side},
                                   .wrap = {true, true, true},
                                   .reach = MELT_CUTOFF,
                                   .keyed = true};
    melt->space = weft_space_register(world, &space);
    const weft_system_desc drifting = {.name = "drift",
                                       .query = {weft_writes(melt->position),
                                                 weft_writes(melt->velocity),
                                                 weft_reads(melt->force)},
                                       .each = drift,
                                       .user = melt,
                                       .parallel = true};
    const weft_system_desc interacting = {.name = "interact",
                                          .stage = 1,
                                          .query = {weft_reads(melt->position),
                                                    weft_writes(melt->velocity),
                                                    weft_writes(melt->force)},
                                          .access = {weft_searches(melt->space)},
                                          .each = interact,
                                          .user = melt,
                                          .parallel = true};
    return melt->space.id && scene_keep_size(world, options) &&
           weft_sched_add(sched, &drifting).id && add_sync(melt, sched) &&
           weft_sched_add(sched, &interacting).id;
}

// The forces of a perfect crystal cancel, so they start at zero.
static bool populate_cell(const melt_scene *melt, weft_world *world, const scene_options *options,
                          const weft_tile *tile, uint64_t cells, uint64_t cell) {
    uint64_t dice = dice_after(options->seed, cell * 4 * 3);
    for (uint64_t nth = 4 * cell; nth < 4 * cell + 4; nth++) {
        const melt_atom atom = melt_start(cells, nth, &dice);
        if (weft_tile_has(tile, atom.position[0], atom.position[1], atom.position[2]) &&
            !WEFT_SPAWN(world, WEFT_VALUE(melt->position, atom.position),
                        WEFT_VALUE(melt->velocity, atom.velocity), weft_zeroed(melt->force),
                        WEFT_VALUE(melt->key, (weft_key){nth + 1}))) {
            return false;
        }
    }
    return true;
}

static bool populate_tile(void *state, weft_world *world, const scene_options *options,
                          const weft_tile *tile) {
    const uint64_t cells = melt_cells(options->entities);
    uint64_t first[3], end[3]; // Of the crystal's cells, with one to spare at each end.
    for (int a = 0; a < 3; a++) {
        first[a] = cells * tile->index[a] / tile->counts[a];
        first[a] -= first[a] > 0;
        end[a] = cells * (tile->index[a] + 1) / tile->counts[a] + 1;
        if (end[a] > cells) end[a] = cells;
    }
    for (uint64_t z = first[2]; z < end[2]; z++) {
        for (uint64_t y = first[1]; y < end[1]; y++) {
            for (uint64_t x = first[0]; x < end[0]; x++) {
                if (!populate_cell(state, world, options, tile, cells, (z * cells + y) * cells + x))
                    return false;
            }
        }
    }
    return true;
}

static bool populate(void *state, weft_world *world, const scene_options *options) {
    return populate_tile(state, world, options, &(weft_tile){.counts = {1, 1, 1}});
}

static uint64_t fit_entities(uint64_t entities) {
    const uint64_t n = melt_cells(entities), below = 4 * n * n * n,
                   above = 4 * (n + 1) * (n + 1) * (n + 1);
    return entities - below <= above - entities ? below : above;
}

static bool accepts(const scene_options *options, char *why, size_t size) {
    const uint64_t fitting = melt_cells(options->entities);
    const uint64_t n = fitting > MELT_LEAST_CELLS ? fitting : MELT_LEAST_CELLS;
    if (options->entities == 4 * n * n * n) return true;
    (void)snprintf(why, size,
                   "melt needs 4n^3 entities, with n at least %d; the nearest counts are %" PRIu64
                   " and %" PRIu64,
                   MELT_LEAST_CELLS, 4 * n * n * n, 4 * (n + 1) * (n + 1) * (n + 1));
    return false;
}

typedef struct measuring {
    weft_space space;
    sums total;
} measuring;

static fixed to_fixed(double number) {
    return (fixed)(fmin(number, 0x1p30) / FIXED_UNIT);
}

static void add_atoms(weft_ctx *ctx, const weft_view *view, weft_space space, sums *total) {
    const weft_points *const points = weft_ctx_points(ctx, space);
    const vector *const position = WEFT_READ(view, vector, 0);
    const vector *const velocity = WEFT_READ(view, vector, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_found found = weft_ctx_within_except(ctx, space, &position[i], MELT_CUTOFF,
                                                        weft_view_entity(view, i));
        double sixths = 0, twelfths = 0;
        for (size_t n = 0; n < found.count; n++) {
            double square = 0;
            for (int a = 0; a < 3; a++) {
                const double apart =
                    position[i].at[a] - ((const double *)points->axes[a])[found.points[n]];
                square += apart * apart;
            }
            const double sixth = 1 / (square * square * square);
            sixths += sixth;
            twelfths += sixth * sixth;
        }
        total->atoms += to_fixed(1);
        total->inverse_sixths += to_fixed(sixths);
        total->inverse_twelfths += to_fixed(twelfths);
        for (int a = 0; a < 3; a++)
            total->squared_speeds += to_fixed(velocity[i].at[a] * velocity[i].at[a]);
    }
}

static void sum_view(weft_ctx *ctx, const weft_view *view) {
    measuring *const result = weft_ctx_user(ctx);
    add_atoms(ctx, view, result->space, &result->total);
}

static void write_figures(const melt_scene *melt, const sums *total,
                          scene_figure figures[SCENE_MAX_FIGURES]) {
    const double atoms = (double)total->atoms * FIXED_UNIT,
                 speeds = (double)total->squared_speeds * FIXED_UNIT;
    const double sixths = (double)total->inverse_sixths * FIXED_UNIT,
                 twelfths = (double)total->inverse_twelfths * FIXED_UNIT;
    const double virial = 24 * twelfths - 12 * sixths;
    figures[0] = (scene_figure){"temperature", speeds / (3 * atoms - 3)};
    figures[1] = (scene_figure){"pair_energy", 2 * (twelfths - sixths) / atoms};
    figures[2] =
        (scene_figure){"pressure", (speeds + virial) / (3 * melt->side * melt->side * melt->side)};
}

// A scheduler of its own sums the energies, so that a step need not.
static bool measure(void *state, weft_world *world, scene_figure figures[SCENE_MAX_FIGURES]) {
    const melt_scene *const melt = state;
    measuring result = {.space = melt->space};
    const weft_system_desc summing = {
        .name = "sum",
        .stage = 1,
        .query = {weft_reads(melt->position), weft_reads(melt->velocity)},
        .access = {weft_searches(melt->space)},
        .each = sum_view,
        .user = &result};
    weft_sched *const sched = weft_sched_create(world, &(weft_sched_desc){.name = "measure"});
    const bool measured = sched && add_sync(melt, sched) && weft_sched_add(sched, &summing).id &&
                          weft_sched_tick(sched, 0) == WEFT_OK;
    weft_sched_destroy(sched);
    write_figures(melt, &result.total, figures);
    return measured;
}

static void sum_tile(weft_ctx *ctx, const weft_view *view) {
    const melt_scene *const melt = weft_ctx_user(ctx);
    add_atoms(ctx, view, melt->space, WEFT_CTX_EDIT_RESOURCE(ctx, sums, melt->part));
}

static void fold_sums(void *total, const void *part, void *user) {
    (void)user;
    sums *const to = total;
    const sums *const more = part;
    to->atoms += more->atoms;
    to->squared_speeds += more->squared_speeds;
    to->inverse_sixths += more->inverse_sixths;
    to->inverse_twelfths += more->inverse_twelfths;
}

static bool add_measuring(void *state, weft_sched *sched) {
    melt_scene *const melt = state;
    melt->part = weft_resource_register_plain(weft_sched_world(sched), "TileSums", sizeof(sums), 0);
    melt->total = weft_resource_register_plain(weft_sched_world(sched), "Sums", sizeof(sums), 0);
    const weft_system_desc summing = {
        .name = "sum",
        .stage = 1,
        .query = {weft_reads(melt->position), weft_reads(melt->velocity)},
        .access = {weft_searches(melt->space), weft_writes_resource(melt->part)},
        .each = sum_tile,
        .user = melt,
        .disabled = true};
    const weft_sync_desc total = {
        .name = "total", .stage = 2, .totals = {{melt->part, melt->total, fold_sums}}};
    return weft_sched_add(sched, &summing).id &&
           !weft_sched_set_enabled(sched, weft_sched_add_sync(sched, &total), false);
}

static void read_figures(void *state, weft_world *world, scene_figure figures[SCENE_MAX_FIGURES]) {
    const melt_scene *const melt = state;
    write_figures(melt, WEFT_EDIT_RESOURCE(world, sums, melt->total), figures);
}

static const scene_tiling tiling = {
    .tiles = {2, 2, 2},
    .populate = populate_tile,
    .fit_entities = fit_entities,
    .add_measuring = add_measuring,
    .switches =
        (const scene_switch[]){
            {"drift", false}, {"interact", false}, {"sum", true}, {"total", true}, {0}},
    .read_figures = read_figures,
};

const scene scene_melt = {
    .name = "melt",
    .summary = "a Lennard-Jones crystal of 4n^3 atoms melts in a periodic box",
    .defaults = {.entities = 32000, .seed = 1},
    .state_size = sizeof(melt_scene),
    .install = install,
    .populate = populate,
    .accepts = accepts,
    .measure = measure,
    .tiling = &tiling,
};
