// `weft-bench sweep` with --ranks: one job of the most ranks, of which each run uses the first few.
// Rounds visit every count in turn, so that a machine's drift falls on all alike.
#include "perf/cluster/commands.h"

#include "perf/cluster/launch.h"
#include "perf/cluster/projection.h"
#include "perf/hardware.h"
#include "perf/measure.h"
#include "perf/output.h"
#include <inttypes.h>
#include <stdlib.h>

enum { MAX_ROUNDS = 99, WARM_UP_TICKS = 3 };

typedef struct rank_point {
    uint64_t ranks, hash;
    tiled_options options;
    tiled_costs samples[MAX_ROUNDS], costs; // The last is the median.
    double speedup;
} rank_point;

typedef struct rank_sweep {
    tiled_options options;
    flag_list ranks;
    uint64_t ticks, rounds;
    bool weak, json;
    size_t count;
    rank_point points[FLAG_MAX_LIST + 1];
} rank_sweep;

static uint64_t tile_count(const uint32_t tiles[3]) {
    return (uint64_t)tiles[0] * tiles[1] * tiles[2];
}

/// Each prime factor of the ranks goes to the axis that has the fewest tiles.
static bool grow(tiled_options *options, uint64_t ranks) {
    const scene_tiling *const tiling = options->setup.scene->tiling;
    uint64_t *const entities = &options->setup.shape.entities;
    if (tile_count(options->tiles) * ranks > WEFT_MAX_TILES ||
        *entities * ranks > WEFT_MAX_ENTITIES)
        return complain("--weak would need over %d tiles or %u entities for %" PRIu64 " ranks",
                        WEFT_MAX_TILES, WEFT_MAX_ENTITIES, ranks);
    *entities = tiling->fit_entities ? tiling->fit_entities(*entities * ranks) : *entities * ranks;
    for (uint32_t factor = 2; ranks > 1;) {
        if (ranks % factor) {
            factor++;
            continue;
        }
        int least = options->tiles[1] < options->tiles[0];
        if (tiling->tiles[2] > 1 && options->tiles[2] < options->tiles[least]) least = 2;
        options->tiles[least] *= factor;
        ranks /= factor;
    }
    return true;
}

/// The least wanted count above `last`, or 0. With no list, they double up to `most`.
static uint64_t next_count(const flag_list *list, uint64_t last, uint64_t most) {
    if (!list->count) return last >= most ? 0 : last * 2 < most ? last * 2 : most;
    uint64_t next = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->values[i] > last && (!next || list->values[i] < next)) next = list->values[i];
    }
    return next;
}

static bool choose_points(rank_sweep *sweep, uint64_t most) {
    for (uint64_t ranks = 1; ranks; ranks = next_count(&sweep->ranks, ranks, most)) {
        rank_point *const point = &sweep->points[sweep->count++];
        point->ranks = ranks;
        point->options = sweep->options;
        if (sweep->weak && !grow(&point->options, ranks)) return false;
    }
    return true;
}

static bool time_point(const rank_sweep *sweep, rank_point *point, tiled_costs *costs) {
    bool ok = true;
    if (job_narrow((uint32_t)point->ranks)) {
        tiled_scene tiled;
        ok = tiled_open(&tiled, &point->options) && tiled_tick(&tiled, WARM_UP_TICKS, costs) &&
             tiled_tick(&tiled, sweep->ticks, costs);
        point->hash = ok ? weft_cluster_hash(tiled.cluster) : 0;
        ok = point->hash;
        tiled_close(&tiled);
    }
    job_widen();
    return job_all(ok);
}

static int by_wall_time(const void *left, const void *right) {
    const double a = ((const tiled_costs *)left)->wall_ms,
                 b = ((const tiled_costs *)right)->wall_ms;
    return (a > b) - (a < b);
}

/// Only rank 0 has all the figures.
static bool measure_points(rank_sweep *sweep, bool first_rank) {
    const rank_point *const first = &sweep->points[0];
    for (size_t step = 0; step < sweep->rounds * sweep->count; step++) {
        rank_point *const point = &sweep->points[step % sweep->count];
        if (!time_point(sweep, point, &point->samples[step / sweep->count])) return false;
        if (!job_all(!first_rank || sweep->weak || point->hash == first->hash ||
                     complain("%" PRIu64 " ranks gave %016" PRIx64 ", but one gave %016" PRIx64,
                              point->ranks, point->hash, first->hash))) {
            return false;
        }
    }
    for (size_t i = 0; first_rank && i < sweep->count; i++) {
        rank_point *const point = &sweep->points[i];
        qsort(point->samples, sweep->rounds, sizeof *point->samples, by_wall_time);
        point->costs = point->samples[sweep->rounds / 2];
        point->speedup = first->costs.wall_ms / point->costs.wall_ms *
                         (double)point->options.setup.shape.entities /
                         (double)first->options.setup.shape.entities;
    }
    return true;
}

static projection projection_of(const rank_sweep *sweep) {
    return project(&sweep->points[0].costs, tile_count(sweep->options.tiles), sweep->weak);
}

