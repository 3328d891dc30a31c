// `weft-bench sweep`: one workload at several worker counts. Rounds visit every count in turn, so
// that a machine's drift falls on all alike.
#include "perf/sweep.h"

#include "perf/commands.h"
#include "perf/html_charts.h"
#include "perf/output.h"
#include "perf/scene_setup.h"
#include "perf/scenes/trees.h"
#include "perf/timing.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_ROUNDS = 99, WARM_UP_TICKS = 3 };

typedef struct tree_workload {
    const char *name, *summary;
    uint64_t (*run)(weft_pool *pool, unsigned n);
    unsigned size, max_size;
} tree_workload;

static const tree_workload trees[] = {
    {"fib", "the nth Fibonacci number, with a job for each call", tree_fib, 30, 50},
    {"skynet", "a tree of jobs with 10^n leaves", tree_skynet, 7, 10},
    {"nqueens", "counts the placings of n queens, with a job for each step", tree_nqueens, 12,
     TREE_MAX_QUEENS},
};
enum { TREES = sizeof trees / sizeof *trees };

typedef struct sweep_request {
    setup_options options;
    const tree_workload *tree; // NULL for a scene.
    flag_list workers;
    uint64_t ticks, rounds, size;
    bool weak, json;
    const char *report;
} sweep_request;

static bool time_tree(const sweep_request *request, sweep_point *point) {
    weft_pool *const pool = weft_pool_create(
        &(weft_pool_desc){.workers = (uint32_t)point->workers, .pin = request->options.pin});
    if (!pool) return false;
    request->tree->run(pool, (unsigned)point->size * 2 / 3);
    const uint64_t start = now_ns();
    point->hash = request->tree->run(pool, (unsigned)point->size);
    point->costs = (tick_costs){(double)(now_ns() - start) / 1e6, NAN, NAN, NAN, NAN};
    weft_pool_destroy(pool);
    return true;
}

static bool time_ticks(weft_sched *sched, uint64_t ticks, tick_costs *costs) {
    measurement taken;
    bool ok = measure_begin(&taken, sched, ticks);
    while (ok && taken.ticks < ticks) ok = measure_tick(&taken, sched, NULL);
    *costs = measure_means(&taken);
    measure_free(&taken);
    return ok;
}

static bool open_populated(scene_setup *setup, const setup_options *options) {
    return scene_setup_open(setup, options) &&
           options->scene->populate(setup->state, setup->world, &options->shape);
}

static bool time_scene(const sweep_request *request, sweep_point *point) {
    setup_options options = request->options;
    options.workers = point->workers;
    options.shape.entities = point->size;
    scene_setup setup;
    const bool ok = open_populated(&setup, &options) &&
                    time_ticks(setup.sched, WARM_UP_TICKS, &point->costs) &&
                    time_ticks(setup.sched, request->ticks, &point->costs);
    if (ok) point->hash = weft_world_hash(setup.world);
    scene_setup_close(&setup);
    return ok;
}

static int by_wall_time(const void *left, const void *right) {
    const double a = ((const tick_costs *)left)->wall, b = ((const tick_costs *)right)->wall;
    return (a > b) - (a < b);
}

static bool measure_points(const sweep_request *request, sweep_result *sweep) {
    static tick_costs samples[FLAG_MAX_LIST + 1][MAX_ROUNDS];
    const sweep_point *const first = &sweep->points[0];
    for (size_t step = 0; step < sweep->rounds * sweep->count; step++) {
        show_progress("measurement", step, sweep->rounds * sweep->count);
        sweep_point *const point = &sweep->points[step % sweep->count];
        if (!(request->tree ? time_tree : time_scene)(request, point)) return false;
        samples[step % sweep->count][step / sweep->count] = point->costs;
        if (sweep->weak || point->hash == first->hash) continue;
        return complain("%" PRIu64 " workers gave %016" PRIx64 ", but one gave %016" PRIx64,
                        point->workers, point->hash, first->hash);
    }
    show_progress("", 0, 0);
    for (size_t i = 0; i < sweep->count; i++) {
        sweep_point *const point = &sweep->points[i];
        qsort(samples[i], sweep->rounds, sizeof **samples, by_wall_time);
        point->costs = samples[i][sweep->rounds / 2];
        point->least_ms = samples[i][0].wall;
        point->most_ms = samples[i][sweep->rounds - 1].wall;
        point->speedup =
            first->costs.wall / point->costs.wall * (double)(sweep->weak ? point->workers : 1);
    }
    return true;
}

static bool is_wanted(const flag_list *list, uint64_t workers, uint64_t cpus) {
    if (!list->count) return workers == cpus || (workers < cpus && !(workers & (workers - 1)));
    for (size_t i = 0; i < list->count; i++) {
        if (list->values[i] == workers) return true;
    }
    return workers == 1;
}

