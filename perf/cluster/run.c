// `weft-bench run` with --tiles or --ranks: ticks a scene as a cluster, and says what that cost.
#include "perf/cluster/commands.h"

#include "perf/cluster/launch.h"
#include "perf/cluster/tiled.h"
#include "perf/hardware.h"
#include "perf/measure.h"
#include "perf/output.h"
#include "perf/scene_resize.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <weft/file.h>

typedef struct run_request {
    tiled_options options;
    uint64_t ticks, ranks;
    bool json;
    const char *grid, *save, *load;
} run_request;

typedef struct run_result {
    uint64_t hash, entities, most_rss;
    tiled_costs costs;
    scene_figure figures[SCENE_MAX_FIGURES];
} run_result;

/// The count of entities that a scene was made for, as a tile's file has it; 0 after complaining.
static uint64_t size_in(const char *path) {
    FILE *const stream = fopen(path, "rb");
    if (!stream) return complain("cannot read %s: %s", path, strerror(errno));
    weft_buffer bytes = {0};
    const weft_sink sink = weft_buffer_sink(&bytes);
    char piece[1 << 16];
    for (size_t count = sizeof piece; count == sizeof piece;) {
        count = fread(piece, 1, sizeof piece, stream);
        if (!sink.write(sink.user, piece, count)) break;
    }
    fclose(stream);
    weft_file *const file = weft_file_open(&(weft_file_desc){
        .bytes = bytes.size ? bytes.bytes : (void *)piece, .size = bytes.size, .name = path});
    const uint64_t size = file ? scene_saved_size(weft_file_get_report(file)->snapshot) : 0;
    if (file && !size) complain("%s is not a tile of one of weft-bench's scenes", path);
    weft_file_close(file);
    weft_buffer_free(&bytes);
    return size;
}

/// Rank 0 reads what the checkpoint was made with, and tells the others.
static bool fit_checkpoint(run_request *request, bool reads) {
    tiled_options *const options = &request->options;
    weft_cluster_manifest info = {0};
    uint64_t entities = 0;
    if (reads && !weft_cluster_get_manifest(request->load, (weft_diagnostics){0}, &info)) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s/0.weft", request->load, info.subfolder);
        entities = size_in(path);
    }
    if (!job_all(!reads || (entities && scene_take_size(&options->setup, entities)))) return false;
    options->setup.shape.entities = job_sum(entities);
    for (int a = 0; a < 3 && !request->grid; a++)
        options->tiles[a] = (uint32_t)job_sum(info.tiles[a]);
    if (!options->setup.tuning.chunk_size)
        options->setup.tuning.chunk_size = job_sum(info.chunk_size);
    options->empty = true;
    return true;
}

static const char *executor_of(const run_request *request) {
    return request->options.setup.linear ? "linear" : "pool";
}

static void print_text(const run_request *request, const run_result *result) {
    const tiled_costs *const costs = &result->costs;
    const uint64_t workers = request->options.setup.workers;
    printf("%s: %" PRIu64 " entities, %" PRIu64 " ticks, %s tiles on %" PRIu64 " rank%s of %" PRIu64
           " worker%s (%s)\n%s\n\n",
           request->options.setup.scene->name, result->entities, request->ticks,
           name_grid(request->options.tiles).text, request->ranks, request->ranks == 1 ? "" : "s",
           workers, workers == 1 ? "" : "s", executor_of(request), hardware_line());
    if (request->ticks) {
        printf("tick ms    mean %.3f, of which rank 0 exchanges and waits %.3f\n", costs->wall_ms,
               costs->exchange_ms);
        printf("work ms    %.3f, on the busiest rank %.3f\n", costs->work_ms, costs->most_work_ms);
        printf("each tick  %.0f ghosts, %.1f migrants, %.1f forwarded letters, %.1f KiB between "
               "ranks\n",
               costs->ghosts, costs->migrants, costs->letters_forwarded, costs->bytes_sent / 1024);
        printf("balancing  moved %" PRIu64 " tiles\n", costs->tiles_moved);
    }
    for (size_t i = 0; i < SCENE_MAX_FIGURES && result->figures[i].name; i++)
        printf("%-10s %.17g\n", result->figures[i].name, result->figures[i].value);
    printf("peak RSS   %.1f MiB on the largest rank\n", (double)result->most_rss / (1 << 20));
    printf("hash       %016" PRIx64 "\n", result->hash);
}