static void print_text(const rank_sweep *sweep) {
    printf("%s: %s scaling over ranks of %" PRIu64 " worker%s, the median of %" PRIu64
           " round%s\n%s\n\n",
           sweep->options.setup.scene->name, sweep->weak ? "weak" : "strong",
           sweep->options.setup.workers, sweep->options.setup.workers == 1 ? "" : "s",
           sweep->rounds, sweep->rounds == 1 ? "" : "s", hardware_line());
    printf("%6s %10s %10s %10s %8s %11s %12s %10s  %s\n", "ranks", "entities", "tiles", "ms/tick",
           "speedup", "efficiency", "exchange ms", "KiB sent", "hash");
    for (size_t i = 0; i < sweep->count; i++) {
        const rank_point *const point = &sweep->points[i];
        printf(
            "%6" PRIu64 " %10" PRIu64 " %10s %10.3f %8.2f %10.0f%% %12.3f %10.1f  %016" PRIx64 "\n",
            point->ranks, point->options.setup.shape.entities, name_grid(point->options.tiles).text,
            point->costs.wall_ms, point->speedup, 100 * point->speedup / (double)point->ranks,
            point->costs.exchange_ms, point->costs.bytes_sent / 1024, point->hash);
    }
    const projection projected = projection_of(sweep);
    print_projection(&projected);
}

static void print_json(const rank_sweep *sweep) {
    json_writer json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_text(&json, "workload", sweep->options.setup.scene->name);
    json_text(&json, "scaling", sweep->weak ? "weak" : "strong");
    json_unsigned(&json, "workers", sweep->options.setup.workers);
    json_unsigned(&json, "rounds", sweep->rounds);
    json_begin_array(&json, "points");
    for (size_t i = 0; i < sweep->count; i++) {
        const rank_point *const point = &sweep->points[i];
        json_begin_object(&json, NULL);
        json_unsigned(&json, "ranks", point->ranks);
        json_unsigned(&json, "entities", point->options.setup.shape.entities);
        json_text(&json, "tiles", name_grid(point->options.tiles).text);
        json_hash(&json, "hash", point->hash);
        json_number(&json, "speedup", point->speedup);
        json_number(&json, "efficiency", point->speedup / (double)point->ranks);
        tiled_costs_json(&json, &point->costs);
        json_end_object(&json);
    }
    json_end_array(&json);
    const projection projected = projection_of(sweep);
    projection_json(&json, &projected);
    hardware_json(&json);
    json_end_object(&json);
}

static int sweep_ranks(launch *launched, int argc, char **argv) {
    static rank_sweep sweep = {
        .options = {.setup.workers = 1, .balance_every = DEFAULT_BALANCE_EVERY},
        .ticks = 30,
        .rounds = 3};
    const char *grid = NULL;
    shape_flags shape;
    shape_flags_init(&shape);
    const flag flags[] = {
        {"--ranks", "N,N...", "rank counts besides 1; default 2, 4... up to a launcher's job",
         .list = &sweep.ranks, .min = 1, .max = MAX_RANKS},
        {"--tiles", "GRID", "such as 5x3 or 4x4x2; default: flock 4x4, melt 2x2x2", .text = &grid},
        {"--weak", NULL, "multiply the entities and the tiles by the ranks", .on = &sweep.weak},
        {"--workers", "N", "threads in each rank; default 1",
         .number = &sweep.options.setup.workers, .min = 1, .max = WEFT_MAX_WORKERS},
        {"--balance", "N", "deal the tiles again every N ticks; default 10, and 0 is never",
         .number = &sweep.options.balance_every, .max = UINT32_MAX},
        {"--rounds", "N", "runs at each count, of which the median is kept; default 3",
         .number = &sweep.rounds, .min = 1, .max = MAX_ROUNDS},
        {"--ticks", "N", "timed ticks in each run; default 30", .number = &sweep.ticks, .min = 1,
         .max = MAX_TICKS},
        {"--json", NULL, "print one JSON object", .on = &sweep.json},
        {0},
    };
    const command spec = {
        "sweep",
        "SCENE --ranks N,N...",
        "Times flock or melt as a cluster at several rank counts, and projects 1,000.",
        1,
        1,
        flags,
        shape.table,
        NULL};
    const parsed_flags parsed = flags_parse(&spec, argc, argv);
    if (parsed.stop) return parsed.status;
    if (!choose_tiled_scene(&sweep.options, parsed.operands[0], &shape, grid) ||
        !choose_points(&sweep, launched->job.ranks))
        return EXIT_USAGE;
    const int status = launch_ranks(launched, sweep.points[sweep.count - 1].ranks, argc, argv);
    if (status) return status;
    const bool first = launched->job.rank == 0;
    if (!measure_points(&sweep, first)) return EXIT_FAILURE;
    if (first) (sweep.json ? print_json : print_text)(&sweep);
    return EXIT_SUCCESS;
}

int cluster_sweep_main(int argc, char **argv) {
    launch launched = launch_begin();
    return launch_end(&launched, sweep_ranks(&launched, argc, argv));
}
