// The six loops of `chain`, as Weft systems and over plain arrays. They are compiled once for each
// set of flags that is compared, both forms alike.
#ifndef PERF_COMPARE_CHAIN_LOOPS_H
#define PERF_COMPARE_CHAIN_LOOPS_H

#include "perf/compare/kernels.h"

#include <weft/view.h>

typedef enum chain_step {
    CHAIN_PULL,
    CHAIN_DRAG,
    CHAIN_ACCELERATE,
    CHAIN_LIMIT_SPEED,
    CHAIN_MOVE,
    CHAIN_CONFINE,
    CHAIN_LENGTH,
} chain_step;

typedef struct chain_columns {
    vec3 *pos, *vel, *acc;
} chain_columns;

/// `columns` is a chain_columns.
typedef void chain_range_fn(size_t begin, size_t end, void *columns);

typedef struct chain_loops {
    weft_each_fn *systems[CHAIN_LENGTH]; ///< Term 0 is written, and term 1, if any, is read.
    chain_range_fn *arrays[CHAIN_LENGTH];
    chain_range_fn *fused; ///< All six in one loop.
} chain_loops;

/// The first has the build's own flags. The last exists only with COMPARE_HAVE_NATIVE.
extern const chain_loops chain_loops_default, chain_loops_o2, chain_loops_o2_guide, chain_loops_o3,
    chain_loops_native;

/// Applies a macro to each workload's name and its loops.
#define CHAIN_BUILDS(X)                                                                            \
    X("chain", default)                                                                            \
    X("chain-O2", o2) X("chain-O2-guide", o2_guide) X("chain-O3", o3) CHAIN_NATIVE_BUILD(X)
#ifdef COMPARE_HAVE_NATIVE
#define CHAIN_NATIVE_BUILD(X) X("chain-native", native)
#else
#define CHAIN_NATIVE_BUILD(X)
#endif

#endif
