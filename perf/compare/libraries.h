// The libraries that can be compared, and the lists of contenders that they are made of.
#ifndef PERF_COMPARE_LIBRARIES_H
#define PERF_COMPARE_LIBRARIES_H

#include "perf/compare/contender.h"

WEFT_BEGIN_C

#define COMPARE_WEFT "Weft"

#define COMPARE_TEXT(number) #number
#define COMPARE_VERSION(major, minor, patch)                                                       \
    COMPARE_TEXT(major) "." COMPARE_TEXT(minor) "." COMPARE_TEXT(patch)

/// Lists Weft, the plain baselines and then the peers; NULL past the last. A peer that this build
/// lacks has a name and no version.
const compare_library *compare_library_at(size_t index);

extern const compare_library compare_openmp, compare_tbb, compare_taskflow, compare_entt,
    compare_flecs, compare_nanoflann, compare_lammps, compare_weft_cpp;

extern const compare_threads compare_pool_threads;

extern const compare_contender compare_weft_loops[], compare_weft_structure[], compare_weft_by_id[],
    compare_weft_parallel_calls[], compare_weft_systems[], compare_weft_growth[],
    compare_weft_snapshots[], compare_weft_switch[], compare_weft_scenes[], compare_tbb_scenes[];
extern const compare_contender compare_weft_seven[], compare_array_seven[], compare_entt_seven[],
    compare_flecs_seven[];
extern const compare_contender compare_weft_neighbours[], compare_weft_melt[],
    compare_weft_letters[];
extern const compare_contender compare_weft_transforms[], compare_weft_prefabs[],
    compare_array_transforms[];
extern const compare_contender compare_weft_untyped[];
extern const compare_contender compare_weft_timers[];
extern const compare_contender compare_array_tables[], compare_array_systems[], compare_ucontext[],
    compare_memcpy[];

// These run on whatever threads their library has.
extern const compare_contender compare_array_loops[], compare_jobs[];

WEFT_END_C

#endif
