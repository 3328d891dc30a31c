// Sets scenes up. The library's own failures reach stderr through its default diagnostics.
#include "perf/rig.h"

#include "perf/output.h"
#include "perf/tbb_host.h"
#include <inttypes.h>
#include <stdlib.h>

static bool start_threads(scene_rig *rig, const rig_options *options) {
    if (options->linear) return true;
    const uint32_t workers = options->workers ? (uint32_t)options->workers : weft_available_cpus();
    if (options->tbb) {
#ifdef BENCH_TBB_HOST
        rig->executor = tbb_host_create(workers);
#endif
        return rig->executor.submit || complain("oneTBB did not start");
    }
    rig->pool =
        weft_pool_create(&(weft_pool_desc){.workers = workers,
                                           .pin = options->pin,
                                           .spin_us = (int32_t)options->tuning.spin_us,
                                           .profiler = weft_trace_profiler(options->trace)});
    rig->executor = weft_pool_executor(rig->pool);
    return rig->pool != NULL;
}

static bool install_scene(scene_rig *rig, const rig_options *options) {
    rig->state = calloc(1, options->scene->state_size);
    if (!rig->state) return complain("out of memory");
    if (options->tuning.interleave) {
        rig->numa = weft_numa_create();
        if (!rig->numa) return complain("out of memory");
    }
    rig->world = weft_world_create(&(weft_world_desc){.allocator = weft_numa_allocator(rig->numa),
                                                      .seed = options->shape.seed,
                                                      .chunk_size = options->tuning.chunk_size});
    if (!rig->world) return false;
    const weft_sched_desc desc = {
        .executor = rig->executor,
        .linear = options->linear,
        .no_chains = options->no_chains,
        .time_all = true,
        .profiler = weft_trace_profiler(options->trace),
    };
    rig->sched = weft_sched_create(rig->world, &desc);
    return rig->sched && options->scene->install(rig->state, rig->sched, &options->shape);
}

bool rig_open(scene_rig *rig, const rig_options *options) {
    *rig = (scene_rig){0};
    if (start_threads(rig, options) && install_scene(rig, options)) return true;
    rig_close(rig);
    return false;
}

void rig_close(scene_rig *rig) {
    weft_sched_destroy(rig->sched);
    weft_world_destroy(rig->world);
    weft_numa_destroy(rig->numa);
    weft_pool_destroy(rig->pool);
#ifdef BENCH_TBB_HOST
    if (!rig->pool && rig->executor.submit) tbb_host_destroy(rig->executor);
#endif
    free(rig->state);
    *rig = (scene_rig){0};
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
                {"--chunk-size", "BYTES", "of components in a chunk; default 32768",
                 .number = &flags->tuning.chunk_size, .min = 1, .max = 1 << 28},
                {"--spin", "US", "how long an idle worker looks for work; default 50",
                 .number = &flags->tuning.spin_us, .min = 1, .max = INT32_MAX},
                {"--interleave", NULL, "spread the chunks over the NUMA nodes",
                 .on = &flags->tuning.interleave},
            },
        .given = {.seed = 1, .conflicts = -1},
    };
}

bool rig_choose_scene(rig_options *options, const char *name, const shape_flags *flags) {
    options->scene = scene_find(name);
    if (!options->scene)
        return complain("unknown scene \"%s\"; the command's --help lists them", name);
    const scene_options *const given = &flags->given;
    scene_options *const shape = &options->shape;
    *shape = options->scene->defaults;
    const char *const unused = given->cost && !shape->cost                ? "--cost"
                               : given->systems && !shape->systems        ? "--systems"
                               : given->conflicts >= 0 && !shape->systems ? "--conflicts"
                                                                          : NULL;
    if (unused) return complain("the scene %s does not take %s", name, unused);
    options->tuning = flags->tuning;
    shape->seed = given->seed;
    if (given->entities) shape->entities = given->entities;
    if (given->cost) shape->cost = given->cost;
    if (given->systems) shape->systems = given->systems;
    if (given->conflicts >= 0) shape->conflicts = given->conflicts;
    return true;
}

void print_scenes(void) {
    puts("\nScenes:");
    for (size_t i = 0; scene_at(i); i++) {
        const scene *const listed = scene_at(i);
        printf("  %-10s %s\n  %-10s --entities %" PRIu64, listed->name, listed->summary, "",
               listed->defaults.entities);
        if (listed->defaults.cost) printf(" --cost %" PRIu64, listed->defaults.cost);
        if (listed->defaults.systems) {
            printf(" --systems %" PRIu64 " --conflicts %g", listed->defaults.systems,
                   listed->defaults.conflicts);
        }
        putchar('\n');
    }
}
