// The melt scene as a workload, for Weft and for LAMMPS.
#ifndef PERF_COMPARE_MELT_H
#define PERF_COMPARE_MELT_H

#include "perf/scenes/melt.h"

#include <math.h>

enum {
    MELT_SEED = 1,
    MELT_TICKS_A_STEP = 20,   ///< Enough for LAMMPS to rebuild its lists a few times.
    MELT_AGREED_TICKS = 1200, ///< Later, chaos has grown the differences in rounding too far.
};

static inline uint64_t melt_checksum(uint64_t ticks, double temperature) {
    return ticks > MELT_AGREED_TICKS ? ticks : (uint64_t)llround(temperature * 1e3);
}

#endif
