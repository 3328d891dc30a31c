// The melt scene: a Lennard-Jones crystal in a periodic box, stepped by velocity Verlet. Its units
// are reduced, its atoms have mass 1, and a tick is one step, whatever its dt.
#include "perf/scenes/melt.h"

#include "perf/scenes/dice.h"
#include "perf/scenes/scene.h"
#include <inttypes.h>
#include <stdio.h>

typedef struct vector {
    double at[3];
} vector;

typedef struct melt_scene {
    weft_component position, velocity, force, key;
    weft_space space;
    double side;
} melt_scene;

/// Sums over the atoms and, twice, over the pairs.
typedef struct sums {
    double atoms, squared_speeds, inverse_sixths, inverse_twelfths;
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
static bool populate(void *state, weft_world *world, const scene_options *options) {
    const melt_scene *const melt = state;
    const uint64_t cells = melt_cells(options->entities);
    uint64_t dice = options->seed;
    for (uint64_t nth = 0; nth < 4 * cells * cells * cells; nth++) {
        const melt_atom atom = melt_start(cells, nth, &dice);
        if (!WEFT_SPAWN(world, WEFT_VALUE(melt->position, atom.position),
                        WEFT_VALUE(melt->velocity, atom.velocity), weft_zeroed(melt->force),
                        WEFT_VALUE(melt->key, (weft_key){nth + 1}))) {
            return false;
        }
    }
    return true;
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

static void sum_view(weft_ctx *ctx, const weft_view *view) {
    const weft_space space = ((const measuring *)weft_ctx_user(ctx))->space;
    const weft_points *const points = weft_ctx_points(ctx, space);
    const vector *const position = WEFT_READ(view, vector, 0);
    const vector *const velocity = WEFT_READ(view, vector, 1);
    sums *const total = &((measuring *)weft_ctx_user(ctx))->total;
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
        total->atoms++;
        total->inverse_sixths += sixths;
        total->inverse_twelfths += twelfths;
        for (int a = 0; a < 3; a++) total->squared_speeds += velocity[i].at[a] * velocity[i].at[a];
    }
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
    const sums total = result.total;
    const double virial = 24 * total.inverse_twelfths - 12 * total.inverse_sixths;
    figures[0] = (scene_figure){"temperature", total.squared_speeds / (3 * total.atoms - 3)};
    figures[1] = (scene_figure){"pair_energy",
                                2 * (total.inverse_twelfths - total.inverse_sixths) / total.atoms};
    figures[2] = (scene_figure){"pressure", (total.squared_speeds + virial) /
                                                (3 * melt->side * melt->side * melt->side)};
    return measured;
}

const scene scene_melt = {
    .name = "melt",
    .summary = "a Lennard-Jones crystal of 4n^3 atoms melts in a periodic box",
    .defaults = {.entities = 32000, .seed = 1},
    .state_size = sizeof(melt_scene),
    .install = install,
    .populate = populate,
    .accepts = accepts,
    .measure = measure,
};