static void print_json(const run_request *request, const run_result *result) {
    json_writer json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_text(&json, "scene", request->options.setup.scene->name);
    json_text(&json, "executor", executor_of(request));
    json_text(&json, "tiles", name_grid(request->options.tiles).text);
    json_unsigned(&json, "ranks", request->ranks);
    json_unsigned(&json, "workers", request->options.setup.workers);
    json_unsigned(&json, "entities", result->entities);
    json_unsigned(&json, "ticks", request->ticks);
    json_hash(&json, "hash", result->hash);
    for (size_t i = 0; i < SCENE_MAX_FIGURES && result->figures[i].name; i++)
        json_exact_number(&json, result->figures[i].name, result->figures[i].value);
    tiled_costs_json(&json, &result->costs);
    json_unsigned(&json, "peak_rss_bytes", result->most_rss);
    hardware_json(&json);
    json_end_object(&json);
}

static bool run_in(const run_request *request, const tiled_scene *tiled, bool prints) {
    run_result result = {0};
    if ((request->load && weft_cluster_load(tiled->cluster, request->load)) ||
        !tiled_tick(tiled, request->ticks, &result.costs))
        return false;
    result.hash = weft_cluster_hash(tiled->cluster);
    if (!result.hash) return false;
    // A save that fails does not cost the figures. Measuring ticks the cluster, so it comes later.
    const bool saved = !request->save || !weft_cluster_save(tiled->cluster, request->save);
    result.entities = tiled_entities(tiled);
    if (!tiled_measure(tiled, result.figures)) return false;
    result.most_rss = job_most(peak_rss_bytes());
    if (prints) (request->json ? print_json : print_text)(request, &result);
    return saved;
}

static int run(launch *launched, int argc, char **argv) {
    run_request request = {.ticks = 100, .options.balance_every = DEFAULT_BALANCE_EVERY};
    setup_options *const setup = &request.options.setup;
    shape_flags shape;
    shape_flags_init(&shape);
    const flag flags[] = {
        {"--tiles", "GRID", "such as 5x3 or 4x4x2; default: flock 4x4, melt 2x2x2",
         .text = &request.grid},
        {"--ranks", "N",
         "processes, which it starts unless a launcher has; default 1, or the job's",
         .number = &request.ranks, .min = 1, .max = MAX_RANKS},
        {"--balance", "N", "deal the tiles again every N ticks; default 10, and 0 is never",
         .number = &request.options.balance_every, .max = UINT32_MAX},
        {"--ticks", "N", "how many ticks to run; default 100", .number = &request.ticks,
         .max = MAX_TICKS},
        {"--workers", "N", "threads in each rank; default (or 0) its share of the CPUs",
         .number = &setup->workers, .max = WEFT_MAX_WORKERS},
        {"--linear", NULL, "run tiles and systems in order on one thread in each rank",
         .on = &setup->linear},
        {"--pin", NULL, "bind the pool's threads to CPUs", .on = &setup->pin},
        {"--json", NULL, "print one JSON object", .on = &request.json},
        {"--save", "FOLDER", "write a checkpoint after the last tick", .text = &request.save},
        {"--load", "FOLDER", "start from a checkpoint, with its entities, seed and tiles",
         .text = &request.load},
        {0},
    };
    const command spec = {"run",
                          "SCENE --tiles GRID",
                          "Ticks flock or melt as a cluster, and prints its times and hash.",
                          1,
                          1,
                          flags,
                          shape.table,
                          NULL};
    const parsed_flags parsed = flags_parse(&spec, argc, argv);
    if (parsed.stop) return parsed.status;
    if (!choose_tiled_scene(&request.options, parsed.operands[0], &shape, request.grid))
        return EXIT_USAGE;
    if (is_standard_stream(request.save) || is_standard_stream(request.load)) {
        complain("a cluster's checkpoint is a folder, so --save and --load cannot take \"-\"");
        return EXIT_USAGE;
    }
    const int status = launch_ranks(launched, request.ranks, argc, argv);
    if (status) return status;
    request.ranks = launched->job.ranks;
    setup->workers = setup->linear    ? 1
                     : setup->workers ? setup->workers
                                      : launch_default_workers(launched);
    const bool first = launched->job.rank == 0;
    if (request.load && !fit_checkpoint(&request, first)) return EXIT_FAILURE;
    tiled_scene tiled;
    const bool ok = tiled_open(&tiled, &request.options) && run_in(&request, &tiled, first);
    tiled_close(&tiled);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cluster_run_main(int argc, char **argv) {
    launch launched = launch_begin();
    return launch_end(&launched, run(&launched, argc, argv));
}