static void choose_points(const sweep_request *request, sweep_result *sweep) {
    const uint64_t size = request->tree ? request->size : request->options.shape.entities;
    const uint64_t cpus = weft_available_cpus();
    for (uint64_t workers = 1; workers <= WEFT_MAX_WORKERS; workers++) {
        if (!is_wanted(&request->workers, workers, cpus)) continue;
        sweep->points[sweep->count++] =
            (sweep_point){.workers = workers, .size = size * (request->weak ? workers : 1)};
    }
}

// Shows the plan and a tick of a further, traced run on the most workers.
static bool html_scene(FILE *page, const sweep_request *request, const sweep_point *point) {
    setup_options options = request->options;
    options.workers = point->workers;
    options.shape.entities = point->size;
    options.trace = weft_trace_create(NULL);
    if (!options.trace) return false;
    scene_setup setup;
    tick_costs unused;
    const bool ok = open_populated(&setup, &options) &&
                    time_ticks(setup.sched, WARM_UP_TICKS + 1, &unused) &&
                    html_plan(page, setup.sched);
    if (ok) html_timeline(page, setup.sched, options.trace);
    scene_setup_close(&setup);
    weft_trace_destroy(options.trace);
    return ok;
}

static bool write_report(const sweep_request *request, const sweep_result *sweep) {
    char title[128];
    snprintf(title, sizeof title, "%s: %s scaling", sweep->name, sweep->weak ? "weak" : "strong");
    FILE *const page = html_open(request->report, title);
    if (!page) return false;
    html_sweep(page, sweep);
    const bool drawn = request->tree || html_scene(page, request, &sweep->points[sweep->count - 1]);
    return html_close(page, request->report) && drawn;
}

static bool choose_tree(sweep_request *request, const tree_workload *tree,
                        const scene_options *given) {
    if (request->weak || request->ticks || request->options.no_chains || given->entities ||
        given->cost || given->systems || given->conflicts >= 0 || given->share >= 0) {
        return complain("%s is a job workload, so it takes --size and no flags for scenes",
                        tree->name);
    }
    request->tree = tree;
    if (!request->size) request->size = tree->size;
    return request->size <= tree->max_size ||
           complain("%s takes a --size of at most %u", tree->name, tree->max_size);
}

static bool choose_workload(sweep_request *request, const char *name, const shape_flags *shape) {
    for (size_t i = 0; i < TREES; i++) {
        if (!strcmp(name, trees[i].name)) return choose_tree(request, &trees[i], &shape->given);
    }
    if (!request->ticks) request->ticks = 30;
    if (!choose_scene(&request->options, name, shape)) return false;
    return !request->size || complain("--size is for job workloads; a scene takes --entities");
}

static void print_workloads(void) {
    print_scenes();
    puts("\nJob workloads:");
    for (size_t i = 0; i < TREES; i++) {
        printf("  %-10s %s; --size %u\n", trees[i].name, trees[i].summary, trees[i].size);
    }
}

int sweep_main(int argc, char **argv) {
    sweep_request request = {.rounds = 3};
    shape_flags shape;
    shape_flags_init(&shape);
    const flag flags[] = {
        {"--workers", "N,N...", "worker counts besides 1; default 2, 4... up to the available CPUs",
         .list = &request.workers, .min = 1, .max = WEFT_MAX_WORKERS},
        {"--rounds", "N", "runs at each count, of which the median is kept; default 3",
         .number = &request.rounds, .min = 1, .max = MAX_ROUNDS},
        {"--ticks", "N", "timed ticks in each run; default 30", .number = &request.ticks, .min = 1,
         .max = MAX_TICKS},
        {"--size", "N", "a job workload's n", .number = &request.size, .min = 1, .max = 50},
        {"--weak", NULL, "multiply the entities by the workers", .on = &request.weak},
        {"--no-chains", NULL, "go system by system, never chunk by chunk",
         .on = &request.options.no_chains},
        {"--pin", NULL, "bind the pool's threads to CPUs", .on = &request.options.pin},
        {"--json", NULL, "print one JSON object", .on = &request.json},
        {"--report", "FILE", "write an HTML page with charts", .text = &request.report},
        {0},
    };
    const command spec = {"sweep",
                          "WORKLOAD",
                          "Times a scene or a job workload at several worker counts.",
                          1,
                          1,
                          flags,
                          shape.table,
                          print_workloads};
    const parsed_flags parsed = flags_parse(&spec, argc, argv);
    if (parsed.stop) return parsed.status;
    if (!choose_workload(&request, parsed.operands[0], &shape)) return EXIT_USAGE;

    if (is_standard_stream(request.report) && !output_reserve_stdout()) return EXIT_FAILURE;

    sweep_result sweep = {.name = parsed.operands[0],
                          .ticks = !request.tree,
                          .weak = request.weak,
                          .rounds = request.rounds};
    choose_points(&request, &sweep);
    if (!measure_points(&request, &sweep)) return EXIT_FAILURE;
    (request.json ? print_sweep_json : print_sweep_text)(&sweep);
    return !request.report || write_report(&request, &sweep) ? EXIT_SUCCESS : EXIT_FAILURE;
}
