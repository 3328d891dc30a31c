// `weft-bench run`: ticks one scene and says what that cost.
#include "perf/run.h"

#include "perf/commands.h"
#include "perf/inspection.h"
#include "perf/output.h"
#include "perf/paths.h"
#include "perf/replay.h"
#include "perf/scene_resize.h"
#include "perf/timing.h"
#include <inttypes.h>
#include <stdlib.h>
#include <weft/plan.h>
#include <weft/save.h>

typedef struct run_request {
    setup_options options;
    uint64_t ticks, inspect_port;
    bool endless; // It runs at the game's pace until it is interrupted.
    bool json;
    const char *trace, *report, *dot, *save, *load, *record;
    zone_options zone;
} run_request;

// Closes an output whose writer returned `status`. A failed write is left for output_close() to
// report.
static bool finish_output(FILE *file, const char *path, weft_status status) {
    if (status == WEFT_OK || ferror(file)) return output_close(file, path);
    output_discard(file);
    return false;
}

static bool write_save(weft_world *world, const char *path) {
    if (!is_standard_stream(path)) return weft_world_save_file(world, path) == WEFT_OK;
    FILE *const file = output_open(path);
    return file && finish_output(file, path, weft_world_save(world, output_sink(file)));
}

static bool write_dot(weft_sched *sched, const char *path) {
    FILE *const file = output_open(path);
    return file && finish_output(file, path,
                                 weft_sched_write_plan(sched, WEFT_PLAN_DOT, output_sink(file)));
}

static bool write_trace(const weft_trace *trace, const char *path) {
    FILE *const file = output_open(path);
    if (!file) return false;
    const weft_sink sink = output_sink(file);
    const weft_status status = weft_trace_write(trace, sink);
    if (weft_trace_dropped(trace)) {
        complain("the trace filled up, and lacks its last %" PRIu64 " zones; trace fewer --ticks",
                 weft_trace_dropped(trace));
    }
    return finish_output(file, path, status);
}

// One output that fails does not cost the others.
static bool write_outputs(const run_request *request, run_result *result) {
    // Measuring may tick the world, so the save comes first.
    bool ok = !request->save || write_save(result->setup->world, request->save);
    const scene *const shown = request->options.scene;
    ok &= !shown->measure ||
          shown->measure(result->setup->state, result->setup->world, result->figures);
    ok &= request->json ? print_run_json(result) : print_run_text(result);
    if (request->dot) ok &= write_dot(result->setup->sched, request->dot);
    if (request->trace) ok &= write_trace(request->options.trace, request->trace);
    if (request->report) ok &= write_run_report(result, request->report);
    return ok;
}

static bool tick_all(const run_request *request, const scene_setup *setup, measurement *taken,
                     zone_run *zone) {
    FILE *const stream = is_standard_stream(request->record) ? output_open(request->record) : NULL;
    if (is_standard_stream(request->record) && !stream) return false;
    weft_recorder *const log =
        request->record ? record_scene(setup, &request->options, request->record, stream) : NULL;
    bool ok = log || !request->record;
    for (bool last = false; ok && !last && taken->ticks < request->ticks;) {
        last = !inspection_wait() || taken->ticks + 1 == request->ticks;
        // A report needs only the last tick's zones.
        weft_trace_set_paused(request->options.trace, !request->trace && !last);
        ok = zone ? zone_run_tick(zone, taken) : measure_tick(taken, setup->sched, log);
        if (!request->endless) show_progress("tick", taken->ticks, request->ticks);
    }
    weft_trace_set_paused(request->options.trace, true);
    ok &= weft_recorder_close(log) == WEFT_OK;
    return (!stream || output_close(stream, request->record)) && ok;
}

static ptrdiff_t read_stream(void *file, void *bytes, size_t size) {
    const size_t count = fread(bytes, 1, size, file);
    return ferror(file) ? -1 : (ptrdiff_t)count;
}

static bool load(weft_world *world, const char *path) {
    const weft_load_desc desc = is_standard_stream(path)
                                    ? (weft_load_desc){.source = {read_stream, stdin}}
                                    : (weft_load_desc){.path = path};
    return weft_world_load(world, &desc) == WEFT_OK;
}

static bool run_in(run_request *request, scene_setup *setup) {
    setup_options *const options = &request->options;
    const bool filled = request->load
                            ? load(setup->world, request->load)
                            : options->scene->populate(setup->state, setup->world, &options->shape);
    if (!filled) return false;
    if (request->load && !scene_fit_loaded(setup, &request->options)) return false;
    measurement taken;
    zone_run *zone = NULL;
    zone_results network;
    bool ok = measure_begin(&taken, setup->sched, request->ticks) &&
              (options->scene != &scene_zone ||
               (zone = zone_run_open(setup, &request->zone, options->shape.seed))) &&
              inspection_open(request->inspect_port, setup->sched, options->scene->name,
                              request->endless) &&
              tick_all(request, setup, &taken, zone);
    inspection_close();
    ok = ok && (!zone || zone_run_drain(zone, &network));
    if (ok) {
        sort_samples(taken.tick_ms, taken.ticks);
        run_result result = {options, setup, &taken, .hash = weft_world_hash(setup->world),
                             .zone = zone ? &network : NULL};
        ok = result.hash && write_outputs(request, &result);
    }
    zone_run_close(zone);
    measure_free(&taken);
    return ok;
}

