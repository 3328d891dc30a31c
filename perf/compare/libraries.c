// Says which libraries this build holds. A missing peer keeps its place, so that it can be named.
#include "perf/compare/libraries.h"

#include "perf/cluster/rows.h"

#include "perf/compare/buffers.h"

static const compare_library weft = {
    COMPARE_WEFT,
    COMPARE_VERSION(WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH),
    &compare_pool_threads,
    {compare_weft_loops,          compare_weft_structure,  compare_weft_by_id,
     compare_weft_parallel_calls, compare_weft_systems,    compare_weft_growth,
     compare_weft_snapshots,      compare_weft_switch,     compare_jobs,
     compare_weft_scenes,         compare_weft_seven,      compare_weft_neighbours,
     compare_weft_melt,
#ifdef BENCH_CLUSTER
     compare_weft_tiles,
#endif
     compare_weft_letters,        compare_weft_transforms, compare_weft_prefabs,
     compare_weft_untyped,        compare_weft_timers,     compare_weft_buffers},
};
static const compare_library arrays = {"arrays",
                                       "",
                                       NULL,
                                       {compare_array_loops, compare_array_tables,
                                        compare_array_systems, compare_array_seven,
                                        compare_array_transforms}};
static const compare_library copying = {"memcpy", "", NULL, {compare_memcpy}};

#ifdef COMPARE_HAVE_UCONTEXT
static const compare_library switching = {"swapcontext", "", NULL, {compare_ucontext}};
#else
static const compare_library switching = {.name = "swapcontext"};
#endif
#ifndef COMPARE_HAVE_OPENMP
const compare_library compare_openmp = {.name = "OpenMP"};
#endif
#ifndef COMPARE_HAVE_TBB
const compare_library compare_tbb = {.name = "oneTBB"};
#endif
#ifndef COMPARE_HAVE_TASKFLOW
const compare_library compare_taskflow = {.name = "Taskflow"};
#endif
#ifndef COMPARE_HAVE_ENTT
const compare_library compare_entt = {.name = "EnTT"};
#endif
#ifndef COMPARE_HAVE_FLECS
const compare_library compare_flecs = {.name = "flecs"};
#endif
#ifndef COMPARE_HAVE_NANOFLANN
const compare_library compare_nanoflann = {.name = "nanoflann"};
#endif
#ifndef COMPARE_HAVE_LAMMPS
const compare_library compare_lammps = {.name = "LAMMPS"};
#endif

const compare_library *compare_library_at(size_t index) {
    static const compare_library *const all[] = {
        &weft,           &arrays,           &copying,      &switching,     &compare_openmp,
        &compare_tbb,    &compare_taskflow, &compare_entt, &compare_flecs, &compare_nanoflann,
        &compare_lammps, &compare_weft_cpp,
    };
    return index < sizeof all / sizeof *all ? all[index] : NULL;
}
