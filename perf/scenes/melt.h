// What the melt scene shares with the programs that it is compared with.
#ifndef PERF_SCENES_MELT_H
#define PERF_SCENES_MELT_H

#include <stdint.h>

#define MELT_CELL_SIDE 1.6795961913825073
#define MELT_CUTOFF 2.5
#define MELT_STEP 0.005

/// With fewer cells along a side, an atom would meet another twice, once across each edge.
enum { MELT_LEAST_CELLS = 3 };

typedef struct melt_atom {
    double position[3], velocity[3];
} melt_atom;

/// The most cells along a side whose 4 n^3 atoms are no more than `atoms`.
uint64_t melt_cells(uint64_t atoms);

/// How the nth atom starts. Call it for each in turn, with the dice at the seed.
melt_atom melt_start(uint64_t cells, uint64_t nth, uint64_t *dice);

#endif