static bool run(run_request *request) {
    if (request->trace || request->report) {
        request->options.trace = weft_trace_create(NULL);
        if (!request->options.trace) return false;
        weft_trace_set_paused(request->options.trace, true);
    }
    scene_setup setup;
    const bool ok = scene_setup_open(&setup, &request->options) && run_in(request, &setup);
    scene_setup_close(&setup);
    weft_trace_destroy(request->options.trace);
    return ok;
}

static bool choose_executor(setup_options *options, const char *name) {
    if (!strcmp(name, "pool")) return true;
    if (strcmp(name, "tbb") != 0) return complain("--executor takes pool or tbb, not \"%s\"", name);
    if (options->pin) return complain("--pin binds the pool's threads; drop it or --executor tbb");
    if (options->linear) return complain("--linear uses no executor; drop it or --executor tbb");
#ifdef BENCH_TBB_HOST
    options->tbb = true;
#endif
    return options->tbb || complain("this build has no oneTBB; install libtbb-dev and build again");
}

// No output may overwrite another, and only --save may overwrite the loaded file.
static bool prepare_outputs(const run_request *request) {
    const path_flag outputs[] = {{"--save", request->save},
                                 {"--record", request->record},
                                 {"--dot", request->dot},
                                 {"--trace", request->trace},
                                 {"--report", request->report}};
    const path_flag loaded = {"--load", is_standard_stream(request->load) ? NULL : request->load};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        if (i > 0 && !paths_differ(loaded, outputs[i])) return false;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (!paths_differ(outputs[earlier], outputs[i])) return false;
        }
        if (is_standard_stream(outputs[i].path) && !output_reserve_stdout()) return false;
    }
    return true;
}

static void print_run_scenes(void) {
    print_scenes();
    print_scene(&scene_zone);
}

static bool choose_network(run_request *request) {
    const char *const flag = zone_options_resolve(&request->zone);
    if (request->options.scene != &scene_zone)
        return !flag ||
               complain("the scene %s does not take %s", request->options.scene->name, flag);
    return !(request->load || request->record) ||
           complain("the scene zone has clients, whose state no file keeps; drop %s",
                    request->load ? "--load" : "--record");
}

int run_main(int argc, char **argv) {
    run_request request = {
        .ticks = UINT64_MAX, .inspect_port = NO_INSPECTION, .zone = ZONE_OPTIONS_UNSET};
    const char *executor = "pool";
    shape_flags shape;
    shape_flags_init(&shape);
    const flag flags[] = {
        {"--ticks", "N", "how many ticks to run; default 100", .number = &request.ticks,
         .max = MAX_TICKS},
        {"--workers", "N", "threads, the caller's included; default (or 0) the available CPUs",
         .number = &request.options.workers, .max = WEFT_MAX_WORKERS},
        {"--linear", NULL, "run the systems in order on one thread, whatever --workers is",
         .on = &request.options.linear},
        {"--executor", "NAME", "pool (the default) or tbb", .text = &executor},
        {"--no-chains", NULL, "go system by system, never chunk by chunk",
         .on = &request.options.no_chains},
        {"--pin", NULL, "bind the pool's threads to CPUs", .on = &request.options.pin},
        {"--json", NULL, "print one JSON object", .on = &request.json},
        {"--inspect", "PORT", "show it in a browser (0: any port); without --ticks, until Ctrl-C",
         .number = &request.inspect_port, .max = UINT16_MAX},
        {"--trace", "FILE", "write Chrome trace JSON, which Perfetto opens",
         .text = &request.trace},
        {"--report", "FILE", "write an HTML page with the plan and a tick's timeline",
         .text = &request.report},
        {"--dot", "FILE", "write the plan for Graphviz", .text = &request.dot},
        {"--save", "FILE", "save the world after the last tick", .text = &request.save},
        {"--load", "FILE", "start from a saved world, with its entities, seed and share",
         .text = &request.load},
        {"--record", "FILE", "log the run for weft-bench replay", .text = &request.record},
        {"--clients", "N", "zone: how many players; default 200", .number = &request.zone.clients,
         .min = 1, .max = ZONE_MAX_CLIENTS},
        {"--loss", "P", "zone: the share of packets dropped each way; default 0",
         .fraction = &request.zone.loss},
        {"--reorder", "P", "zone: the share of packets held two more ticks; default 0",
         .fraction = &request.zone.reorder},
        {"--latency", "MS", "zone: the round trip, to the nearest tick each way; default 0",
         .number = &request.zone.latency_ms, .max = ZONE_MAX_LATENCY_MS},
        {0},
    };
    const command spec = {"run",
                          "SCENE",
                          "Ticks a scene, and prints its plan, times and hash.",
                          1,
                          1,
                          flags,
                          shape.table,
                          print_run_scenes};
    const parsed_flags parsed = flags_parse(&spec, argc, argv);
    if (parsed.stop) return parsed.status;
    request.endless = request.ticks == UINT64_MAX && request.inspect_port != NO_INSPECTION;
    if (request.ticks == UINT64_MAX) request.ticks = request.endless ? MAX_TICKS : 100;
    if (!strcmp(parsed.operands[0], scene_zone.name)) request.options.scene = &scene_zone;
    if (!choose_scene(&request.options, parsed.operands[0], &shape) || !choose_network(&request))
        return EXIT_USAGE;
    if (!choose_executor(&request.options, executor)) return EXIT_USAGE;
    if (request.record && request.options.tuning.chunk_size) {
        complain("replay uses the default chunk size, so --record cannot go with --chunk-size");
        return EXIT_USAGE;
    }
    if (!prepare_outputs(&request)) return EXIT_USAGE;
    return run(&request) ? EXIT_SUCCESS : EXIT_FAILURE;
}
