// Sets scenes up. The library's own failures reach stderr through its default diagnostics.
#include "perf/scene_setup.h"

#include "perf/output.h"
#include "perf/tbb_host.h"
#include <inttypes.h>
#include <stdlib.h>

static bool start_threads(scene_setup *setup, const setup_options *options) {
    if (options->linear) return true;
    const uint32_t workers = options->workers ? (uint32_t)options->workers : weft_available_cpus();
    if (options->tbb) {
#ifdef BENCH_TBB_HOST
        setup->executor = tbb_host_create(workers);
#endif
        return setup->executor.submit || complain("oneTBB did not start");
    }
    setup->pool =
        weft_pool_create(&(weft_pool_desc){.workers = workers,
                                           .pin = options->pin,
                                           .spin_us = (int32_t)options->tuning.spin_us,
                                           .profiler = weft_trace_profiler(options->trace)});
    setup->executor = weft_pool_executor(setup->pool);
    return setup->pool != NULL;
}

static bool install_scene(scene_setup *setup, const setup_options *options) {
    setup->state = calloc(1, options->scene->state_size);
    if (!setup->state) return complain("out of memory");
    if (options->tuning.interleave) {
        setup->numa = weft_numa_create();
        if (!setup->numa) return complain("out of memory");
    }
    setup->world =
        weft_world_create(&(weft_world_desc){.allocator = weft_numa_allocator(setup->numa),
                                             .seed = options->shape.seed,
                                             .chunk_size = options->tuning.chunk_size});
    if (!setup->world) return false;
    const weft_sched_desc desc = {
        .executor = setup->executor,
        .linear = options->linear,
        .no_chains = options->no_chains,
        .time_all = true,
        .profiler = weft_trace_profiler(options->trace),
    };
    setup->sched = weft_sched_create(setup->world, &desc);
    return setup->sched && options->scene->install(setup->state, setup->sched, &options->shape);
}

bool scene_setup_open(scene_setup *setup, const setup_options *options) {
    *setup = (scene_setup){0};
    if (start_threads(setup, options) && install_scene(setup, options)) return true;
    scene_setup_close(setup);
    return false;
}

void scene_setup_close(scene_setup *setup) {
    weft_sched_destroy(setup->sched);
    weft_world_destroy(setup->world);
    weft_numa_destroy(setup->numa);
    weft_pool_destroy(setup->pool);
#ifdef BENCH_TBB_HOST
    if (!setup->pool && setup->executor.submit) tbb_host_destroy(setup->executor);
#endif
    free(setup->state);
    *setup = (scene_setup){0};
}

void shape_flags_init(shape_flags *flags) {
    scene_options *const given = &flags->given;
    *flags = (shape_flags){
        .table =
            {
                {"--entities", "N", "how many entities to start with", .number = &given->entities,
                 .min = 1, .max = WEFT_MAX_ENTITIES},
                {"--seed", "N", "seeds the population and the systems; default 1",
                 .number = &given->seed, .max = UINT64_MAX},
                {"--cost", "N", "costly, synthetic: rounds of arithmetic for each row",
                 .number = &given->cost, .min = 1, .max = SCENE_MAX_COST},
                {"--systems", "N", "synthetic: how many systems", .number = &given->systems,
                 .min = 1, .max = SCENE_MAX_SYSTEMS},
                {"--conflicts", "P",
                 "synthetic: the chance that a system reads an earlier one's result",
                 .fraction = &given->conflicts},
                {"--share", "P", "churn: the share of the entities that get a command in a tick",
                 .fraction = &given->share},
                {"--crowd", NULL, "flock: keep most of it in a moving quarter of the field",
                 .on = &given->crowd},
                {"--chunk-size", "BYTES", "of components in a chunk; default 32768",
                 .number = &flags->tuning.chunk_size, .min = 1, .max = 1 << 28},
                {"--spin", "US", "how long an idle worker looks for work; default 50",
                 .number = &flags->tuning.spin_us, .min = 1, .max = INT32_MAX},
                {"--interleave", NULL, "spread the chunks over the NUMA nodes",
                 .on = &flags->tuning.interleave},
            },
        .given = {.seed = 1, .conflicts = -1, .share = -1},
    };
}

bool choose_scene(setup_options *options, const char *name, const shape_flags *flags) {
    if (!options->scene) options->scene = scene_find(name);
    if (!options->scene)
        return complain("unknown scene \"%s\"; the command's --help lists them", name);
    const scene_options *const given = &flags->given;
    scene_options *const shape = &options->shape;
    *shape = options->scene->defaults;
    const char *const unused = given->cost && !shape->cost                      ? "--cost"
                               : given->systems && !shape->systems              ? "--systems"
                               : given->conflicts >= 0 && !shape->systems       ? "--conflicts"
                               : given->share >= 0 && shape->share == 0         ? "--share"
                               : given->crowd && options->scene != &scene_flock ? "--crowd"
                                                                                : NULL;
    if (unused) return complain("the scene %s does not take %s", name, unused);
    options->tuning = flags->tuning;
    shape->seed = given->seed;
    if (given->entities) shape->entities = given->entities;
    if (given->cost) shape->cost = given->cost;
    if (given->systems) shape->systems = given->systems;
    if (given->conflicts >= 0) shape->conflicts = given->conflicts;
    if (given->share >= 0) shape->share = given->share;
    shape->crowd = given->crowd;
    char why[200];
    return !options->scene->accepts || options->scene->accepts(shape, why, sizeof why) ||
           complain("%s", why);
}

void print_scene(const scene *listed) {
    printf("  %-10s %s\n  %-10s --entities %" PRIu64, listed->name, listed->summary, "",
           listed->defaults.entities);
    if (listed->defaults.cost) printf(" --cost %" PRIu64, listed->defaults.cost);
    if (listed->defaults.systems) {
        printf(" --systems %" PRIu64 " --conflicts %g", listed->defaults.systems,
               listed->defaults.conflicts);
    }
    if (listed->defaults.share > 0) printf(" --share %g", listed->defaults.share);
    putchar('\n');
}

void print_scenes(void) {
    puts("\nWith --tiles GRID or --ranks N, flock and melt run as a cluster; add --help for its "
         "flags.");
    puts("\nScenes:");
    for (size_t i = 0; scene_at(i); i++) print_scene(scene_at(i));
}
